"""The basket with the greatest sure profit in one group, over every level of every book."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from operator import add

from agents.arbitrage.basket import Basket, Leg
from agents.arbitrage.greedy import Depth, method_for
from agents.arbitrage.logic import Shape, shape_of
from agents.arbitrage.margins import Margins, margins_under
from agents.arbitrage.offers import Offer, leg_of, offers_in
from agents.arbitrage.program import Program
from agents.arbitrage.sizing import best_sizes
from agents.arbitrage.verifier import verify
from agents.arbitrage.worlds import ImpossibleRelations, TangledRelations, require_possible
from agents.markets.book import Book, Level
from agents.markets.market import MINIMUM_BUY, Market, Side
from agents.money import CENT
from agents.relations.groups import Group

__all__ = ["ImpossibleRelations", "best_basket", "best_baskets"]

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
        basket = _verified(_legs(group, markets, books, budget, hurdle), group, markets)
        if basket and budget is not None and basket.outlay > budget:
            # Fees round up at every level, which can take a basket a hair past its budget.
            basket = _verified(_legs(group, markets, books, budget - CENT, hurdle), group, markets)
    except TangledRelations:
        return None
    return None if basket and budget is not None and basket.outlay > budget else basket


def best_baskets(
    groups: Sequence[Group], markets: Mapping[str, Market], books: Mapping[str, Book]
) -> list[Basket | None]:
    """Each group's best basket. Sizing them all and then verifying them all suits the processor's caches."""
    sized: list[list[Leg]] = [[] for _ in groups]
    baskets: list[Basket | None] = [None] * len(groups)
    for place, group in enumerate(groups):
        with suppress(TangledRelations):
            sized[place] = _legs(group, markets, books, None, 0.0)
    for place, group in enumerate(groups):
        with suppress(TangledRelations):
            baskets[place] = _verified(sized[place], group, markets)
    return baskets


def _verified(legs: Sequence[Leg], group: Group, markets: Mapping[str, Market]) -> Basket | None:
    basket = verify(legs, group.relations, markets) if legs else None
    return basket if basket and basket.worst_case_profit >= CENT else None


def _legs(
    group: Group,
    markets: Mapping[str, Market],
    books: Mapping[str, Book],
    budget: Decimal | None,
    hurdle: float,
) -> list[Leg]:
    relations = [relation for relation in group.relations if relation.trusted]
    shape, numbers = shape_of(relations, group.markets)
    for_sale = {
        number: (market, book)
        for name, number in numbers.items()
        if (market := markets.get(name)) and market.tradable and (book := books.get(name))
    }
    legs = _greedy_legs(shape, for_sale, hurdle + TIE_BREAK)
    if legs is None or (budget is not None and sum([leg.cost + leg.fee for leg in legs]) > budget):
        require_possible(shape, relations)
        offers = [offer for number, each in for_sale.items() for offer in offers_in(*each, number)]
        legs = _programmed_legs(shape, offers, None if budget is None else float(budget), hurdle + TIE_BREAK)
    return legs


def _greedy_legs(
    shape: Shape, for_sale: Mapping[int, tuple[Market, Book]], hurdle: float
) -> list[Leg] | None:
    """The best legs under no budget. None where the shape, a crossed book or a minimum needs the program."""
    if (method := method_for(shape)) is None:
        return None
    sides: list[tuple[Sequence[Level], Margins] | None] = [None] * (2 * shape.size)
    for number, (market, book) in for_sale.items():
        of_bids, of_asks = margins_under(market.fees.rate, market.fees.exponent)
        sides[2 * number] = (book.asks, of_asks) if book.asks else None
        sides[2 * number + 1] = (book.bids, of_bids) if book.bids else None
    depth = Depth(sides, hurdle)
    if max(map(add, depth.margins[::2], depth.margins[1::2])) > 1 or not method(depth):
        return None
    legs = []
    for literal, size in sorted(depth.bought.items()):
        if (leg := leg_of(*for_sale[literal >> 1], Side.NO if literal & 1 else Side.YES, size)) is None:
            return None
        legs.append(leg)
    return legs


def _programmed_legs(shape: Shape, offers: Sequence[Offer], budget: float | None, hurdle: float) -> list[Leg]:
    while True:
        shelves = [offer.shelf for offer in offers]
        program = Program(shape, shelves, budget=budget, hurdle=hurdle)
        sizes = best_sizes(program, shelves, lambda number: offers[number].minimum())
        if sizes is None:
            return []
        bought = [(offer, size) for offer, size in zip(offers, sizes, strict=True) if size]
        if all(size <= offer.priced for offer, size in bought):
            return [leg for offer, size in bought if (leg := offer.leg(size))]
        for offer, _ in bought:
            offer.deepen()
