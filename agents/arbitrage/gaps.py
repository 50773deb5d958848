"""How far a group's best prices are from breaking each of its relations, in time linear in its size."""

from collections.abc import Mapping
from math import inf

from agents.arbitrage.logic import shape_of
from agents.arbitrage.quotes import prices_under
from agents.markets.book import Book
from agents.markets.market import Market
from agents.relations.groups import Group


class Gaps:
    def __init__(self, group: Group, markets: Mapping[str, Market]) -> None:
        self.relations = [relation for relation in group.relations if relation.trusted]
        self.shape, numbers = shape_of(self.relations, group.markets)
        self.markets = list(numbers)
        self._for_sale = [
            (2 * number, name, prices_under(market.fees.rate, market.fees.exponent))
            for name, number in numbers.items()
            if (market := markets.get(name)) and market.tradable
        ]

    def floors(self, books: Mapping[str, Book]) -> list[float]:
        """For each literal, the chance below which buying its opposite would pay."""
        floors = [0.0] * (2 * self.shape.size)
        for yes, name, prices in self._for_sale:
            if book := books.get(name):
                if book.bids and (floor := prices[book.bids[0][0]][1]) > 0:
                    floors[yes] = floor
                if book.asks and (floor := 1 - prices[book.asks[0][0]][0]) > 0:
                    floors[yes + 1] = floor
        return floors

    def of_each_constraint(self, floors: list[float]) -> list[float]:
        """Each relation's edge, in dollars a share after fees. Below zero, it is a miss."""
        return [
            max(
                sum([floors[literal] for literal in literals]) - 1 if most else -inf,
                1 - sum([1 - floors[literal ^ 1] for literal in literals]) if least else -inf,
            )
            for most, least, literals in self.shape.constraints
        ]

    def widest(self, floors: list[float]) -> float:
        gaps = self.of_each_constraint(floors)
        # A market's own spread says nothing about how near a relation is, unless the book is crossed.
        own = max((floors[yes] + floors[yes + 1] - 1 for yes, _, _ in self._for_sale), default=-1.0)
        return max([*gaps, own] if own > 0 or not gaps else gaps)
