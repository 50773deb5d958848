"""Intervals of the number line, with exact edges."""

from decimal import Decimal
from typing import NamedTuple

INFINITY = Decimal("Infinity")


class Edge(NamedTuple):
    value: Decimal
    # A hair above the value (1) or below it (-1), for an edge that leaves the value itself out.
    nudge: int = 0


class Range(NamedTuple):
    low: Edge = Edge(-INFINITY)
    high: Edge = Edge(INFINITY)

    def within(self, other: "Range") -> bool:
        return other.low <= self.low and self.high <= other.high

    @property
    def rises(self) -> bool:
        """Whether it has no upper end."""
        return self.high.value == INFINITY

    @property
    def falls(self) -> bool:
        """Whether it has no lower end."""
        return self.low.value == -INFINITY

    @property
    def complement(self) -> "Range":
        """Everything else, for a range with one end."""
        if self.rises:
            return Range(high=Edge(self.low.value, self.low.nudge - 1))
        return Range(low=Edge(self.high.value, self.high.nudge + 1))

    def __str__(self) -> str:
        low, high = (f"{edge.value.normalize():,f}" for edge in self)
        if self.rises:
            return f"above {low}" if self.low.nudge else f"at least {low}"
        if self.falls:
            return f"below {high}" if self.high.nudge else f"at most {high}"
        return f"exactly {low}" if self.low == self.high else f"from {low} to {high}"


EVERYTHING = Range()


def upwards(level: Decimal | int, *, strict: bool = False) -> Range:
    return Range(low=Edge(Decimal(level), int(strict)))


def downwards(level: Decimal | int, *, strict: bool = False) -> Range:
    return Range(high=Edge(Decimal(level), -int(strict)))


def between(low: Decimal | int, high: Decimal | int) -> Range:
    return Range(Edge(Decimal(low)), Edge(Decimal(high)))
