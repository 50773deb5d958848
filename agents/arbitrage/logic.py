"""Relations as plain numbers, so that groups of the same shape share the work done on it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from agents.markets.market import Outcome, Side
from agents.relations.relation import Kind, Relation

# Whether at most one of some literals comes true, whether at least one does, and the literals.
# Literal 2i is YES on market i, and 2i + 1 is NO, so `literal ^ 1` is its opposite.
Constraint = tuple[bool, bool, tuple[int, ...]]

# "A implies B" allows at most one of A and not-B, and "A is equivalent to B" exactly one of them.
PAIRS = {Kind.IMPLIES: (True, False), Kind.EQUIVALENT: (True, True)}
SETS = {Kind.AT_MOST_ONE: (True, False), Kind.AT_LEAST_ONE: (False, True), Kind.EXACTLY_ONE: (True, True)}
# A set of more outcomes than this, which no real event has, is cut down to those that matter.
LARGEST_WHOLE_SET = 500


class Shape(NamedTuple):
    size: int
    constraints: tuple[Constraint, ...]


def shape_of(relations: Sequence[Relation], markets: Collection[str] = ()) -> tuple[Shape, dict[str, int]]:
    """One constraint for each relation, and a number for each market that they name or that is in `markets`.

    Given `markets`, a very large set keeps only those, and the markets that other relations name.
    """
    wanted: set[str] | None = None
    numbers: dict[str, int] = {}
    number, no = numbers.setdefault, Side.NO
    constraints: list[Constraint] = []
    for relation in relations:
        if pair := PAIRS.get(relation.kind):
            (first, first_side), (second, second_side) = relation.outcomes
            one = 2 * number(first, len(numbers)) + (first_side is no)
            not_other = 2 * number(second, len(numbers)) + (second_side is not no)
            constraints.append((pair[0], pair[1], (one, not_other)))
        else:
            outcomes: Sequence[Outcome] = relation.outcomes
            most, least = SETS[relation.kind]
            if markets and len(outcomes) > LARGEST_WHOLE_SET:
                wanted = wanted or _named_twice(relations).union(markets)
                outcomes = [outcome for outcome in outcomes if outcome.market in wanted] or outcomes[:1]
                # One that is left out is free to be the winner.
                least &= len(outcomes) == len(relation.outcomes)
            # An outcome that is listed twice is still one outcome, not one that cannot happen.
            literals = {2 * number(name, len(numbers)) + (side is no) for name, side in outcomes}
            constraints.append((most, least, tuple(sorted(literals))))
    for market in markets:
        if market not in numbers:
            numbers[market] = len(numbers)
    return Shape(len(numbers), tuple(constraints)), numbers


def _named_twice(relations: Sequence[Relation]) -> set[str]:
    times = Counter(market for relation in relations for market, _ in relation.outcomes)
    return {market for market, count in times.items() if count > 1}


def bits(mask: int) -> Iterator[int]:
    """The positions of a mask's ones, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
