"""A real EVM on loopback, with Gnosis's compiled Conditional Tokens contract at its Polygon address."""

import json
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from agents.venues.polymarket import contracts
from agents.venues.polymarket.calls import call, raw
from project.launcher.ports import free_port
from tests.exchange.accounts import millionths, spenders_of
from tests.running_desk import wait_for

FOLDER = Path(__file__).resolve().parent
PACKAGES = FOLDER / "node_modules"
LEDGER = PACKAGES / "@gnosis.pm/conditional-tokens-contracts/build/contracts/ConditionalTokens.json"
ORACLE = "0x" + "0a" * 20
PLACES = {
    "Dollar": (contracts.PUSD.address, contracts.USDC_E.address),
    "Adapter": (contracts.COLLATERAL_ADAPTER.address, contracts.NEG_RISK_COLLATERAL_ADAPTER.address),
    "Exchange": (contracts.CTF_EXCHANGE.address, contracts.NEG_RISK_EXCHANGE.address),
    "Multicall": (contracts.MULTICALL.address,),
    # The second protocol's ledger is not at hand. Its approvals are those of any ERC-1155 token.
    "ConditionalTokens": (contracts.CONDITIONAL_TOKENS.address, contracts.POSITION_MANAGER.address),
}


def call_at(address, signature, *arguments):
    return call(contracts.Contract("A contract", address), signature, *arguments)


def program():
    return next(PACKAGES.glob("@foundry-rs/anvil-*/bin/anvil"), None)


@contextmanager
def running():
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} --chain-id 137 --accounts 0 --auto-impersonate --silent"
    with subprocess.Popen([program(), *options.split()]) as process, httpx.Client() as client:
        try:
            yield Anvil(f"http://127.0.0.1:{port}", client).install()
        finally:
            process.terminate()


class Anvil:
    def __init__(self, url, client):
        self.url, self.client = url, client
        self.questions = {}

    def rpc(self, method, *params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        reply = self.client.post(self.url, json=request, timeout=30).json()
        assert "error" not in reply, reply["error"]
        return reply["result"]

    def install(self):
        codes = json.loads(subprocess.check_output(["node", FOLDER / "compile.js"]))
        codes["ConditionalTokens"] = json.loads(LEDGER.read_text())["bytecode"]
        wait_for(self._is_up, "anvil")
        for name, addresses in PLACES.items():
            built = self._receipt(self._send(ORACLE, None, codes[name]))["contractAddress"]
            for address in addresses:
                self.rpc("anvil_setCode", address, self.rpc("eth_getCode", built, "latest"))
        return self

    def read(self, to, signature, *arguments):
        return int(self.rpc("eth_call", call_at(to, signature, *arguments)._asdict(), "latest"), 16)

    def transact(self, to, signature, *arguments):
        transaction = self._send(ORACLE, *call_at(to, signature, *arguments))
        assert self._receipt(transaction)["status"] == "0x1", f"{signature} reverted."
        return transaction

    def fund(self, address, dollars):
        self.rpc("anvil_setBalance", address, hex(10**20))
        self.transact(contracts.PUSD.address, "mint(address,uint256)", address, millionths(dollars))

    def prepare(self):
        """A new condition, of which both exchanges have stock: the fields that list its market."""
        question = time.time_ns().to_bytes(32)
        terms = ("(address,bytes32,uint256)", ORACLE, question, 2)
        self.transact(contracts.CONDITIONAL_TOKENS.address, f"prepareCondition{terms[0]}", *terms[1:])
        condition = self.read(
            contracts.CONDITIONAL_TOKENS.address, f"getConditionId{terms[0]}", *terms[1:]
        ).to_bytes(32)
        self.questions[condition] = question
        adapter = contracts.COLLATERAL_ADAPTER.address
        for exchange in PLACES["Exchange"]:
            self.transact(adapter, "issue(bytes32,address,uint256)", condition, exchange, millionths(1000))
        tokens = tuple(
            str(self.read(adapter, "tokenOf(bytes32,uint256)", condition, slot)) for slot in (0, 1)
        )
        return {"condition_id": f"0x{condition.hex()}", "tokens": tokens}

    def report(self, condition_id, *payouts):
        question = self.questions[raw(condition_id)]
        self.transact(
            contracts.CONDITIONAL_TOKENS.address, "reportPayouts(bytes32,uint256[])", question, payouts
        )

    def settle(self, trade):
        """A listener for the exchange's engine: each purchase that it confirms happens here."""
        if getattr(trade, "matches", None) and trade.status == "CONFIRMED":
            order, amounts = trade.order, map(millionths, (trade.dollars, trade.shares, trade.fee))
            signature = "sell(bytes32,address,uint256,uint256,uint256,uint256)"
            terms = raw(order.id), order.maker, int(order.token), *amounts
            trade.transaction = self.transact(spenders_of(order.market)[0], signature, *terms)

    def submit(self, sender, calls):
        """For the relayer: the calls come from the wallet's address, though no wallet contract is there."""
        for to, data in calls:
            self._receipt(transaction := self._send(sender, to, f"0x{data.hex()}"))
        return transaction

    def succeeded(self, transaction):
        return self._receipt(transaction)["status"] == "0x1"

    def _send(self, sender, to, data):
        self.rpc("anvil_setBalance", sender, hex(10**20))
        return self.rpc("eth_sendTransaction", {"from": sender, "to": to, "data": data, "gas": hex(10**7)})

    def _receipt(self, transaction):
        deadline = time.monotonic() + 30
        while (receipt := self.rpc("eth_getTransactionReceipt", transaction)) is None:
            assert time.monotonic() < deadline, "anvil did not mine a transaction."
        return receipt

    def _is_up(self):
        try:
            return self.rpc("eth_chainId")
        except httpx.ConnectError:
            return None
