"""A wallet as the chain shows it to anyone: its cash, its shares and its permissions."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from eth_utils.address import is_checksum_address, is_checksum_formatted_address, is_hex_address
from eth_utils.crypto import keccak
from web3 import Web3

from agents.markets.market import Market
from agents.models import CASH
from agents.venues.broker import BrokerError
from agents.venues.polymarket import contracts
from agents.venues.polymarket.calls import NO_PARENT, call, raw
from agents.venues.polymarket.chain import Chain, Question
from agents.venues.polymarket.contracts import GRANTS, PUSD, UNLIMITED, Grant, from_units, to_units
from agents.venues.polymarket.endpoints import Endpoints

# So many that rounding cannot hide a fraction of a payout.
_SAMPLE = 10**18


@dataclass(frozen=True, slots=True)
class Permissions:
    """What each grant stands at: dollars for pUSD, and 1 or 0 for shares."""

    levels: dict[Grant, Decimal]
    cash: Decimal
    # POL, with which a plain wallet pays for its own transactions.
    gas: Decimal

    @property
    def missing(self) -> list[Grant]:
        return [grant for grant, level in self.levels.items() if level < contracts.LEAST_ALLOWANCE]

    @property
    def allowance(self) -> Decimal | None:
        """The smallest pUSD allowance of any exchange, as a basket may need each. None if unbounded."""
        least = min(level for grant, level in self.levels.items() if grant.is_cash)
        return None if least == UNLIMITED else least

    def satisfy(self, grant: Grant, amount: Decimal) -> bool:
        return self.levels[grant] == (amount if grant.is_cash else 1)


class Wallet:
    def __init__(self, endpoints: Endpoints, address: str) -> None:
        mistyped = is_checksum_formatted_address(address) and not is_checksum_address(address)
        if mistyped or not is_hex_address(address):
            raise BrokerError("The wallet's address is mistyped. Copy POLY_FUNDER_ADDRESS again.")
        self.address: str = Web3.to_checksum_address(address)
        self.chain = Chain(endpoints.rpc)

    def permissions(self) -> Permissions:
        gas_left = call(contracts.MULTICALL, "getEthBalance(address)", self.address), "uint256"
        cash, gas, *answers = self.chain.read([self._balance(CASH), gas_left, *map(self._level, GRANTS)])
        levels = {
            grant: from_units(min(answer, to_units(UNLIMITED))) if grant.is_cash else Decimal(answer)
            for grant, answer in zip(GRANTS, answers, strict=True)
        }
        return Permissions(levels, from_units(cash), Decimal(gas).scaleb(-18))

    def balances(self, tokens: Collection[str]) -> dict[str, Decimal]:
        """Cash and these tokens, at one block."""
        assets = [CASH, *tokens]
        answers = self.chain.read([self._balance(asset) for asset in assets])
        return dict(zip(assets, map(from_units, answers), strict=True))

    def payouts(self, market: Market) -> tuple[Decimal, Decimal] | None:
        """What the contracts pay for a YES and a NO share. None until they know the result."""
        return self._payouts_v2(market) if market.version == "v2" else self._payouts_v1(market)

    def _payouts_v1(self, market: Market) -> tuple[Decimal, Decimal] | None:
        ledger, condition = contracts.CONDITIONAL_TOKENS, raw(market.condition_id)
        second = call(ledger, "getCollectionId(bytes32,bytes32,uint256)", NO_PARENT, condition, 2)
        whole, collection, *parts = self.chain.try_read(
            [
                (call(ledger, "payoutDenominator(bytes32)", condition), "uint256"),
                (second, "bytes32"),
                *(
                    (call(ledger, "payoutNumerators(bytes32,uint256)", condition, n), "uint256")
                    for n in (0, 1)
                ),
            ]
        )
        if not whole:
            return None
        if collection is None or None in parts:
            raise BrokerError(f'The chain gave only part of the result of "{market.question}".')
        # The order book may list a market's outcomes the other way round from the chain.
        if int.from_bytes(keccak(raw(contracts.USDC_E.address) + collection)) == int(market.tokens[0]):
            parts.reverse()
        return Decimal(parts[0]) / whole, Decimal(parts[1]) / whole

    def _payouts_v2(self, market: Market) -> tuple[Decimal, Decimal] | None:
        yes, no = self.chain.try_read(
            [
                (
                    call(contracts.POSITION_MANAGER, "getPayout(uint256,uint256)", int(token), _SAMPLE),
                    "uint256",
                )
                for token in market.tokens
            ]
        )
        if yes is None or no is None or not yes + no:
            return None
        return Decimal(yes) / _SAMPLE, Decimal(no) / _SAMPLE

    def _balance(self, asset: str) -> Question:
        if asset == CASH:
            return call(PUSD, "balanceOf(address)", self.address), "uint256"
        ledger = contracts.token_contract(asset)
        return call(ledger, "balanceOf(address,uint256)", self.address, int(asset)), "uint256"

    def _level(self, grant: Grant) -> Question:
        if grant.is_cash:
            return call(PUSD, "allowance(address,address)", self.address, grant.spender.address), "uint256"
        return call(
            grant.token, "isApprovedForAll(address,address)", self.address, grant.spender.address
        ), "bool"
