"""The ways to turn shares into cash without selling them. Each is one transaction, all or nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from typing import Literal, NamedTuple

from agents.markets.market import Market, Side
from agents.money import MILLIONTH, total


class Call(NamedTuple):
    """A contract call: the address, and the encoded function and arguments."""

    to: str
    data: str


@dataclass(frozen=True, slots=True)
class Exit:
    kind: Literal["redeem", "merge", "convert"]
    # By token: what it takes from the wallet is negative, and what it gives is positive.
    shares: dict[str, Decimal]
    cash: Decimal
    # What makes it happen on the chain. Paper funds need none.
    calls: tuple[Call, ...] = ()
    # Why it must not be sent, if it must not.
    obstacle: str = ""


class Exits:
    """Plans what each exit takes and gives. That is all that the paper venue needs."""

    def redemption(
        self, market: Market, held: Mapping[str, Decimal], payouts: tuple[Decimal, Decimal]
    ) -> Exit:
        rates = dict(zip(market.tokens, payouts, strict=True))
        paid = ((shares * rates[token]).quantize(MILLIONTH, ROUND_FLOOR) for token, shares in held.items())
        return Exit("redeem", {token: -shares for token, shares in held.items()}, total(paid))

    def merger(self, market: Market, shares: Decimal) -> Exit:
        return Exit("merge", dict.fromkeys(market.tokens, -shares), shares)

    def conversion(self, markets: Sequence[Market], others: Sequence[Market], shares: Decimal) -> Exit:
        """For NO on several markets of one neg-risk event. It gives YES on the event's `others`."""
        taken = {market.token(Side.NO): -shares for market in markets}
        given = {market.token(Side.YES): shares for market in others}
        return Exit("convert", taken | given, shares * (len(markets) - 1))
