"""The venue's contracts, imitated over the exchange's accounts. tests/chain runs the real ledger instead."""

import copy
import time
from collections import defaultdict

from eth_abi import decode, encode
from eth_utils import keccak

from tests.exchange.accounts import NEG_RISK_ADAPTER
from tests.exchange.markets import digest
from tests.exchange.network import network
from tests.exchange.signatures import DOMAIN, recover, struct

PUSD = "0xc011a7e12a19f7b1f670d46f03b03f3342e82dfb"
CTF = "0x4d97dcd97ec945f40cf65f87097ace5ea0476045"
ADAPTER = "0xada100db00ca00073811820692005400218fce1f"
NEG_RISK_COLLATERAL_ADAPTER = "0xada2005600dec949baf300f4c6120000bdb6eaab"
POSITION_MANAGER = "0x006f54f7f9a22e0000cc2ab60031000000ae9fef"
ROUTER = "0x12121212006e4cd160d18e3f00711da5c3372600"
MULTICALL = "0xca11bde05977b3631167028862be2a173976ca11"
ADAPTERS = (ADAPTER, NEG_RISK_COLLATERAL_ADAPTER)
PERMIT = "Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)"

FUNCTIONS = {}


class Revert(Exception):
    pass


def require(condition, reason):
    if not condition:
        raise Revert(reason)


def function(addresses, signature, returns=None):
    def register(method):
        listed = signature.partition("(")[2][:-1]
        types = [listed] if listed.startswith("(") else list(filter(None, listed.split(",")))
        for address in [addresses] if isinstance(addresses, str) else addresses:
            FUNCTIONS[address, keccak(text=signature)[:4]] = (method, types, returns)
        return method

    return register


class Contracts:
    """Each function is given the contract that was called, and the caller."""

    def __init__(self, markets, accounts):
        self.markets, self.accounts = markets, accounts
        self.token_name = "Polymarket USD"
        self.permit_nonces = defaultdict(int)
        # POL by address, in wei.
        self.gas = defaultdict(lambda: 10**18)
        # By neg-risk group: questions that only the chain knows, and the fee for converting.
        self.placeholders, self.fee_bips = defaultdict(int), defaultdict(int)

    def call(self, sender, to, data):
        at = network.contract_at(to)
        require((at, data[:4]) in FUNCTIONS, "no such function")
        method, types, returns = FUNCTIONS[at, data[:4]]
        given = zip(types, decode(types, data[4:]), strict=True)
        arguments = (network.contract_at(value) if kind == "address" else value for kind, value in given)
        answer = method(self, at, sender.lower(), *arguments)
        return encode([returns], [answer]) if returns else b""

    def transact(self, sender, calls, keep=True):
        """All of the calls, or none. Without `keep`, it is only tried."""
        account, nonces = self.accounts[sender], copy.copy(self.permit_nonces)
        before, kept = copy.deepcopy(vars(account)), False
        try:
            for to, data in calls:
                self.call(sender, to, data)
            kept = keep
        finally:
            if not kept:
                vars(account).update(before)
                self.permit_nonces = nonces

    def pay_out(self, owner, market, amounts=None):
        """Redeem shares by outcome, by default all of them, as the venue's auto-redeemer does."""
        require(market.closed, "result for condition not received yet")
        account = self.accounts[owner]
        for slot, token in enumerate(market.tokens):
            shares = account.shares[token] if amounts is None else amounts.get(slot, 0)
            self._burn(account, [token], shares)
            account.cash += int(shares * market.payouts[slot])

    @function(MULTICALL, "aggregate3((address,bool,bytes)[])", "(bool,bytes)[]")
    def aggregate(self, at, sender, calls):
        results = []
        for to, _, data in calls:
            try:
                results.append((True, self.call(at, to, data)))
            except Revert:
                results.append((False, b""))
        return results

    @function(MULTICALL, "getEthBalance(address)", "uint256")
    def gas_of(self, at, sender, owner):
        return self.gas[owner]

    @function(PUSD, "balanceOf(address)", "uint256")
    def cash_of(self, at, sender, owner):
        return self.accounts[owner].cash

    @function(PUSD, "allowance(address,address)", "uint256")
    def allowance(self, at, sender, owner, spender):
        return self.accounts[owner].allowances[spender]

    @function(PUSD, "approve(address,uint256)")
    def approve(self, at, sender, spender, amount):
        self.accounts[sender].allowances[spender] = amount

    @function(PUSD, "nonces(address)", "uint256")
    def nonces(self, at, sender, owner):
        return self.permit_nonces[owner]

    @function(PUSD, "DOMAIN_SEPARATOR()", "bytes32")
    def separator(self, at, sender):
        return struct(
            DOMAIN, keccak(text=self.token_name), keccak(text="1"), network.chain_id, network.address_of(PUSD)
        )

    @function(PUSD, "permit(address,address,uint256,uint256,uint8,bytes32,bytes32)")
    def permit(self, at, sender, owner, spender, amount, deadline, v, r, s):
        contents = struct(PERMIT, owner, spender, amount, self.permit_nonces[owner], deadline)
        require(deadline >= time.time(), "permit expired")
        require(recover(self.separator(at, sender), contents, r + s + bytes([v])) == owner, "invalid permit")
        self.permit_nonces[owner] += 1
        self.approve(at, owner, spender, amount)

    @function((CTF, POSITION_MANAGER), "balanceOf(address,uint256)", "uint256")
    def shares_of(self, at, sender, owner, token):
        is_v1 = bool(token >> 40 & (2**64 - 1))
        return self.accounts[owner].shares.get(str(token), 0) if is_v1 == (at == CTF) else 0

    @function((CTF, POSITION_MANAGER), "isApprovedForAll(address,address)", "bool")
    def is_operator(self, at, sender, owner, operator):
        return operator in self.accounts[owner].operators

    @function((CTF, POSITION_MANAGER), "setApprovalForAll(address,bool)")
    def set_operator(self, at, sender, operator, approved):
        operators = self.accounts[sender].operators
        (operators.add if approved else operators.discard)(operator)

    @function(CTF, "getCollectionId(bytes32,bytes32,uint256)", "bytes32")
    def collection(self, at, sender, parent, condition, index_set):
        return digest(condition, index_set).to_bytes(32)

    @function(CTF, "payoutDenominator(bytes32)", "uint256")
    def denominator(self, at, sender, condition):
        return 100 * self._market(condition).closed

    @function(CTF, "payoutNumerators(bytes32,uint256)", "uint256")
    def numerator(self, at, sender, condition, slot):
        return int(100 * (self._market(condition).payouts or (0, 0))[slot])

    @function(POSITION_MANAGER, "getPayout(uint256,uint256)", "uint256")
    def payout(self, at, sender, token, amount):
        market = self._market(token.to_bytes(32)[:31])
        require(market.closed, "not resolved")
        return int(amount * market.payouts[token & 1])

    @function(ADAPTERS, "redeemPositions(address,bytes32,bytes32,uint256[])")
    def redeem_v1(self, at, sender, collateral, parent, condition, index_sets):
        self.pay_out(sender, self._operated(at, sender, condition))

    @function(ROUTER, "redeem(bytes31,uint256,uint256)")
    def redeem_v2(self, at, sender, condition, slot, amount):
        self.pay_out(sender, self._operated(at, sender, condition), {slot: amount})

    @function(ADAPTERS, "mergePositions(address,bytes32,bytes32,uint256[],uint256)")
    def merge_v1(self, at, sender, collateral, parent, condition, partition, amount):
        self.merge(at, sender, condition, amount)

    @function(ROUTER, "merge(bytes31,uint256)")
    def merge(self, at, sender, condition, amount):
        self._burn(self.accounts[sender], self._operated(at, sender, condition).tokens, amount)
        self.accounts[sender].cash += amount

    @function(NEG_RISK_ADAPTER, "getQuestionCount(bytes32)", "uint256")
    def question_count(self, at, sender, group):
        return len(self._questions(group))

    @function(NEG_RISK_ADAPTER, "getFeeBips(bytes32)", "uint256")
    def fee(self, at, sender, group):
        return self.fee_bips[f"0x{group.hex()}"]

    @function(NEG_RISK_ADAPTER, "getPositionId(bytes32,bool)", "uint256")
    def position_id(self, at, sender, question, yes):
        return int(self._questions(question[:31] + b"\0")[question[31]][not yes])

    @function(NEG_RISK_COLLATERAL_ADAPTER, "convertPositions(bytes32,uint256,uint256)")
    def convert_v1(self, at, sender, group, index_set, amount):
        self._convert(at, self.accounts[sender], self._questions(group), index_set, amount)

    @function(ROUTER, "convert(bytes29,uint16,uint256)")
    def convert_v2(self, at, sender, event, index, amount):
        first, arity = int.from_bytes(event) << 24, int.from_bytes(event[17:19])
        questions = [(str(first | n << 8), str(first | n << 8 | 1)) for n in range(arity + 1)]
        self._convert(at, self.accounts[sender], questions, 1 << index, amount)

    def _convert(self, at, account, questions, index_set, amount):
        require(at in account.operators, "need operator approval")
        for index, (yes, no) in enumerate(questions):
            if index_set >> index & 1:
                self._burn(account, [no], amount)
            else:
                account.shares[yes] += amount
        account.cash += (index_set.bit_count() - 1) * amount

    def _questions(self, group):
        group = f"0x{group.hex()}"
        listed = [market.tokens for market in self.markets.by_id.values() if market.event.group == group]
        unnamed = range(self.placeholders[group])
        return listed + [tuple(str(digest(group, n, side) | 1 << 64) for side in "yn") for n in unnamed]

    def _market(self, condition):
        market = self.markets.by_condition.get(f"0x{condition.hex():0<64}")
        require(market, "condition not prepared")
        return market

    def _operated(self, at, sender, condition):
        market = self._market(condition)
        require(at == (ROUTER if market.version == "v2" else ADAPTERS[market.neg_risk]), "wrong contract")
        require(at in self.accounts[sender].operators, "need operator approval")
        return market

    def _burn(self, account, tokens, amount):
        for token in tokens:
            require(account.shares[token] >= amount, "insufficient balance")
            account.shares[token] -= amount
