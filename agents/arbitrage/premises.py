"""Which relations a proof rests on, so that a person has few to check."""

from collections import defaultdict
from collections.abc import Container, Sequence
from contextlib import suppress

from agents.arbitrage.logic import Constraint
from agents.arbitrage.position import Position
from agents.arbitrage.program import Program, Shelf
from agents.arbitrage.webs import web_of
from agents.arbitrage.worlds import TangledRelations, compact_worlds, require_possible
from agents.relations.relation import Basis

# Each trial maps the worlds again, so the trials of one basket handle only so many outcomes in all.
# Stopping early leaves a spare relation in the proof, and never takes a needed one out.
MOST_OUTCOMES_TRIED = 4_000
SUREST_FIRST = (Basis.VENUE, Basis.STRUCTURE, Basis.PERSON, Basis.MODEL)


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
    kept = _binding(list(range(len(constraints))), constraints, held)

    def suffice(some: list[int]) -> bool:
        with suppress(TangledRelations):
            return bool(some) and position.under(some).worst_payout() == worst
        return False

    # Most proofs need no market besides those that are held, and one trial then rules out all others.
    either_side = held.union([literal ^ 1 for literal in held])
    direct = [i for i in kept if either_side.issuperset(constraints[i][2])]
    if len(direct) < len(kept) and suffice(direct):
        kept = direct
    effort = 0
    relations = position.relations
    doubts = [(not relations[i].verified, SUREST_FIRST.index(relations[i].basis), i) for i in kept]
    for *_, doubted in sorted(doubts, reverse=True):
        if effort < MOST_OUTCOMES_TRIED and doubted in kept:
            effort += sum([len(constraints[i][2]) for i in kept])
            if suffice(rest := _binding([i for i in kept if i != doubted], constraints, held)):
                kept = rest
    return position.under(kept)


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
