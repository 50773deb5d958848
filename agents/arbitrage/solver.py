"""The basket with the greatest sure profit in one group, over every level of every book."""

import math
from collections.abc import Mapping
from decimal import Decimal

from agents.arbitrage.basket import CENT, Basket
from agents.arbitrage.logic import shape_of
from agents.arbitrage.pricing import SHARE_STEP, meets_minimums, price_buy
from agents.arbitrage.program import Lot
from agents.arbitrage.quotes import prices_under
from agents.arbitrage.screen import violated
from agents.arbitrage.sizing import Shelf, best_sizes
from agents.arbitrage.verifier import verify
from agents.arbitrage.worlds import ImpossibleRelations, TangledRelations, worlds_of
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
        return _best_of_single_relations(group, markets, books, budget, hurdle)
    return None if basket and budget is not None and basket.outlay > budget else basket


def _solve(
    group: Group,
    markets: Mapping[str, Market],
    books: Mapping[str, Book],
    budget: Decimal | None,
    hurdle: float,
) -> Basket | None:
    relations = [relation for relation in group.relations if relation.trusted]
    shape, numbering = shape_of(relations, group.markets)
    worlds = worlds_of(shape, relations)
    for_sale = [
        (market, book, side, shelf)
        for name, number in numbering.items()
        if (market := markets.get(name)) and market.tradable and (book := books.get(name))
        for side in (Side.YES, Side.NO)
        if (shelf := _shelf(market, book, 2 * number + (side is Side.NO)))
    ]
    dollars = None if budget is None else float(budget)
    sizes = best_sizes(worlds, [entry[-1] for entry in for_sale], budget=dollars, hurdle=hurdle + TIE_BREAK)
    if sizes is None:
        return None
    legs = [
        leg
        for (market, book, side, _), size in zip(for_sale, sizes, strict=True)
        if size
        and (leg := price_buy(market, book, side, math.floor(size * 100 + 1e-3) * SHARE_STEP))
        and meets_minimums(market, leg)
    ]
    basket = verify(legs, relations, markets)
    return basket if basket.worst_case_profit >= CENT else None


def _shelf(market: Market, book: Book, literal: int) -> Shelf | None:
    """None where the whole book would not make one order."""
    prices, no = prices_under(market.fees), literal & 1
    lots = []
    dollars_short, shares_for_dollars = float(MINIMUM_BUY), 0.0
    for yes_price, exact_size in book.bids if no else book.asks:
        size = float(exact_size)
        lots.append(Lot(literal, 1 - prices[yes_price][1] if no else prices[yes_price][0], size))
        if dollars_short > 1e-9:
            price = float(1 - yes_price if no else yes_price)
            taken = size if price * size <= dollars_short else dollars_short / price
            shares_for_dollars += taken
            dollars_short -= taken * price
    minimum = math.ceil(max(shares_for_dollars, float(market.minimum_shares)) * 100 - 1e-7) / 100
    if dollars_short > 1e-9 or sum([lot.size for lot in lots]) < minimum - 1e-9:
        return None
    return Shelf(lots, minimum)


def _best_of_single_relations(
    group: Group,
    markets: Mapping[str, Market],
    books: Mapping[str, Book],
    budget: Decimal | None,
    hurdle: float,
) -> Basket | None:
    """For a group too tangled to take whole. A proof from fewer relations is still a proof."""
    if len(group.relations) < 2:
        return None
    parts = [Group(tie.markets, (tie,)) for tie in group.relations if violated(tie, books)]
    parts += [Group((name,), ()) for name in group.markets if name in books and books[name].crossed]
    baskets = (best_basket(part, markets, books, budget=budget, hurdle=hurdle) for part in parts)
    return max(filter(None, baskets), key=lambda basket: basket.worst_case_profit, default=None)
