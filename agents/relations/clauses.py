"""Turns a list of possible results into few clauses that allow those results and no others.

Literal 2i is YES on market i and 2i + 1 is NO, so `literal ^ 1` is its opposite. A clause says that at
least one of its literals is true. Sets of results, and sets of literals, are bit masks.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import accumulate, combinations
from operator import and_, or_

Clause = tuple[int, ...]

# Bounds the search for clauses of three or more literals, in partial settlements tried. Stopping early
# leaves a clause out, which can miss a basket but never invents one.
MOST_STEPS = 4_000
MOST_LONG_CLAUSES = 400


def clauses_for(
    possible: Sequence[int], ladders: Sequence[Hashable], known: Iterable[Clause] = ()
) -> list[Clause]:
    """Clauses that hold in every result and, with the `known` ones, rule out every other settlement.

    `possible` gives, for each literal, the results in which it can be true. Where a result pays a market
    50-50, both of its literals can be, and so every clause holds for the half payouts too.
    Neighbours among markets with equal `ladders` are related directly, never through another market.
    """
    search = _Search(possible)
    for clause in known:
        search.assume(clause)
    pairs = list(search.pairs(ladders))
    search.explore(0, reduce(or_, possible))
    return pairs + search.without_redundant()


class _Search:
    def __init__(self, possible: Sequence[int]) -> None:
        self.possible = possible
        self.sizes = [results.bit_count() for results in possible]
        self.narrowest_first = sorted(range(len(possible)), key=self.sizes.__getitem__)
        self.yes = ((1 << len(possible)) - 1) // 3
        # For each literal: itself, and all that follows from it by the pairs.
        self.forces = [1 << literal for literal in range(len(possible))]
        # Clauses of three or more literals. The first few were known beforehand.
        self.long: list[int] = []
        self.known = self.steps = 0

    def assume(self, clause: Clause) -> None:
        if len(clause) > 2:
            self.long.append(sum(1 << literal for literal in clause))
            self.known += 1
            return
        first, second = clause
        for false, true in ((first, second), (second, first)):
            cause, effects = 1 << (false ^ 1), self.forces[true]
            self.forces = [forced | effects if forced & cause else forced for forced in self.forces]

    def pairs(self, ladders: Sequence[Hashable]) -> Iterator[Clause]:
        """Adds and yields each clause of two literals that tighter ones do not give."""
        possible, sizes = self.possible, self.sizes
        exclusive = [
            (ladders[one >> 1] != ladders[other >> 1], -sizes[one] - sizes[other], one, other)
            for one, other in combinations(range(len(possible)), 2)
            if one ^ 1 != other and not possible[one] & possible[other]
        ]
        for *_, one, other in sorted(exclusive):
            if not self.forces[one] >> (other ^ 1) & 1:
                self.assume((one ^ 1, other ^ 1))
                yield one ^ 1, other ^ 1

    def explore(self, true: int, results: int) -> None:
        """Adds a clause against each settlement that extends `true`, passes the others and has no result."""
        self.steps += 1
        if self.steps > MOST_STEPS or len(self.long) >= MOST_LONG_CLAUSES:
            return
        if not results:
            self.long.append(self._clause_against(true))
            return
        undecided = self.yes & ~(true | true >> 1)
        if undecided:
            yes = undecided.bit_length() - 1
            for literal in (yes, yes ^ 1):
                if (then := self._follow(true | self.forces[literal], self.long)) is not None:
                    self.explore(then, reduce(and_, self._results(then & ~true), results))

    def without_redundant(self) -> list[Clause]:
        """The long clauses that the others do not give, shortest first."""
        kept = self.long[: self.known] + sorted(self.long[self.known :], key=int.bit_count)
        for index in reversed(range(self.known, len(kept))):
            broken = reduce(or_, (self.forces[literal ^ 1] for literal in _members(kept[index])))
            if self._follow(broken, kept[:index] + kept[index + 1 :]) is None:
                del kept[index]
        return [tuple(_members(clause)) for clause in kept[self.known :]]

    def _results(self, literals: int) -> Iterator[int]:
        return (self.possible[literal] for literal in _members(literals))

    def _follow(self, true: int, clauses: Sequence[int]) -> int | None:
        """These literals and all that the clauses then force. None if they break a clause."""
        before = None
        while true != before:
            if true & true >> 1 & self.yes:
                return None
            before, false = true, (true & self.yes) << 1 | true >> 1 & self.yes
            for clause in clauses:
                if not clause & true:
                    left = clause & ~false
                    if not left:
                        return None
                    if not left & left - 1:
                        true |= self.forces[left.bit_length() - 1]
        return true

    def _clause_against(self, true: int) -> int:
        """Denies as few of these literals as cannot hold together. Keeping the widest makes it strongest."""
        literals = [literal for literal in self.narrowest_first if true >> literal & 1]
        wider = accumulate((self.possible[literal] for literal in literals[:0:-1]), and_, initial=-1)
        clause, results = 0, -1
        for literal, rest in zip(literals, reversed(list(wider)), strict=True):
            if results & rest:
                clause |= 1 << (literal ^ 1)
                results &= self.possible[literal]
        return clause


def _members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
