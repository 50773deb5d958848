"""Sharing one budget among groups: each dollar goes where it earns most per day that it is locked up."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal

from agents.arbitrage.basket import Basket
from agents.arbitrage.solver import best_basket
from agents.markets.book import Book
from agents.markets.market import Market
from agents.money import CENT
from agents.relations.groups import Group

# The daily returns between which the going rate is looked for, and how finely.
LOWEST_RATE, HIGHEST_RATE = 1e-10, 1e5
CLOSE_ENOUGH = 1.001


def within_budget(
    found: Sequence[tuple[Group, Basket]],
    markets: Mapping[str, Market],
    books: Mapping[str, Book],
    *,
    budget: Decimal,
    now: datetime,
) -> list[Basket]:
    """Cuts each group's unlimited basket down until all of them fit.

    A basket's deep levels earn less than its first, so ranking whole baskets would let one group's worst
    dollars crowd out another's best. Instead, every group buys as far as its next dollar beats one going
    rate, and that rate is raised until the total fits.
    """
    if _outlay(basket for _, basket in found) <= budget:
        return [basket for _, basket in found]
    too_much: list[Basket | None] = [basket for _, basket in found]
    fitting: list[Basket | None] = [None] * len(found)
    low, high = LOWEST_RATE, HIGHEST_RATE
    while high / low > CLOSE_ENOUGH:
        rate = math.sqrt(low * high)
        trial = [
            less
            if less == more
            else best_basket(group, markets, books, hurdle=rate * float(whole.days_locked(now)))
            for (group, whole), less, more in zip(found, fitting, too_much, strict=True)
        ]
        if _outlay(trial) <= budget:
            fitting, high = trial, rate
        else:
            too_much, low = trial, rate

    # What is left goes to the groups at the going rate, and then to any whose minimum orders it can meet.
    spare = budget - _outlay(fitting)
    for i in sorted(
        range(len(found)), key=lambda i: (fitting[i] == too_much[i], -found[i][1].annualised_return(now))
    ):
        if spare < CENT:
            break
        held = fitting[i]
        larger = best_basket(found[i][0], markets, books, budget=spare + _outlay([held]))
        if larger and (held is None or larger.worst_case_profit > held.worst_case_profit):
            fitting[i] = larger
            spare = budget - _outlay(fitting)
    return [basket for basket in fitting if basket]


def _outlay(baskets: Iterable[Basket | None]) -> Decimal:
    return sum((basket.outlay for basket in baskets if basket), Decimal(0))
