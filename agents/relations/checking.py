"""Holds relations against how their markets really settled."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from agents.markets.market import Market
from agents.relations.relation import Relation


@dataclass(frozen=True, slots=True)
class CheckReport:
    # Trusted relations with two or more plainly settled markets.
    tested: int
    contradicted: list[Relation]
    # Broken by exactly the cancellation payouts that the relation declared.
    excused: list[Relation]


def check(relations: Iterable[Relation], markets: Mapping[str, Market]) -> CheckReport:
    tested = [
        relation
        for relation in relations
        if relation.trusted and sum(paid is not None for paid in _results(relation, markets)) >= 2
    ]
    broken = [relation for relation in tested if relation.kind.must_break(_results(relation, markets))]
    return CheckReport(
        tested=len(tested),
        contradicted=[relation for relation in broken if not _was_cancelled(relation, markets)],
        excused=[relation for relation in broken if _was_cancelled(relation, markets)],
    )


def contradicted(relation: Relation, markets: Mapping[str, Market]) -> bool:
    """Whether plain YES and NO settlements break it, other than by a cancellation that it declared."""
    return relation.kind.must_break(_results(relation, markets)) and not _was_cancelled(relation, markets)


def _results(relation: Relation, markets: Mapping[str, Market]) -> tuple[Decimal | None, ...]:
    """What each outcome paid, or None where its market has no plain result."""
    winners = [markets[market].result if market in markets else None for market in relation.markets]
    return tuple(
        None if winner is None else Decimal(winner is outcome.side)
        for outcome, winner in zip(relation.outcomes, winners, strict=True)
    )


def _was_cancelled(relation: Relation, markets: Mapping[str, Market]) -> bool:
    if not relation.cancellation_differs:
        return False
    pairs = zip(_results(relation, markets), relation.if_cancelled, strict=True)
    return all(paid is None or paid == declared for paid, declared in pairs)
