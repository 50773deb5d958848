"""Which relations a proof rests on, so that a person has few to check."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import reduce
from operator import and_

from agents.arbitrage.logic import Constraint
from agents.arbitrage.position import Position
from agents.arbitrage.program import Program, Shelf
from agents.arbitrage.truth_tables import MOST_MARKETS, TruthTable
from agents.arbitrage.webs import web_of
from agents.arbitrage.worlds import TangledRelations, compact_worlds, require_possible
from agents.relations.relation import Basis

# Each trial maps the worlds again, so the trials of one basket handle only so many outcomes in all.
# Stopping early leaves a spare relation in the proof, and never takes a needed one out.
MOST_OUTCOMES_TRIED = 4_000
SUREST_FIRST = (Basis.VENUE, Basis.STRUCTURE, Basis.PERSON, Basis.MODEL)

# Given some relations by number: those of them that matter, or None if they lower the worst payout.
Trial = Callable[[list[int]], list[int] | None]


def provable(position: Position) -> Position:
    """The position under all its relations if their worlds can be mapped, else under those it needs.

    Floats only choose the relations here. Leaving one out can lower the proved payout, never raise it.
    """
    if compact_worlds(position.shape):
        return position
    require_possible(position.shape, position.relations)
    held = zip(position.literals, position.shares.values(), strict=True)
    program = Program(position.shape, [Shelf(literal, [0.0], [float(shares)]) for literal, shares in held])
    program.solve()
    web = web_of(position.shape)
    weights = program.frame_values()[: len(web.constraints)]
    used = [number for number, weight in enumerate(weights) if abs(weight) > 1e-7]
    return position.under(sorted(web.behind(used)))


def pared(position: Position) -> Position:
    """The position under the fewest relations that keep its worst payout. The least sure go first."""
    worst = position.worst_payout()
    if worst == position.unhedged_payout():
        return position.under([])
    constraints, held = position.shape.constraints, set(position.literals)
    if len(constraints) == 1:
        return position
    # Most proofs need no market besides those that are held, and one trial then rules out all others.
    either_side = held.union([literal ^ 1 for literal in held])
    kept = [i for i, (_, _, literals) in enumerate(constraints) if either_side.issuperset(literals)]
    trial = _trial_of(position, worst, kept)
    if direct := len(kept) < len(constraints) and trial(kept):
        kept = direct
    elif len(kept) < len(constraints) or isinstance(trial, _MappedTrial):
        kept = _binding(list(range(len(constraints))), constraints, held)
        trial = _trial_of(position, worst, kept)
    relations = position.relations
    doubts = [(not relations[i].verified, SUREST_FIRST.index(relations[i].basis), i) for i in kept]
    for *_, doubted in sorted(doubts, reverse=True):
        if doubted in kept:
            kept = trial([i for i in kept if i != doubted]) or kept
    return position.under(kept)


def _trial_of(position: Position, worst: Decimal, kept: list[int]) -> Trial:
    """The quickest way to try subsets of `kept`. With few markets, they must forbid every worse payout."""
    constraints = position.shape.constraints
    markets = {literal >> 1 for i in kept for literal in constraints[i][2]}
    markets.update([literal >> 1 for literal in position.literals])
    if len(markets) <= MOST_MARKETS:
        table = TruthTable(markets)
        worse = table.paying_under(worst, zip(position.literals, position.shares.values(), strict=True))
        if worse is not None:
            allowed = {i: table.allowed_by(constraints[i]) for i in kept}
            return lambda some: None if reduce(and_, map(allowed.__getitem__, some), worse) else some
    return _MappedTrial(position, worst)


class _MappedTrial:
    """Tries relations by mapping their worlds. Once it has spent its effort, no more are found to suffice."""

    def __init__(self, position: Position, worst: Decimal) -> None:
        self._position, self._worst, self._effort = position, worst, 0

    def __call__(self, some: list[int]) -> list[int] | None:
        constraints = self._position.shape.constraints
        if self._effort >= MOST_OUTCOMES_TRIED:
            return None
        self._effort += sum([len(constraints[i][2]) for i in some])
        some = _binding(some, constraints, set(self._position.literals))
        with suppress(TangledRelations):
            if some and self._position.under(some).worst_payout() == self._worst:
                return some
        return None


def _binding(kept: list[int], constraints: Sequence[Constraint], held: set[int]) -> list[int]:
    """Leaves out the relations that the worst case can satisfy for free.

    A literal is free if it pays us nothing and no constraint could be broken by its coming true.
    """
    # For each costly literal, the constraints that it could break. A held one stays costly without any.
    costly: defaultdict[int, set[int]] = defaultdict(set, {literal: {-1} for literal in held})
    for i in kept:
        for literal in _threats(constraints[i]):
            costly[literal].add(i)
    binding, waiting = dict.fromkeys(kept), list(kept)
    while waiting:
        if (i := waiting.pop()) in binding and not _binds(constraints[i], costly):
            del binding[i]
            for literal in _threats(constraints[i]):
                costly[literal].discard(i)
                if not costly[literal]:
                    del costly[literal]
                    waiting += costly.get(literal ^ 1, set()) - {-1}
    return list(binding)


def _threats(constraint: Constraint) -> list[int]:
    """The literals that could break a constraint by coming true."""
    most, least, literals = constraint
    return [*(literals if most else ()), *([literal ^ 1 for literal in literals] if least else ())]


def _binds(constraint: Constraint, costly: Container[int]) -> bool:
    _, least, literals = constraint
    if least:
        return all(literal in costly for literal in literals)
    return len([literal for literal in literals if literal ^ 1 in costly]) > 1
