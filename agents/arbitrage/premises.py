"""Which relations a proof rests on, so that a person has few to check."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal

from agents.arbitrage.logic import Tie, shape_of
from agents.arbitrage.payouts import least_payout
from agents.arbitrage.program import Program, Shelf
from agents.arbitrage.webs import web_of
from agents.arbitrage.worlds import TangledRelations, compact_worlds, require_possible
from agents.markets.market import Outcome
from agents.relations.relation import Basis, Relation

# Each trial maps the worlds again, so the trials of one basket handle only so many outcomes in all.
# Stopping early leaves a spare relation in the proof, and never takes a needed one out.
MOST_OUTCOMES_TRIED = 6_000
SUREST_FIRST = (Basis.VENUE, Basis.STRUCTURE, Basis.PERSON, Basis.MODEL)


def provable(shares: Mapping[Outcome, Decimal], relations: Sequence[Relation]) -> Sequence[Relation]:
    """All the relations if their worlds can be mapped, and else those that these shares lean on.

    Floats only choose the relations here. Leaving one out can lower the proved payout, never raise it.
    """
    shape, numbers = shape_of(relations, [outcome.market for outcome in shares])
    if compact_worlds(shape):
        return relations
    require_possible(shape, relations)
    free = [Shelf(2 * numbers[name] + side.slot, [0.0], [float(n)]) for (name, side), n in shares.items()]
    program = Program(shape, free)
    program.solve()
    web = web_of(shape)
    weights = program.frame_values()[: len(web.ties)]
    used = [number for number, weight in enumerate(weights) if abs(weight) > 1e-7]
    return [relations[number] for number in sorted(web.behind(used))]


def premises(shares: Mapping[Outcome, Decimal], relations: Sequence[Relation]) -> list[Relation]:
    """Some of the relations, under which the shares' worst payout is what it is under all of them."""
    worst = least_payout(shares, relations)
    if worst == least_payout(shares, []):
        return []
    (_, ties), numbers = shape_of(relations, [outcome.market for outcome in shares])
    held = {2 * numbers[market] + side.slot for market, side in shares}
    kept = _binding(list(range(len(relations))), ties, held)

    def suffice(some: list[int]) -> bool:
        with suppress(TangledRelations):
            return bool(some) and least_payout(shares, [relations[i] for i in some]) == worst
        return False

    # Most proofs need no market besides those that are held, and one trial then rules out all others.
    direct = [i for i in kept if all(literal in held or literal ^ 1 in held for literal in ties[i][2])]
    if len(direct) < len(kept) and suffice(direct):
        kept = direct
    effort = 0
    for doubted in sorted(kept, key=lambda i: (SUREST_FIRST.index(relations[i].basis), i), reverse=True):
        if doubted in kept and effort < MOST_OUTCOMES_TRIED:
            effort += sum([len(ties[i][2]) for i in kept])
            if suffice(rest := _binding([i for i in kept if i != doubted], ties, held)):
                kept = rest
    return [relations[i] for i in kept]


def _binding(kept: list[int], ties: Sequence[Tie], held: set[int]) -> list[int]:
    """Leaves out the relations that the worst case can satisfy for free.

    A literal is free if it pays us nothing and no tie could be broken by its coming true.
    """
    while True:
        costly = set(held)
        for i in kept:
            most, least, literals = ties[i]
            if most:
                costly.update(literals)
            if least:
                costly.update([literal ^ 1 for literal in literals])
        binding = [i for i in kept if _binds(ties[i], costly)]
        if len(binding) == len(kept):
            return kept
        kept = binding


def _binds(tie: Tie, costly: set[int]) -> bool:
    _, least, literals = tie
    if least:
        return costly.issuperset(literals)
    return len([literal for literal in literals if literal ^ 1 in costly]) > 1
