"""Which shares can be merged or converted into cash at once, without lowering the guaranteed payout.

A merge gives a dollar for a YES and a NO of one market. A conversion takes NO in k markets of a neg-risk
event, and gives k - 1 dollars and YES in the event's other markets. Protocol v2 needs one conversion and
k - 1 merges for that, and ends with the same cash.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from agents.arbitrage.verifier import worst_payout
from agents.markets.market import Market, Outcome, Side
from agents.money import ZERO
from agents.relations.relation import Relation

# Fewer shares than this are not worth a transaction.
LEAST_SHARES = Decimal(1)

Shares = Mapping[Outcome, Decimal]


@dataclass(frozen=True, slots=True)
class Conversion:
    """A merge, in one market, or a conversion of NO in several."""

    markets: tuple[str, ...]
    shares: Decimal

    @property
    def is_merge(self) -> bool:
        return len(self.markets) == 1

    @property
    def cash(self) -> Decimal:
        return self.shares * max(len(self.markets) - 1, 1)

    def leaves(self, shares: Shares) -> dict[Outcome, Decimal]:
        """What remains of these shares. The YES shares that a conversion gives count for nothing."""
        sides = tuple(Side) if self.is_merge else (Side.NO,)
        taken = {Outcome(market, side) for market in self.markets for side in sides}
        left = {outcome: count - self.shares * (outcome in taken) for outcome, count in shares.items()}
        return {outcome: count for outcome, count in left.items() if count}


def cash_freed(
    shares: Shares, markets: Mapping[str, Market], relations: Sequence[Relation], *, converts: bool = True
) -> Decimal:
    """The cash that all such merges and conversions return. Without `converts`, only merges count."""
    freed = ZERO
    while step := next_conversion(shares, markets, relations, converts=converts):
        freed, shares = freed + step.cash, step.leaves(shares)
    return freed


def next_conversion(
    shares: Shares, markets: Mapping[str, Market], relations: Sequence[Relation], *, converts: bool = True
) -> Conversion | None:
    """The merge or conversion to make first. `markets` may hold others of the same events too."""
    usable = {
        outcome: count
        for outcome, count in shares.items()
        if count >= LEAST_SHARES and outcome.market in markets and markets[outcome.market].payouts is None
    }
    for outcome, count in usable.items():
        if other := usable.get(outcome.opposite):
            return Conversion((outcome.market,), min(count, other))
    for whole in _conversions(usable, markets) if converts else ():
        if safe := _within_guarantee(whole, shares, relations):
            return safe
    return None


def _conversions(shares: Shares, markets: Mapping[str, Market]) -> Iterator[Conversion]:
    # Once an event has its winner, every other NO pays in full, and a conversion would give one up.
    decided = {market.neg_risk_group for market in markets.values() if market.result is Side.YES}
    rivals: defaultdict[str, dict[str, Decimal]] = defaultdict(dict)
    for (key, side), count in shares.items():
        group = markets[key].neg_risk_group
        if side is Side.NO and group and group not in decided and not markets[key].event.charges_to_convert:
            rivals[group][key] = count
    return (Conversion(tuple(held), min(held.values())) for held in rivals.values() if len(held) > 1)


def _within_guarantee(whole: Conversion, shares: Shares, relations: Sequence[Relation]) -> Conversion | None:
    """As much of the conversion as keeps the worst payout.

    NO shares pay a dollar more when every rival loses, which a wider basket may depend on.
    """
    before = worst_payout(shares, relations)

    def loss(step: Conversion) -> Decimal:
        left = step.leaves(shares)
        return before - step.cash - (worst_payout(left, relations) if left else ZERO)

    if (excess := loss(whole)) <= 0:
        return whole
    # Beyond the safe amount, each further share loses one dollar.
    part = Conversion(whole.markets, whole.shares - excess)
    return part if part.shares >= LEAST_SHARES and loss(part) <= 0 else None
