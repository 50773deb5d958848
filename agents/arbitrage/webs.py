"""For a group too large to map: the constraints that baskets are built from, and the relations behind each.

A bracket excludes its siblings, and several brackets exclude the same threshold. Taken one at a time,
those constraints miss that the threshold and all those brackets together have at most one winner.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from agents.arbitrage.logic import Constraint, Shape, bits
from agents.arbitrage.mapper import Mapper

# Bounds the wider constraints, in literals. Leaving one out can only miss a basket.
MOST_WIDENED = 10_000


class Web:
    def __init__(self, shape: Shape) -> None:
        # The shape's own constraints, then wider ones, which each start with the literal that widens it.
        self.constraints: list[Constraint] = list(shape.constraints)
        self._origins = list(range(len(shape.constraints)))
        self._exclusions: defaultdict[int, list[int]] = defaultdict(list)
        forces = Mapper(shape).forces
        wider: dict[tuple[int, ...], int] = {}
        room = MOST_WIDENED
        for number, (most, _, literals) in enumerate(shape.constraints):
            if most:
                for literal in literals:
                    self._exclusions[literal].append(number)
                for widened in _widenings(literals, forces) if room > 0 else ():
                    wider[widened] = number
                    if (room := room - len(widened)) <= 0:
                        break
        self.constraints += [(True, False, literals) for literals in wider]
        self._origins += wider.values()

    def behind(self, used: Iterable[int]) -> set[int]:
        """The shape's own constraints from which the used ones follow."""
        own = set()
        for number in used:
            own.add(origin := self._origins[number])
            if origin != number:
                first, *excluded = self.constraints[number][2]
                own.update(self._chains(first, excluded))
        return own

    def _chains(self, start: int, excluded: Iterable[int]) -> Iterator[int]:
        """The constraints along the shortest ways in which `start` makes each excluded literal false."""
        reached, came_by = [start], {start: (start, -1)}
        for true in reached:
            for number in self._exclusions.get(true, ()):
                for other in self.constraints[number][2]:
                    if other != true and other ^ 1 not in came_by:
                        came_by[other ^ 1] = true, number
                        reached.append(other ^ 1)
        for literal in excluded:
            step = literal ^ 1
            while step != start and step in came_by:
                step, number = came_by[step]
                yield number


@lru_cache(maxsize=64)
def web_of(shape: Shape) -> Web:
    return Web(shape)


def _widenings(rivals: tuple[int, ...], forces: list[int]) -> Iterator[tuple[int, ...]]:
    """Each literal that excludes two or more of these rivals without picking one, and those it excludes."""
    if len(rivals) < 3:
        return
    wins, losses = sum([1 << rival for rival in rivals]), sum([1 << (rival ^ 1) for rival in rivals])
    # A literal excludes a rival just where that rival forces its opposite.
    once = twice = 0
    for rival in rivals:
        twice |= once & forces[rival]
        once |= forces[rival]
    for literal in sorted(opposite ^ 1 for opposite in bits(twice & ~wins & ~losses)):
        if not (forced := forces[literal]) & wins:
            yield literal, *(loss ^ 1 for loss in bits(forced & losses))
