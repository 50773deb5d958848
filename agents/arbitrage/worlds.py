"""The worlds that a set of relations allows, worked out once for each shape, or why there are none."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from agents.arbitrage.logic import Shape, shape_of
from agents.arbitrage.mapper import Mapper, OutOfSteps, Worlds
from agents.errors import DutchbookError
from agents.markets.market import Outcome, Side
from agents.relations.relation import Relation

# A linear program over a map is quick up to this many options, plus two for each market.
COMPACT_OPTIONS = 500
# A long ladder has few options, but each lists half its rungs.
COMPACT_STEPS = 100_000
# A proof takes one pass over a map, so it can afford a larger one.
MOST_OPTIONS = 20_000
MOST_RELATIONS_NAMED = 12


class ImpossibleRelations(DutchbookError):
    """No settlement satisfies these relations, so one of them is wrong."""

    def __init__(self, relations: Sequence[Relation]) -> None:
        self.relations = tuple(relations)
        super().__init__(self.relations)

    def __str__(self) -> str:
        named = [f"{each.kind}({', '.join(map(str, each.outcomes))})" for each in self.relations]
        if len(named) > MOST_RELATIONS_NAMED:
            named[MOST_RELATIONS_NAMED:] = [f"and {len(named) - MOST_RELATIONS_NAMED} more"]
        return f"No outcome satisfies all of these relations: {'; '.join(named)}. Correct or distrust one."


class TangledRelations(DutchbookError):
    """The relations cross each other so much that nothing can be proved from them in bounded time."""

    def __str__(self) -> str:
        return f"The relations around market {self.args[0]} are too tangled to prove anything. Distrust some."


@lru_cache(maxsize=8192)
def compact_worlds(shape: Shape) -> Worlds | None:
    """The shape's worlds, or None where they are too many to solve over."""
    with suppress(OutOfSteps):
        return Mapper(shape, COMPACT_OPTIONS + 2 * shape.size, COMPACT_STEPS + 10 * shape.size).worlds()
    return None


def worlds_of(shape: Shape, relations: Sequence[Relation]) -> Worlds:
    """The worlds of `shape`, which must be that of `relations`."""
    try:
        worlds = compact_worlds(shape) or Mapper(shape, MOST_OPTIONS).worlds()
    except OutOfSteps:
        raise TangledRelations(relations[0].markets[0]) from None
    if not worlds.choices[-1]:
        raise ImpossibleRelations(_contradiction(list(relations)))
    return worlds


@lru_cache(maxsize=8192)
def possible(shape: Shape) -> bool | None:
    """Whether any world satisfies the shape. None where that could not be found out."""
    if worlds := compact_worlds(shape):
        return bool(worlds.choices[-1])
    with suppress(OutOfSteps):
        return Mapper(shape).possible()
    return None


def require_possible(shape: Shape, relations: Sequence[Relation]) -> None:
    """Raise if the relations contradict each other, since that would prove any profit."""
    if (answer := possible(shape)) is None:
        raise TangledRelations(relations[0].markets[0])
    if not answer:
        raise ImpossibleRelations(_contradiction(list(relations)))


def ruled_out(relations: Sequence[Relation]) -> set[Outcome]:
    """The outcomes that win in no settlement that the relations allow. Sound relations rule out none."""
    shape, numbers = shape_of(relations, [relation.outcomes[0].market for relation in relations])
    require_possible(shape, relations)
    try:
        literals = Mapper(shape).ruled_out()
    except OutOfSteps:
        raise TangledRelations(relations[0].markets[0]) from None
    markets = list(numbers)
    return {Outcome(markets[literal >> 1], Side.NO if literal & 1 else Side.YES) for literal in literals}


def _contradiction(relations: list[Relation]) -> list[Relation]:
    """A few of the relations that are impossible by themselves, found by leaving out ever smaller runs."""
    run = len(relations)
    while run > 1 and len(relations) // run <= 2 * MOST_RELATIONS_NAMED:
        run = (run + 1) // 2
        for start in reversed(range(0, len(relations), run)):
            rest = relations[:start] + relations[start + run :]
            if possible(shape_of(rest)[0]) is False:
                relations = rest
    return relations
