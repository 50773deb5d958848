"""How far a group's best prices are from breaking each of its relations, in time linear in its size."""

from collections.abc import Mapping
from math import inf
from operator import add

from agents.arbitrage.logic import Shape
from agents.arbitrage.margins import BookMargins, margins_under
from agents.markets.book import Book
from agents.markets.market import Market


class Gaps:
    # A watcher keeps one for each group of the venue.
    __slots__ = ("_margins", "markets", "shape")

    def __init__(self, shape: Shape, numbered: tuple[str, ...], markets: Mapping[str, Market]) -> None:
        """`numbered` has the ids of the shape's markets, in the order of their numbers."""
        self.shape, self.markets = shape, numbered
        # None for a market that is not for sale.
        self._margins: list[BookMargins | None] = []
        fees = margins = None
        for market in map(markets.get, numbered):
            if market is None or not market.tradable:
                self._margins.append(None)
                continue
            if market.fees is not fees:
                fees = market.fees
                margins = margins_under(fees.rate, fees.exponent)
            self._margins.append(margins)

    def floors(self, books: Mapping[str, Book]) -> list[float]:
        """For each literal, the chance below which buying its opposite would pay."""
        floors = [0.0] * (2 * self.shape.size)
        yes = 0
        for book, margins in zip(map(books.get, self.markets), self._margins):  # noqa: B905 (a keyword is slow)
            if book is not None and margins is not None:
                if levels := book.bids:
                    floors[yes] = margins[0][levels[0][0]]
                if levels := book.asks:
                    floors[yes + 1] = margins[1][levels[0][0]]
            yes += 2
        return floors

    def of_each_constraint(self, floors: list[float]) -> list[float]:
        """Each relation's edge, in dollars a share after fees. Below zero, it is a miss."""
        gaps = []
        for most, least, literals in self.shape.constraints:
            too_dear = too_cheap = -inf
            if most:
                too_dear = -1.0
                for literal in literals:
                    too_dear += floors[literal]
            if least:
                too_cheap = 1.0
                for literal in literals:
                    too_cheap -= 1 - floors[literal ^ 1]
            gaps.append(too_dear if too_dear > too_cheap else too_cheap)
        return gaps

    def widest(self, floors: list[float]) -> float:
        gaps = self.of_each_constraint(floors)
        # A market's own spread says nothing about how near a relation is, unless the book is crossed.
        own = max(map(add, floors[::2], floors[1::2]), default=0.0) - 1
        return max([*gaps, own] if own > 0 or not gaps else gaps)
