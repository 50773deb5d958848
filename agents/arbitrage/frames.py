"""The part of a group's linear program that prices do not change: how it bounds the worst payout.

Each row says that the entries of the frame's columns add up to no more than the net YES shares held in
that row's markets. The gains of the frame's columns then add up to no more than the worst payout.
"""

from array import array
from functools import lru_cache
from math import inf
from typing import NamedTuple

from agents.arbitrage.logic import Shape
from agents.arbitrage.mapper import Worlds
from agents.arbitrage.webs import web_of
from agents.arbitrage.worlds import compact_worlds


class Column(NamedTuple):
    entries: dict[int, float]
    gain: float = 0.0
    lower: float = -inf
    upper: float = inf


class Frame:
    def __init__(self, height: int, columns: list[Column], yes_rows: list[list[int]]) -> None:
        """`yes_rows` holds, for each market, the rows in which it settles YES."""
        self.height, self.width = height, len(columns)
        self.lengths = [len(column.entries) for column in columns]
        # Packed, because a program is mostly copies of these, and packed numbers copy as plain memory.
        self.rows = array("i", [row for column in columns for row in column.entries])
        self.values = array("d", [value for column in columns for value in column.entries.values()])
        self.yes_rows = [array("i", rows) for rows in yes_rows]
        self.lot_values = [array("d", [sign]) * len(rows) for rows in yes_rows for sign in (-1.0, 1.0)]
        self.gains = [column.gain for column in columns]
        self.lower = [column.lower for column in columns]
        self.upper = [column.upper for column in columns]


@lru_cache(maxsize=2048)
def frame_of(shape: Shape) -> Frame:
    worlds = compact_worlds(shape)
    return _over_worlds(shape, worlds) if worlds else _over_constraints(shape)


def _over_worlds(shape: Shape, worlds: Worlds) -> Frame:
    """The frame that bounds the payout in every world.

    Exact. A column for each choice, which pays at worst no more than any option: a row for each.
    """
    columns = [Column({}) for _ in worlds.choices[:-1]] + [Column({}, gain=1.0)]
    yes_rows: list[list[int]] = [[] for _ in range(shape.size)]
    row = 0
    for choice, options in enumerate(worlds.choices):
        for yes, then in options:
            columns[choice].entries[row] = 1.0
            for later in then:
                columns[later].entries[row] = -1.0
            for market in yes:
                yes_rows[market].append(row)
            row += 1
    return Frame(row, columns, yes_rows)


def _over_constraints(shape: Shape) -> Frame:
    """Safe, and exact for a web of implications. It adds up each constraint's own basket.

    A column for each constraint counts its baskets, and one for each market takes the loss on the rest.
    """
    columns = []
    for most, least, literals in web_of(shape).constraints:
        entries = dict.fromkeys([literal >> 1 for literal in literals], 0.0)
        for literal in literals:
            entries[literal >> 1] += 1.0 if literal & 1 else -1.0
        gain = sum([literal & 1 for literal in literals]) - 1.0
        columns.append(Column(entries, gain, lower=-inf if least else 0.0, upper=inf if most else 0.0))
    columns += [Column({market: 1.0}, gain=1.0, upper=0.0) for market in range(shape.size)]
    return Frame(shape.size, columns, [[market] for market in range(shape.size)])
