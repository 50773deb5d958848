"""Relations as plain numbers, so that groups of the same shape share the work done on it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agents.markets.market import Outcome, Side
from agents.relations.relation import Kind, Relation

# Whether a relation allows at most one of its literals, and whether it demands at least one.
# "A implies B" allows at most one of A and not-B, and "A is equivalent to B" exactly one of them.
BOUNDS = {
    Kind.IMPLIES: (True, False),
    Kind.EQUIVALENT: (True, True),
    Kind.AT_MOST_ONE: (True, False),
    Kind.AT_LEAST_ONE: (False, True),
    Kind.EXACTLY_ONE: (True, True),
}


class Tie(NamedTuple):
    """A bound on how many literals come true. Literal 2i is YES on market i, and 2i + 1 is NO."""

    at_most_one: bool
    at_least_one: bool
    literals: tuple[int, ...]


class Shape(NamedTuple):
    size: int
    ties: tuple[Tie, ...]


class Numbering(dict[str, int]):
    """Markets, numbered in the order in which they are first asked for."""

    def __missing__(self, market: str) -> int:
        number = self[market] = len(self)
        return number

    def literal(self, outcome: Outcome) -> int:
        return 2 * self[outcome.market] + (outcome.side is Side.NO)

    def ties(self, relation: Relation) -> list[Tie]:
        kind, no = relation.kind, Side.NO
        literals = [2 * self[market] + (side is no) for market, side in relation.outcomes]
        most, least = BOUNDS[kind]
        if kind is Kind.IMPLIES or kind is Kind.EQUIVALENT:
            return [Tie(most, least, (literals[0], other ^ 1)) for other in literals[1:]]
        # An outcome that is listed twice is still one outcome, not one that cannot happen.
        return [Tie(most, least, tuple(dict.fromkeys(literals)))]


def shape_of(relations: Iterable[Relation], markets: Iterable[str] = ()) -> tuple[Shape, Numbering]:
    """The shape of some relations, widened by any of `markets` that they leave out."""
    numbering = Numbering()
    ties = tuple([tie for relation in relations for tie in numbering.ties(relation)])
    for market in markets:
        numbering.setdefault(market, len(numbering))
    return Shape(len(numbering), ties), numbering


def bits(mask: int) -> Iterator[int]:
    """The positions of a mask's ones, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
