"""The basket with the greatest sure profit in one group, over every level of every book."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from agents.arbitrage.basket import Basket, Leg
from agents.arbitrage.logic import Shape, shape_of
from agents.arbitrage.offers import Offer, offers_in
from agents.arbitrage.program import Program
from agents.arbitrage.sizing import best_sizes
from agents.arbitrage.verifier import verify
from agents.arbitrage.worlds import ImpossibleRelations, TangledRelations, require_possible
from agents.markets.book import Book
from agents.markets.market import MINIMUM_BUY, Market
from agents.money import CENT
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
    offers = [
        offer
        for name, number in numbers.items()
        if (market := markets.get(name)) and market.tradable and (book := books.get(name))
        for offer in offers_in(market, book, number)
    ]
    legs = _best_legs(shape, offers, None if budget is None else float(budget), hurdle + TIE_BREAK)
    basket = verify(legs, relations, markets) if legs else None
    return basket if basket and basket.worst_case_profit >= CENT else None


def _best_legs(shape: Shape, offers: Sequence[Offer], budget: float | None, hurdle: float) -> list[Leg]:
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
