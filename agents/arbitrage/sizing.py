"""How many shares of each outcome to buy, given that an order is either nothing or at least a minimum."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from agents.arbitrage.program import Program, Shelf

# Float noise, in shares.
SLACK = 1e-6
# The search stops when nothing left could add a tenth of a cent, or after this many programs.
CLOSE_ENOUGH = 0.001
MOST_PROGRAMS = 150
LEAST_PROFIT = 0.0099

# For some shelves, by position: whether they must be bought from, or must not.
Decisions = dict[int, bool]


def best_sizes(
    program: Program, shelves: Sequence[Shelf], minimum: Callable[[int], float]
) -> list[float] | None:
    """The shares to take from each of the program's shelves, or None where no sizes earn a cent.

    `minimum` gives the fewest shares of a shelf that make an order: infinity, if all of them would not.
    """
    return _Search(program, shelves, minimum).run()


class _Search:
    """Branch and bound over the legs that come out too small.

    HiGHS's own integer solver takes milliseconds to set up, while a warm program is solved again in a
    fraction of one, and most baskets have no such leg or only a few.
    """

    def __init__(self, program: Program, shelves: Sequence[Shelf], minimum: Callable[[int], float]) -> None:
        self.program, self.shelves, self.minimum = program, shelves, minimum
        self.spans = list(pairwise(accumulate([len(shelf.sizes) for shelf in shelves], initial=0)))
        self.decided: Decisions = {}
        self.best: list[float] | None = None
        self.to_beat = LEAST_PROFIT

    def run(self) -> list[float] | None:
        queue: list[tuple[float, int, Decisions]] = [(-math.inf, 0, {})]
        for turn in range(MOST_PROGRAMS):
            if not queue or -queue[0][0] <= self.to_beat:
                return self.best
            decisions = heapq.heappop(queue)[2]
            profit, short = self._solve(decisions)
            if thin := [number for number, distance in short.items() if distance == math.inf]:
                heapq.heappush(queue, (-profit, -2 * turn, decisions | dict.fromkeys(thin, False)))
            elif short:
                furthest = max(short, key=short.__getitem__)
                for buy in (False, True):
                    heapq.heappush(queue, (-profit, -2 * turn - buy, decisions | {furthest: buy}))
        self._dive(may_buy=0)
        self._dive(may_buy=MOST_PROGRAMS)
        return self.best

    def _dive(self, may_buy: int) -> None:
        """Raise as many undersized legs at once as still pays, when they are too many to try singly.

        After `may_buy` tries at that, it drops whichever legs are short.
        """
        decisions: Decisions = {}
        short = self._solve(decisions)[1]
        while short:
            batch = sorted((number for number in short if short[number] < math.inf), key=short.__getitem__)
            while batch and may_buy > 0:
                may_buy -= 1
                profit, still_short = self._solve(decisions | dict.fromkeys(batch, True))
                if profit:
                    decisions, short = decisions | dict.fromkeys(batch, True), still_short
                    break
                del batch[len(batch) // 2 :]
            else:
                decisions = decisions | dict.fromkeys(short, False)
                short = self._solve(decisions)[1]

    def _solve(self, decisions: Decisions) -> tuple[float, dict[int, float]]:
        """The most that these decisions could earn, and how far each short leg is from being allowed.

        Zero, where they cannot beat the best sizes so far.
        """
        if decisions != self.decided:
            self._decide(decisions)
        profit = self.program.solve()
        if profit is None or profit <= self.to_beat:
            return 0.0, {}
        bought = self.program.bought()
        sizes = [sum(bought[start:end]) for start, end in self.spans]
        short = {
            number: least if least == math.inf else min(size, least - size)
            for number, size in enumerate(sizes)
            if size > SLACK and number not in decisions and size < (least := self.minimum(number)) - SLACK
        }
        if not short:
            self.best, self.to_beat = sizes, profit + CLOSE_ENOUGH
        return profit, short

    def _decide(self, decisions: Decisions) -> None:
        upper = [size for shelf in self.shelves for size in shelf.sizes]
        lower = [0.0] * len(upper)
        for number, buy in decisions.items():
            start, end = self.spans[number]
            if buy:
                lower[start:end] = _first_shares(self.shelves[number], self.minimum(number))
            else:
                upper[start:end] = [0.0] * (end - start)
        self.program.bound(lower, upper)
        self.decided = decisions


def _first_shares(shelf: Shelf, wanted: float) -> Iterator[float]:
    for size in shelf.sizes:
        yield (taken := min(size, wanted))
        wanted -= taken
