"""Checks relations against how their markets really settled."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, replace
from decimal import Decimal
from operator import add, sub

from agents.markets.market import Market
from agents.relations.relation import Kind, Relation


@dataclass(frozen=True, slots=True)
class Score:
    """Counts of relations, by what their markets' results say of them."""

    # Two or more of the markets settled plainly YES or NO.
    tested: int = 0
    # The results would have exposed a misreading. See `_could_contradict`.
    could_contradict: int = 0
    contradicted: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(*map(add, astuple(self), astuple(other)))

    def __sub__(self, other: "Score") -> "Score":
        return Score(*map(sub, astuple(self), astuple(other)))


@dataclass(frozen=True, slots=True)
class CheckReport:
    # Of the trusted relations. The venue's own are under the empty name.
    by_reader: dict[str, Score]
    contradicted: list[Relation]
    # Broken by exactly the cancellation payouts that the relation declared.
    excused: list[Relation]

    @property
    def total(self) -> Score:
        return sum(self.by_reader.values(), Score())

    @property
    def tested(self) -> int:
        return self.total.tested


def check(relations: Iterable[Relation], markets: Mapping[str, Market]) -> CheckReport:
    by_reader, broken = defaultdict[str, Score](Score), []
    for relation in relations:
        if relation.trusted:
            by_reader[relation.reader] += (score := score_of(relation, markets))
            if score.tested and relation.kind.must_break(_results(relation, markets)):
                broken.append(relation)
    return CheckReport(
        dict(sorted(by_reader.items())),
        contradicted=[relation for relation in broken if not _was_cancelled(relation, markets)],
        excused=[relation for relation in broken if _was_cancelled(relation, markets)],
    )


def without_contradicted_templates(
    relations: list[Relation], markets: Mapping[str, Market]
) -> list[Relation]:
    """The relations, with `verified` taken from all that share a template with a contradicted one."""
    struck = {each.template for each in relations if each.template and contradicted(each, markets)}
    return [replace(each, accounted=False) if each.template in struck else each for each in relations]


def score_of(relation: Relation, markets: Mapping[str, Market]) -> Score:
    results = _results(relation, markets)
    if sum(paid is not None for paid in results) < 2:
        return Score()
    if relation.kind.must_break(results):
        is_wrong = not _was_cancelled(relation, markets)
        return Score(1, int(is_wrong), int(is_wrong))
    return Score(1, int(_could_contradict(relation.kind, results)))


def contradicted(relation: Relation, markets: Mapping[str, Market]) -> bool:
    """Whether plain YES and NO settlements break it, other than by a cancellation that it declared."""
    return relation.kind.must_break(_results(relation, markets)) and not _was_cancelled(relation, markets)


def _could_contradict(kind: Kind, results: tuple[Decimal | None, ...]) -> bool:
    """Whether results that fit a relation were a real test of it.

    A one-way relation of two outcomes is tested by results that break its converse: NO and NO fits an
    implication whichever way it points. Any other is tested when exactly one winner decided the matter.
    """
    if kind is Kind.EQUIVALENT:
        return True
    if len(results) == 2 and kind is not Kind.EXACTLY_ONE:
        return kind.must_break([None if paid is None else 1 - paid for paid in results])
    return results.count(Decimal(1)) == 1 and (kind is Kind.AT_MOST_ONE or None not in results)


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
