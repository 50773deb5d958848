"""The ways to turn shares into cash without selling them. Each is one transaction, all or nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from typing import Literal

from agents.markets.market import Market, Side
from agents.money import MILLIONTH
from agents.venues.polymarket import calls
from agents.venues.polymarket.calls import Call, call, raw
from agents.venues.polymarket.chain import Chain
from agents.venues.polymarket.contracts import NEG_RISK_ADAPTER


@dataclass(frozen=True, slots=True)
class Exit:
    kind: Literal["redeem", "merge", "convert"]
    call: Call
    # By token: what it takes from the wallet is negative, and what it gives is positive.
    shares: dict[str, Decimal]
    cash: Decimal
    # Why it must not be sent, if it must not.
    obstacle: str = ""


def redemption(market: Market, held: Mapping[str, Decimal], payouts: tuple[Decimal, Decimal]) -> Exit:
    """The first protocol redeems both outcomes at once, and the second one at a time."""
    if market.version == "v2":
        token, shares = next(iter(held.items()))
        held, transaction = {token: shares}, calls.redeem(token, shares)
    else:
        transaction = calls.redeem_all(market)
    rates = dict(zip(market.tokens, payouts, strict=True))
    paid = ((shares * rates[token]).quantize(MILLIONTH, ROUND_FLOOR) for token, shares in held.items())
    taken = {token: -shares for token, shares in held.items()}
    return Exit("redeem", transaction, taken, sum(paid, Decimal(0)))


def merger(market: Market, shares: Decimal) -> Exit:
    return Exit("merge", calls.merge(market, shares), dict.fromkeys(market.tokens, -shares), shares)


def conversion(chain: Chain, markets: Sequence[Market], shares: Decimal) -> Exit:
    """For NO on several markets of one neg-risk event."""
    if markets[0].version == "v2":
        return _conversion_v2(markets[0], shares)
    group = markets[0].neg_risk_group
    count, fee = chain.read(
        [
            (call(NEG_RISK_ADAPTER, f"{name}(bytes32)", raw(group)), "uint256")
            for name in ("getQuestionCount", "getFeeBips")
        ]
    )
    questions = [(int(group, 16) | index).to_bytes(32) for index in range(count)]
    yes_tokens = chain.read(
        [(call(NEG_RISK_ADAPTER, "getPositionId(bytes32,bool)", each, True), "uint256") for each in questions]
    )
    # The chain's own numbering decides which questions these are, not the listing's.
    numbers = {str(token): index for index, token in enumerate(yes_tokens)}
    chosen = [numbers.pop(token) for market in markets if (token := market.token(Side.YES)) in numbers]
    obstacle = "This event charges for converting." if fee else ""
    if len(chosen) < len(markets):
        obstacle = "The chain does not list these markets in one event."
    changes = {market.token(Side.NO): -shares for market in markets} | dict.fromkeys(numbers, shares)
    return Exit(
        "convert", calls.convert_many(group, chosen, shares), changes, shares * (len(markets) - 1), obstacle
    )


def _conversion_v2(market: Market, shares: Decimal) -> Exit:
    """It pays nothing itself: the YES shares that it gives are then merged with the remaining NO."""
    no = int(market.token(Side.NO))
    event, listed = no >> 24 << 24, no >> 104 & 0xFFFF
    # After the listed questions comes one more, which wins if they all lose.
    others = {str(event | index << 8): shares for index in range(listed + 1) if index != no >> 8 & 0xFFFF}
    return Exit("convert", calls.convert_one(str(no), shares), {str(no): -shares} | others, Decimal(0))
