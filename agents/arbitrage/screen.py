"""A cheap test that keeps coherent groups away from the solver, and never hides a basket.

If some mix of allowed worlds gives every market a chance between its best bid and its best ask, fees
included, then every purchase loses on average under that mix, and so in at least one world. The screen
says no only when it has found such a mix.
"""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from operator import le

from agents.arbitrage.gaps import Gaps
from agents.arbitrage.greedy import method_for
from agents.arbitrage.logic import Shape, shape_of
from agents.arbitrage.program import Program, Shelf
from agents.arbitrage.shortcuts import NOISE, Shortcut, shortcut_for
from agents.arbitrage.worlds import possible
from agents.markets.book import Book
from agents.markets.market import Market, Side
from agents.relations.groups import Group
from agents.relations.relation import Relation


class Screen:
    """A quick test of whether a group's best prices could hold a basket.

    Built once for a group, then asked whenever one of its books changes.
    """

    __slots__ = ("_chances", "_gaps", "_possible", "_shortcut")

    def __init__(self, group: Group, markets: Mapping[str, Market]) -> None:
        shape, numbers = shape_of([each for each in group.relations if each.trusted], group.markets)
        shape, self._possible, self._shortcut = _plan(shape)
        self._gaps = Gaps(shape, tuple(numbers), markets)
        # The chances under the last mix that took a program to find. Most changes of a book leave it good.
        self._chances: Sequence[float] = ()

    def passes(self, books: Mapping[str, Book]) -> bool:
        """Whether the books are worth solving.

        False only where the solver would find nothing. Impossible relations pass, for it to refuse.
        """
        floors = self._gaps.floors(books)
        if not self._possible:
            return True
        if self._chances and all(map(le, floors, self._chances)):
            return False
        coherent = self._shortcut(floors) if self._shortcut else None
        if coherent is None:
            coherent = self._gaps.widest(floors) <= NOISE and self._mix_exists(floors)
        return not coherent

    def gap(self, books: Mapping[str, Book]) -> float:
        """The best edge of any one relation, in dollars a share after fees. Below zero, it is a miss."""
        return self._gaps.widest(self._gaps.floors(books))

    def _mix_exists(self, floors: list[float]) -> bool:
        """Whether some probabilities over the worlds fit the best prices.

        There is one just where no basket pays out of one share of each best offer.
        """
        shelves = [
            Shelf(literal ^ 1, [1 - floor], [1.0]) for literal, floor in enumerate(floors) if floor > 0
        ]
        program = Program(self._gaps.shape, shelves)
        profit = program.solve()
        if profit is None or profit > NOISE:
            return False
        self._chances = [chance + NOISE for yes in program.chances() for chance in (yes, 1 - yes)]
        return True


@lru_cache(maxsize=8192)
def _plan(shape: Shape) -> tuple[Shape, bool, Shortcut | None]:
    """The shape itself, of which all screens then share one copy; whether it is possible; its shortcut."""
    is_possible = bool(method_for(shape) or possible(shape))
    return shape, is_possible, shortcut_for(shape) if is_possible else None


def violated(relation: Relation, books: Mapping[str, Book]) -> Decimal:
    """By how much a share the best prices break this one relation, before fees. Zero where they keep it."""
    (_, [(most, least, literals)]), numbers = shape_of([relation])
    asks = [_best_ask(books.get(market), side) for market in numbers for side in (Side.YES, Side.NO)]
    too_dear = sum(1 - asks[literal ^ 1] for literal in literals) - 1 if most else 0
    too_cheap = 1 - sum(asks[literal] for literal in literals) if least else 0
    return Decimal(max(too_dear, too_cheap, 0))


def _best_ask(book: Book | None, side: Side) -> Decimal:
    """The best ask, or a dollar where nobody sells: no basket gains by that."""
    offers = book.offers(side) if book else ()
    return offers[0].price if offers else Decimal(1)
