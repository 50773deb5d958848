"""Every contract call that the desk may sign. None of them can send money or shares to anyone else."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from eth_abi.abi import encode
from eth_utils.abi import function_signature_to_4byte_selector

from agents.markets.market import Market
from agents.venues.exits import Call
from agents.venues.polymarket import contracts
from agents.venues.polymarket.contracts import PUSD, ROUTER, Contract, Grant, allowance_units, to_units

NO_PARENT = bytes(32)
BOTH_OUTCOMES = [1, 2]


def call(to: Contract, signature: str, *arguments: Any) -> Call:
    types = signature.partition("(")[2].removesuffix(")")
    encoded = encode(types.split(",") if types else [], arguments)
    return Call(to.address, f"0x{(function_signature_to_4byte_selector(signature) + encoded).hex()}")


def raw(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


def approve(grant: Grant, amount: Decimal) -> Call:
    if grant.is_cash:
        return call(grant.token, "approve(address,uint256)", grant.spender.address, allowance_units(amount))
    return call(grant.token, "setApprovalForAll(address,bool)", grant.spender.address, True)


def redeem_all(market: Market) -> Call:
    """Redeem every share of the market that the wallet has: the first protocol takes no amount."""
    signature = "redeemPositions(address,bytes32,bytes32,uint256[])"
    return call(_adapter(market), signature, PUSD.address, NO_PARENT, raw(market.condition_id), BOTH_OUTCOMES)


def redeem(token: str, shares: Decimal) -> Call:
    position = int(token).to_bytes(32)
    return call(ROUTER, "redeem(bytes31,uint256,uint256)", position[:31], position[31], to_units(shares))


def merge(market: Market, shares: Decimal) -> Call:
    if market.version == "v2":
        condition = int(market.tokens[0]).to_bytes(32)[:31]
        return call(ROUTER, "merge(bytes31,uint256)", condition, to_units(shares))
    signature = "mergePositions(address,bytes32,bytes32,uint256[],uint256)"
    condition = raw(market.condition_id)
    return call(
        _adapter(market), signature, PUSD.address, NO_PARENT, condition, BOTH_OUTCOMES, to_units(shares)
    )


def convert_many(group: str, questions: Iterable[int], shares: Decimal) -> Call:
    """First protocol: NO on k questions becomes k - 1 dollars, and YES on every other question."""
    index_set = sum(1 << question for question in questions)
    signature = "convertPositions(bytes32,uint256,uint256)"
    return call(contracts.NEG_RISK_COLLATERAL_ADAPTER, signature, raw(group), index_set, to_units(shares))


def convert_one(no_token: str, shares: Decimal) -> Call:
    """Second protocol: NO on one question becomes YES on every other, and no cash."""
    position = int(no_token).to_bytes(32)
    event, question = position[:29], int.from_bytes(position[29:31])
    return call(ROUTER, "convert(bytes29,uint16,uint256)", event, question, to_units(shares))


def _adapter(market: Market) -> Contract:
    return contracts.NEG_RISK_COLLATERAL_ADAPTER if market.neg_risk_group else contracts.COLLATERAL_ADAPTER
