"""What a basket pays if its event is cancelled, which is outside its proof."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from agents.arbitrage.position import Position
from agents.markets.market import Outcome, Side
from agents.relations.relation import Basis, Relation

EITHER_WAY = (Decimal(0), Decimal(1))


def cancelled_payout(proof: Position, all_relations: Iterable[Relation]) -> Decimal | None:
    """What the legs pay if their markets are canceled.

    None where no leg's terms are known. Otherwise unknown or conflicting terms count at their worst.

    The proof's own relations speak first, since a term can be unknown only beside a certain other market.
    """
    terms = _yes_payouts(all_relations) | _yes_payouts(proof.relations)
    if not terms:
        return None
    held = {market for market, _ in proof.shares}
    if not any(pays is not None for market in held for pays in terms.get(market, ())):
        return None
    total = Decimal(0)
    for market in held:
        yes, no = (proof.shares.get(Outcome(market, side), 0) for side in Side)
        stated = terms.get(market, {None})
        possible = EITHER_WAY if None in stated else [pays for pays in stated if pays is not None]
        total += min(yes * pays + no * (1 - pays) for pays in possible)
    if all(relation.basis is Basis.VENUE for relation in proof.relations):
        # The venue's contracts keep its own relations whatever becomes of the event.
        return max(total, proof.worst_payout())
    return total


def _yes_payouts(relations: Iterable[Relation]) -> dict[str, set[Decimal | None]]:
    terms: defaultdict[str, set[Decimal | None]] = defaultdict(set)
    for relation in relations:
        if relation.if_cancelled:
            for (market, side), pays in zip(relation.outcomes, relation.if_cancelled, strict=True):
                terms[market].add(pays if pays is None or side is Side.YES else 1 - pays)
    return terms
