"""How many shares of each outcome to buy, given that an order is either nothing or at least a minimum."""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agents.arbitrage.program import Lot, Program
from agents.arbitrage.worlds import Worlds

# Float noise, in shares.
SLACK = 1e-6
# The search stops when nothing left could add a tenth of a cent, or after this many programs.
CLOSE_ENOUGH = 0.001
MOST_PROGRAMS = 150
LEAST_PROFIT = 0.0099

# For some shelves, by position: whether they must be bought from, or must not.
Decisions = dict[int, bool]


class Shelf(NamedTuple):
    """All that is for sale of one outcome, cheapest first, and the fewest shares that make an order."""

    lots: list[Lot]
    minimum: float


def best_sizes(
    worlds: Worlds, shelves: Sequence[Shelf], *, budget: float | None, hurdle: float
) -> list[float] | None:
    """The shares to take from each shelf, or None where no sizes earn a cent."""
    return _Search(worlds, shelves, budget, hurdle).run()


class _Search:
    """Branch and bound over the legs that come out too small.

    HiGHS's own integer solver takes milliseconds to set up, while a warm program is solved again in a
    fraction of one, and most baskets have no such leg or only a few.
    """

    def __init__(self, worlds: Worlds, shelves: Sequence[Shelf], budget: float | None, hurdle: float) -> None:
        self.shelves = shelves
        self.lots = [lot for shelf in shelves for lot in shelf.lots]
        self.owners = [number for number, shelf in enumerate(shelves) for _ in shelf.lots]
        self.starts = [0]
        for shelf in shelves:
            self.starts.append(self.starts[-1] + len(shelf.lots))
        self.program = Program(worlds, self.lots, budget=budget, hurdle=hurdle)
        self.best: list[float] | None = None
        self.to_beat = LEAST_PROFIT

    def run(self) -> list[float] | None:
        queue: list[tuple[float, int, Decisions]] = [(-math.inf, 0, {})]
        for turn in range(MOST_PROGRAMS):
            if not queue or -queue[0][0] <= self.to_beat:
                return self.best
            decisions = heapq.heappop(queue)[2]
            profit, short = self._solve(decisions)
            if short:
                costliest = max(short, key=short.__getitem__)
                for buy in (False, True):
                    heapq.heappush(queue, (-profit, -2 * turn - buy, decisions | {costliest: buy}))
        for decisions in ({}, *(entry[2] for entry in queue[:1])):
            for buy in (False, True):
                self._dive(decisions, buy)
        return self.best

    def _dive(self, decisions: Decisions, buy: bool) -> None:
        """Settles all short legs the same way at once, for when there are too many to try one by one."""
        while short := self._solve(decisions)[1]:
            decisions = decisions | dict.fromkeys(short, buy)

    def _solve(self, decisions: Decisions) -> tuple[float, dict[int, float]]:
        """The most that these decisions could earn, and how far each short leg is from being allowed."""
        self._decide(decisions)
        profit = self.program.solve()
        if profit is None or profit <= self.to_beat:
            return 0.0, {}
        sizes = [0.0] * len(self.shelves)
        for owner, bought in zip(self.owners, self.program.bought(), strict=True):
            if bought:
                sizes[owner] += bought
        short = {
            number: min(size, shelf.minimum - size)
            for number, (size, shelf) in enumerate(zip(sizes, self.shelves, strict=True))
            if SLACK < size < shelf.minimum - SLACK and number not in decisions
        }
        if not short:
            self.best, self.to_beat = sizes, profit + CLOSE_ENOUGH
        return profit, short

    def _decide(self, decisions: Decisions) -> None:
        lower, upper = [0.0] * len(self.lots), [lot.size for lot in self.lots]
        for number, buy in decisions.items():
            start, end = self.starts[number : number + 2]
            if buy:
                lower[start:end] = _smallest_order(self.shelves[number])
            else:
                upper[start:end] = [0.0] * (end - start)
        self.program.bound(lower, upper)


def _smallest_order(shelf: Shelf) -> Iterator[float]:
    wanted = shelf.minimum
    for lot in shelf.lots:
        yield (taken := min(lot.size, wanted))
        wanted -= taken
