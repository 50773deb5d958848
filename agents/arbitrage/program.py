"""The linear program: buy from book levels so that the worst world's payout, less the cost, is greatest."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import highspy
import numpy as np

from agents.arbitrage.worlds import Worlds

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

_threads = threading.local()


class Lot(NamedTuple):
    """Up to `size` shares of one literal, at a price that includes the fee."""

    literal: int
    price: float
    size: float


class Program:
    """One column for the worst payout of each choice, then one for each lot; one row for each option.

    A thread has one HiGHS, so it must be done with one program before it makes the next.
    """

    def __init__(
        self, worlds: Worlds, lots: Sequence[Lot], *, budget: float | None = None, hurdle: float = 0.0
    ) -> None:
        """`hurdle` is the return that every dollar spent has to beat."""
        self._frame = frame = _frame(worlds)
        self._first_lot = first = len(worlds.choices)
        starts, rows, values = list(frame.starts), list(frame.rows), list(frame.values)
        for literal, price, _ in lots:
            rows += frame.yes_rows[literal >> 1]
            values += frame.signs[literal]
            if budget is not None:
                rows.append(frame.height)
                values.append(price)
            starts.append(len(rows))
        # A NO share is a sure dollar less a YES share.
        costs = [(price * (1 + hurdle) - (literal & 1)) * SCALE for literal, price, _ in lots]
        ceilings = [0.0] * frame.height + ([] if budget is None else [budget])
        width = first + len(lots)
        self._highs = _highs()
        self._highs.passModel(
            width,
            len(ceilings),
            len(rows),
            0,
            highspy.MatrixFormat.kColwise,
            highspy.HessianFormat.kTriangular,
            highspy.ObjSense.kMinimize,
            0.0,
            np.array([0.0] * (first - 1) + [-SCALE] + costs),
            np.array([-INFINITY] * first + [0.0] * len(lots)),
            np.array([INFINITY] * first + [lot.size for lot in lots]),
            np.array([-INFINITY] * len(ceilings)),
            np.array(ceilings),
            np.array(starts, np.int32),
            np.array(rows, np.int32),
            np.array(values),
            _NO_INDICES,
            _NO_INDICES,
            _NO_VALUES,
            np.zeros(width, np.int32),
        )

    def solve(self) -> float | None:
        """The best worst-case profit, or None where the bounds cannot be met."""
        self._highs.run()
        if self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        return -self._highs.getObjectiveValue() / SCALE

    def bound(self, lower: Sequence[float], upper: Sequence[float]) -> None:
        """Sets how much of each lot must and may be bought. The next solve starts from the last one."""
        columns = np.arange(self._first_lot, self._first_lot + len(lower), dtype=np.int32)
        self._highs.changeColsBounds(len(lower), columns, np.array(lower), np.array(upper))

    def bought(self) -> list[float]:
        return self._highs.getSolution().col_value[self._first_lot :]

    def chances(self) -> list[float]:
        """Each market's chance of YES in the mix of worlds under which nothing more is worth buying."""
        weights = self._highs.getSolution().row_dual
        return [-sum([weights[row] for row in rows]) / SCALE for rows in self._frame.yes_rows]


class _Frame(NamedTuple):
    """The part of the matrix that prices do not change."""

    height: int
    starts: list[int]
    rows: list[int]
    values: list[float]
    # For each market, the options that settle it YES; for each literal, its entries in those rows.
    yes_rows: list[list[int]]
    signs: list[list[float]]


_NO_INDICES, _NO_VALUES = np.zeros(0, np.int32), np.zeros(0)


@lru_cache(maxsize=2048)
def _frame(worlds: Worlds) -> _Frame:
    """Each row says that a choice pays at worst no more than one of its options does."""
    columns: list[list[tuple[int, float]]] = [[] for _ in worlds.choices]
    yes_rows: list[list[int]] = [[] for _ in range(worlds.shape.size)]
    row = 0
    for choice, options in enumerate(worlds.choices):
        for yes, then in options:
            columns[choice].append((row, 1.0))
            for later in then:
                columns[later].append((row, -1.0))
            for market in yes:
                yes_rows[market].append(row)
            row += 1
    starts = [0]
    for column in columns:
        starts.append(starts[-1] + len(column))
    entries = [entry for column in columns for entry in column]
    signs = [[sign] * len(rows) for rows in yes_rows for sign in (-1.0, 1.0)]
    return _Frame(row, starts, [row for row, _ in entries], [value for _, value in entries], yes_rows, signs)


def _highs() -> highspy.Highs:
    if not hasattr(_threads, "highs"):
        _threads.highs = highspy.Highs()
        for name, value in OPTIONS.items():
            _threads.highs.setOptionValue(name, value)
    highs: highspy.Highs = _threads.highs
    return highs
