"""Cuts a group that is too large to solve whole down to the part where its prices are furthest out."""

from collections import defaultdict, deque
from collections.abc import Mapping
from heapq import nlargest
from typing import NamedTuple

from agents.arbitrage.gaps import Gaps
from agents.arbitrage.logic import shape_of
from agents.markets.book import Book
from agents.markets.market import Market
from agents.relations.groups import Group


class Limit(NamedTuple):
    """The most that is solved at once. `outcomes` counts those of each relation."""

    markets: int
    outcomes: int

    def allows(self, group: Group) -> bool:
        outcomes = sum([len(relation.outcomes) for relation in group.relations])
        return len(group.markets) <= self.markets and outcomes <= self.outcomes


# On a desk other groups wait meanwhile. The largest seen on the venue have 300 markets, and 776 outcomes.
DESK_LIMIT = Limit(markets=400, outcomes=2_000)
SCAN_LIMIT = Limit(markets=10_000, outcomes=10_000)


class Sections:
    """Picks the part of a large group that is worth solving.

    Built once for a large group, then asked whenever one of its books changes.

    A section has only some of the group's relations, so it can miss a basket but never invent one.
    """

    def __init__(self, group: Group, markets: Mapping[str, Market], limit: Limit) -> None:
        self._relations = [relation for relation in group.relations if relation.trusted]
        shape, numbers = shape_of(self._relations, group.markets)
        self._gaps, self._limit = Gaps(shape, tuple(numbers), markets), limit
        self._ties_of: defaultdict[int, list[int]] = defaultdict(list)
        for number, (_, _, literals) in enumerate(self._gaps.shape.constraints):
            for literal in literals:
                self._ties_of[literal >> 1].append(number)

    def gap(self, books: Mapping[str, Book]) -> float:
        """The best edge of any one relation, in dollars a share after fees."""
        return self._gaps.widest(self._gaps.floors(books))

    def widest(self, books: Mapping[str, Book]) -> Group:
        """The relations that prices break, or else the nearest miss, then their neighbours while they fit."""
        floors, constraints = self._gaps.floors(books), self._gaps.shape.constraints
        gaps = self._gaps.of_each_constraint(floors)
        first, *others = nlargest(self._limit.outcomes // 2, range(len(constraints)), key=gaps.__getitem__)
        waiting = deque([first, *(number for number in others if gaps[number] > 0)])
        taken: set[int] = set()
        members: set[int] = set()
        outcomes = 0
        while waiting and outcomes < self._limit.outcomes and len(members) < self._limit.markets:
            if (number := waiting.popleft()) in taken:
                continue
            # Of a set that does not fit, the outcomes with the best bids are the ones worth selling.
            new = (literal for literal in constraints[number][2] if literal >> 1 not in members)
            kept = nlargest(self._limit.markets - len(members), new, key=floors.__getitem__)
            taken.add(number)
            outcomes += len(constraints[number][2])
            for literal in kept:
                members.add(literal >> 1)
                waiting += self._ties_of[literal >> 1]
        return Group(
            tuple(sorted(self._gaps.markets[number] for number in members)),
            tuple(self._relations[number] for number in sorted(taken)),
        )
