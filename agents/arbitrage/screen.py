"""A cheap test that keeps coherent groups away from the solver, and never hides a basket.

If some mix of allowed worlds gives every market a chance between its best bid and its best ask, fees
included, then every purchase loses on average under that mix, and so in at least one world. The screen
says no only when it has found such a mix.
"""

from collections.abc import Mapping
from decimal import Decimal

from agents.arbitrage.logic import Numbering, shape_of
from agents.arbitrage.program import Lot, Program
from agents.arbitrage.quotes import prices_under
from agents.arbitrage.worlds import map_worlds
from agents.markets.book import Book
from agents.markets.market import Market, Side
from agents.relations.groups import Group
from agents.relations.relation import Relation

# An edge this small is float noise: ten million shares of it would not make a cent.
NOISE = 1e-10


class Screen:
    """Built once for a group, then asked whenever one of its books changes."""

    def __init__(self, group: Group, markets: Mapping[str, Market]) -> None:
        self._shape, numbering = shape_of([tie for tie in group.relations if tie.trusted], group.markets)
        self._for_sale = [
            (2 * number, name, prices_under(market.fees))
            for name, number in numbering.items()
            if (market := markets.get(name)) and market.tradable
        ]

    def passes(self, books: Mapping[str, Book]) -> bool:
        """False only where the solver would find nothing. Impossible relations pass, for it to refuse."""
        floors = self._floors(books)
        worlds = map_worlds(self._shape)
        if worlds is None:
            return self._gap(floors) > NOISE
        if not worlds.choices[-1]:
            return True
        lots = [Lot(literal ^ 1, 1 - floor, 1.0) for literal, floor in enumerate(floors) if floor > 0]
        profit = Program(worlds, lots).solve()
        return profit is None or profit > NOISE

    def gap(self, books: Mapping[str, Book]) -> float:
        """The best edge of any one relation, in dollars a share after fees. Below zero, it is a miss."""
        return self._gap(self._floors(books))

    def _floors(self, books: Mapping[str, Book]) -> list[float]:
        """For each literal, the chance below which buying its opposite would pay."""
        floors = [0.0] * (2 * self._shape.size)
        for yes, name, prices in self._for_sale:
            if book := books.get(name):
                if book.bids:
                    floors[yes] = prices[book.bids[0][0]][1]
                if book.asks:
                    floors[yes + 1] = 1 - prices[book.asks[0][0]][0]
        return floors

    def _gap(self, floors: list[float]) -> float:
        gaps = []
        for most, least, literals in self._shape.ties:
            if most:
                gaps.append(sum([max(floors[literal], 0) for literal in literals]) - 1)
            if least:
                gaps.append(1 - sum([1 - floors[literal ^ 1] for literal in literals]))
        # A market's own spread says nothing about how near a relation is, unless the book is crossed.
        own = max((floors[yes] + floors[yes + 1] - 1 for yes, _, _ in self._for_sale), default=-1.0)
        return max([*gaps, own] if own > 0 or not gaps else gaps)


def violated(relation: Relation, books: Mapping[str, Book]) -> Decimal:
    """By how much a share the best prices break this one relation, before fees. Zero where they keep it."""
    numbering = Numbering()
    ties = numbering.ties(relation)
    asks = [_best_ask(books.get(market), side) for market in numbering for side in (Side.YES, Side.NO)]
    edges = [Decimal(0)]
    for most, least, literals in ties:
        if most:
            edges.append(sum((1 - asks[literal ^ 1] for literal in literals), Decimal(-1)))
        if least:
            edges.append(1 - sum((asks[literal] for literal in literals), Decimal(0)))
    return max(edges)


def _best_ask(book: Book | None, side: Side) -> Decimal:
    """What nobody sells is as good as offered at a dollar: no basket gains by it."""
    offers = book.offers(side) if book else ()
    return offers[0].price if offers else Decimal(1)
