"""The basket with the greatest sure profit in one group, over every level of every book."""

import math
from collections.abc import Iterator, Mapping
from decimal import Decimal

from agents.arbitrage.basket import CENT, Basket, Leg
from agents.arbitrage.logic import shape_of
from agents.arbitrage.pricing import SHARE_STEP, fewest_shares, meets_minimums, price_buy
from agents.arbitrage.program import Program, Shelf
from agents.arbitrage.quotes import prices_under
from agents.arbitrage.sizing import best_sizes
from agents.arbitrage.verifier import verify
from agents.arbitrage.worlds import ImpossibleRelations, TangledRelations, require_possible
from agents.markets.book import Book
from agents.markets.market import MINIMUM_BUY, Market, Side
from agents.relations.groups import Group

__all__ = ["ImpossibleRelations", "best_basket"]

# A tiny charge on every dollar spent, so that of two equally good baskets the cheaper one wins.
TIE_BREAK = 1e-7


def best_basket(
    group: Group,
    markets: Mapping[str, Market],
    books: Mapping[str, Book],
    *,
    budget: Decimal | None = None,
    hurdle: float = 0.0,
) -> Basket | None:
    """The best verified basket whose cost and fees fit the budget. None if it would not make a cent.

    With a `hurdle`, it goes down the books only as far as each further dollar returns more than that.
    """
    if budget is not None and budget < MINIMUM_BUY:
        return None
    try:
        basket = _solve(group, markets, books, budget, hurdle)
        if basket and budget is not None and basket.outlay > budget:
            # Fees round up at every level, which can take a basket a hair past its budget.
            basket = _solve(group, markets, books, budget - CENT, hurdle)
    except TangledRelations:
        return None
    return None if basket and budget is not None and basket.outlay > budget else basket


def _solve(
    group: Group,
    markets: Mapping[str, Market],
    books: Mapping[str, Book],
    budget: Decimal | None,
    hurdle: float,
) -> Basket | None:
    relations = [relation for relation in group.relations if relation.trusted]
    shape, numbers = shape_of(relations, group.markets)
    require_possible(shape, relations)
    shelves, sources = [], []
    for name, number in numbers.items():
        if (market := markets.get(name)) and market.tradable and (book := books.get(name)):
            for side, shelf in _shelves(market, book, number):
                shelves.append(shelf)
                sources.append((market, book, side))
    minimums: dict[int, float] = {}

    def minimum(shelf: int) -> float:
        if shelf not in minimums:
            minimums[shelf] = float(fewest_shares(*sources[shelf]) or math.inf)
        return minimums[shelf]

    dollars = None if budget is None else float(budget)
    sizes = best_sizes(Program(shape, shelves, budget=dollars, hurdle=hurdle + TIE_BREAK), shelves, minimum)
    if sizes is None:
        return None
    legs = (_leg(*source, size) for source, size in zip(sources, sizes, strict=True) if size)
    basket = verify(filter(None, legs), relations, markets)
    return basket if basket.worst_case_profit >= CENT else None


def _shelves(market: Market, book: Book, number: int) -> Iterator[tuple[Side, Shelf]]:
    prices = prices_under(market.fees.rate, market.fees.exponent)
    if asks := book.asks:
        costs = [prices[price][0] for price, _ in asks]
        yield Side.YES, Shelf(2 * number, costs, [float(size) for _, size in asks])
    if bids := book.bids:
        costs = [1 - prices[price][1] for price, _ in bids]
        yield Side.NO, Shelf(2 * number + 1, costs, [float(size) for _, size in bids])


def _leg(market: Market, book: Book, side: Side, size: float) -> Leg | None:
    """A float size, cut to hundredths of a share after a nudge that undoes float noise, priced exactly."""
    leg = price_buy(market, book, side, math.floor(size * 100 + 1e-3) * SHARE_STEP)
    return leg if leg and meets_minimums(market, leg) else None
