"""Which relations a proof rests on, so that a person has few to check."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal

from agents.arbitrage.logic import Numbering, Tie
from agents.arbitrage.payouts import least_payout
from agents.arbitrage.worlds import TangledRelations
from agents.markets.market import Outcome
from agents.relations.relation import Basis, Relation

# Each trial maps the worlds again, so the trials of one basket handle only so many outcomes in all.
# Stopping early leaves a spare relation in the proof, and never takes a needed one out.
MOST_OUTCOMES_TRIED = 6_000
SUREST_FIRST = (Basis.VENUE, Basis.STRUCTURE, Basis.PERSON, Basis.MODEL)


def premises(shares: Mapping[Outcome, Decimal], relations: Sequence[Relation]) -> list[Relation]:
    """Some of the relations, under which the shares' worst payout is what it is under all of them."""
    worst = least_payout(shares, relations)
    numbering = Numbering()
    ties = [numbering.ties(relation) for relation in relations]
    held = {numbering.literal(outcome) for outcome in shares}
    kept = _binding(list(range(len(relations))), ties, held)
    effort = 0
    for doubted in sorted(kept, key=lambda i: (SUREST_FIRST.index(relations[i].basis), i), reverse=True):
        if doubted not in kept or effort > MOST_OUTCOMES_TRIED:
            continue
        rest = _binding([i for i in kept if i != doubted], ties, held)
        effort += sum(len(relations[i].outcomes) for i in kept)
        with suppress(TangledRelations):
            if least_payout(shares, [relations[i] for i in rest]) == worst:
                kept = rest
    return [relations[i] for i in kept]


def _binding(kept: list[int], ties: Sequence[Sequence[Tie]], held: set[int]) -> list[int]:
    """Leaves out the relations that the worst case can satisfy for free.

    A literal is free if it pays us nothing and no tie could be broken by its coming true.
    """
    while True:
        costly = set(held)
        for i in kept:
            for most, least, literals in ties[i]:
                if most:
                    costly.update(literals)
                if least:
                    costly.update([literal ^ 1 for literal in literals])
        binding = [i for i in kept if any(_binds(tie, costly) for tie in ties[i])]
        if len(binding) == len(kept):
            return kept
        kept = binding


def _binds(tie: Tie, costly: set[int]) -> bool:
    if tie.at_least_one:
        return costly.issuperset(tie.literals)
    return sum([literal ^ 1 in costly for literal in tie.literals]) > 1
