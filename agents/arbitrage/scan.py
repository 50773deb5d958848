"""Every group's best basket, in one pass over a whole venue."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal

from agents.arbitrage.basket import Basket
from agents.arbitrage.budget import within_budget
from agents.arbitrage.screen import Screen
from agents.arbitrage.sections import SCAN_LIMIT, Sections
from agents.arbitrage.solver import best_baskets
from agents.markets.book import Book
from agents.markets.market import Market
from agents.relations.groups import Group, groups_of
from agents.relations.relation import Relation


def scan(
    markets: Mapping[str, Market],
    books: Mapping[str, Book],
    relations: Iterable[Relation],
    *,
    now: datetime,
    budget: Decimal | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Basket]:
    """The baskets, most profitable first. No two share a market, so no book level is counted twice.

    `progress` is told how many groups are screened, and how many there are.
    """
    groups = groups_of(relations)
    grouped = {market for group in groups for market in group.markets}
    groups += [Group((name,), ()) for name, book in books.items() if name not in grouped and book.crossed]
    found = baskets_in(groups, markets, books, progress)
    if budget is None:
        baskets = [basket for _, basket in found]
    else:
        baskets = within_budget(found, markets, books, budget=budget, now=now)
    return sorted(baskets, key=lambda basket: basket.worst_case_profit, reverse=True)


def baskets_in(
    groups: Sequence[Group],
    markets: Mapping[str, Market],
    books: Mapping[str, Book],
    progress: Callable[[int, int], None] | None = None,
) -> list[tuple[Group, Basket]]:
    """Screen every group, and solve and verify those that pass."""
    suspects = []
    for done, whole in enumerate(groups, 1):
        group = whole if SCAN_LIMIT.allows(whole) else Sections(whole, markets, SCAN_LIMIT).widest(books)
        if Screen(group, markets).passes(books):
            suspects.append(group)
        if progress:
            progress(done, len(groups))
    solved = zip(suspects, best_baskets(suspects, markets, books), strict=True)
    return [(group, basket) for group, basket in solved if basket]
