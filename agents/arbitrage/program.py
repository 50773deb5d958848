"""The linear program: buy from book levels so that the worst world's payout, less the cost, is greatest."""

import threading
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import highspy
import numpy as np

from agents.arbitrage.frames import frame_of
from agents.arbitrage.logic import Shape

# The objective is in thousandths of a dollar, which lifts the smallest edges clear of HiGHS's tolerances.
SCALE = 1000.0
INFINITY = highspy.kHighsInf
OPTIONS: dict[str, bool | int | float | str] = {
    "output_flag": False,
    # These programs are tiny and well scaled: preparing one would take longer than solving it.
    "presolve": "off",
    "simplex_scale_strategy": 0,
    "simplex_dual_edge_weight_strategy": 0,
    "simplex_iteration_limit": 50_000,
}

_NO_INDICES, _NO_VALUES = np.zeros(0, np.int32), np.zeros(0)
_threads = threading.local()


class Shelf(NamedTuple):
    """What is for sale of one literal: a lot for each level, cheapest first, with the fee in its price."""

    literal: int
    prices: list[float]
    sizes: list[float]


class Program:
    """A shape's frame, followed by a column for each lot.

    A thread has one HiGHS, so it must be done with one program before it makes the next.
    """

    def __init__(
        self, shape: Shape, shelves: Sequence[Shelf], *, budget: float | None = None, hurdle: float = 0.0
    ) -> None:
        """`hurdle` is the return that every dollar spent has to beat."""
        self._frame = frame = frame_of(shape)
        lengths, rows, values = [0, *frame.lengths], frame.rows[:], frame.values[:]
        prices, sizes, sure = [0.0] * frame.width, list(frame.upper), list(frame.gains)
        for literal, lot_prices, lot_sizes in shelves:
            lots, yes_rows = len(lot_prices), frame.yes_rows[literal >> 1]
            # A NO share is a sure dollar less a YES share.
            sure += [1.0 if literal & 1 else 0.0] * lots
            values += frame.lot_values[literal] * lots
            rows += yes_rows * lots
            lengths += [len(yes_rows)] * lots
            prices += lot_prices
            sizes += lot_sizes
        width, outlay = len(prices), np.array(prices)
        lower = np.zeros(width)
        lower[: frame.width] = frame.lower
        self._costs = (outlay * (1 + hurdle) - np.array(sure)) * SCALE
        self._highs = _highs()
        self._highs.passModel(
            width,
            frame.height,
            len(rows),
            0,
            highspy.MatrixFormat.kColwise,
            highspy.HessianFormat.kTriangular,
            highspy.ObjSense.kMinimize,
            0.0,
            self._costs,
            lower,
            np.array(sizes),
            np.full(frame.height, -INFINITY),
            np.zeros(frame.height),
            np.fromiter(accumulate(lengths), np.int32, len(lengths)),
            np.frombuffer(rows, np.int32),
            np.frombuffer(values),
            _NO_INDICES,
            _NO_INDICES,
            _NO_VALUES,
            np.zeros(width, np.int32),
        )
        if budget is not None:
            self._highs.addRow(-INFINITY, budget, width, np.arange(width, dtype=np.int32), outlay)

    def charge(self, charges: Sequence[float]) -> None:
        """Takes this much off the profit for each share of each lot. The budget does not count it."""
        costs = self._costs[self._frame.width :] + np.array(charges) * SCALE
        self._highs.changeColsCost(len(charges), self._lots(len(charges)), costs)

    def cap(self, weights: Sequence[float], most: float) -> None:
        """Keeps the sum of each lot's shares, times its weight, within `most`."""
        self._highs.addRow(-INFINITY, most, len(weights), self._lots(len(weights)), np.array(weights))

    def solve(self) -> float | None:
        """The best worst-case profit, or None where the bounds cannot be met."""
        self._highs.run()
        if self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        return -self._highs.getObjectiveValue() / SCALE

    def bound(self, lower: Sequence[float], upper: Sequence[float]) -> None:
        """Sets how much of each lot must and may be bought. The next solve starts from the last one."""
        self._highs.changeColsBounds(len(lower), self._lots(len(lower)), np.array(lower), np.array(upper))

    def bought(self) -> list[float]:
        return self._highs.getSolution().col_value[self._frame.width :]

    def frame_values(self) -> list[float]:
        return self._highs.getSolution().col_value[: self._frame.width]

    def chances(self) -> list[float]:
        """Each market's chance of YES in the mix of worlds under which nothing more is worth buying."""
        weights = self._highs.getSolution().row_dual
        return [-sum([weights[row] for row in rows]) / SCALE for rows in self._frame.yes_rows]

    def _lots(self, count: int) -> "np.ndarray[tuple[int], np.dtype[np.int32]]":
        return np.arange(self._frame.width, self._frame.width + count, dtype=np.int32)


def _highs() -> highspy.Highs:
    if not hasattr(_threads, "highs"):
        _threads.highs = highspy.Highs()  # type: ignore[no-untyped-call]
        for name, value in OPTIONS.items():
            _threads.highs.setOptionValue(name, value)
    highs: highspy.Highs = _threads.highs
    return highs
