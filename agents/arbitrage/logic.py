"""Relations as plain numbers, so that groups of the same shape share the work done on it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agents.markets.market import Side
from agents.relations.relation import Kind, Relation

# Whether at most one of some literals comes true, whether at least one does, and the literals.
# Literal 2i is YES on market i, and 2i + 1 is NO, so `literal ^ 1` is its opposite.
Tie = tuple[bool, bool, tuple[int, ...]]

# "A implies B" allows at most one of A and not-B, and "A is equivalent to B" exactly one of them.
PAIRS = {Kind.IMPLIES: (True, False), Kind.EQUIVALENT: (True, True)}
SETS = {Kind.AT_MOST_ONE: (True, False), Kind.AT_LEAST_ONE: (False, True), Kind.EXACTLY_ONE: (True, True)}


class Shape(NamedTuple):
    size: int
    ties: tuple[Tie, ...]


def shape_of(relations: Iterable[Relation], markets: Iterable[str] = ()) -> tuple[Shape, dict[str, int]]:
    """One tie for each relation, and a number for each market that they name or that is in `markets`."""
    numbers: dict[str, int] = {}
    number, no = numbers.setdefault, Side.NO
    ties: list[Tie] = []
    for relation in relations:
        if pair := PAIRS.get(relation.kind):
            (first, first_side), (second, second_side) = relation.outcomes
            one = 2 * number(first, len(numbers)) + (first_side is no)
            not_other = 2 * number(second, len(numbers)) + (second_side is not no)
            ties.append((pair[0], pair[1], (one, not_other)))
        else:
            # An outcome that is listed twice is still one outcome, not one that cannot happen.
            literals = {2 * number(name, len(numbers)) + (side is no) for name, side in relation.outcomes}
            most, least = SETS[relation.kind]
            ties.append((most, least, tuple(sorted(literals))))
    for market in markets:
        if market not in numbers:
            numbers[market] = len(numbers)
    return Shape(len(numbers), tuple(ties)), numbers


def bits(mask: int) -> Iterator[int]:
    """The positions of a mask's ones, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
