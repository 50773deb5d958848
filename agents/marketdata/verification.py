"""Which stored relations may be traded with no person, and what people and results say of their templates."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import F

from agents.markets.market import Market
from agents.messages.verification import Verification
from agents.models import RelationTemplate, StoredFeed, StoredRelation
from agents.models.relations import Grounds
from agents.platform import clock, events
from agents.relations.checking import Score, score_of
from agents.relations.relation import Relation


def why_unverified(feed: StoredFeed, relations: Sequence[Relation]) -> str:
    """Why a proof from these relations needs a person, as they are stored now, or nothing."""
    keys = {relation.key for relation in relations}
    return "" if feed.relations.verified().filter(key__in=keys).count() == len(keys) else Verification.WAITS()


def templates_of(feed: StoredFeed) -> dict[str, RelationTemplate]:
    return {template.key: template for template in feed.templates.all()}


def grounds(accounted: bool, confirmed_at: datetime | None, template: RelationTemplate | None) -> str:
    """What verifies a relation that was read from the rules, or nothing."""
    contradicted_at = template.contradicted_at if template else None
    if confirmed_at and (contradicted_at is None or contradicted_at < confirmed_at):
        return Grounds.PERSON
    if contradicted_at:
        return ""
    if accounted:
        return Grounds.RULES
    return Grounds.TEMPLATE if template and template.confirmed_at else ""


def confirm_template(actor: User, row: StoredRelation) -> None:
    """Let a person's word on a relation's unread passages count for all that are worded like it."""
    if row.unread:
        _judge(row, confirmed_by=actor, confirmed_at=clock.now())


def withdraw_template(row: StoredRelation) -> None:
    """Take back any confirmation of the relation's template."""
    if row.feed.templates.filter(key=row.template).exists():
        _judge(row, confirmed_by=None, confirmed_at=None)


def contradict_template(row: StoredRelation) -> None:
    """Take `verified` from every relation that is worded like this one."""
    if row.template:
        _judge(row, contradicted_at=clock.now(), confirmed_by=None, confirmed_at=None)
        message = Verification.CONTRADICTED(relation=row)
        events.record(None, "relation.unverified", message, level=events.Level.WARNING)


def follow_contradictions(feed: StoredFeed, moves: Iterable[tuple[str, str]]) -> None:
    """Carry a contradiction from an old template to a new one, as an upgrade may give templates new keys."""
    known = templates_of(feed)
    for old, new in moves:
        if old in known and (when := known[old].contradicted_at) and new not in ("", old):
            fields = {"contradicted_at": when, "example": known[old].example}
            feed.templates.update_or_create(key=new, defaults=fields)


def regrade(feed: StoredFeed, key: str) -> None:
    """Work out again what verifies each relation of a template."""
    template, rows = feed.templates.filter(key=key).first(), feed.relations.filter(template=key)
    for accounted, confirmed_at in set(rows.values_list("accounted", "confirmed_at")):
        alike = rows.filter(accounted=accounted, confirmed_at=confirmed_at)
        alike.update(verified_by=grounds(accounted, confirmed_at, template))


def keep_score(
    feed: StoredFeed, rows: Iterable[tuple[StoredRelation, Mapping[str, Market]]], newly_settled: set[str]
) -> None:
    """Add what new results say of these relations to their readers' scores. Each relation counts once."""
    gains = defaultdict[str, Score](Score)
    for row, markets in rows:
        earlier = {key: market for key, market in markets.items() if key not in newly_settled}
        gains[row.reader] += score_of(row.relation, markets) - score_of(row.relation, earlier)
    for reader, gain in gains.items():
        if reader and gain != Score():
            feed.reader_scores.get_or_create(reader=reader)
            feed.reader_scores.filter(reader=reader).update(
                tested=F("tested") + gain.tested,
                could_contradict=F("could_contradict") + gain.could_contradict,
                contradicted=F("contradicted") + gain.contradicted,
            )


def _judge(row: StoredRelation, **fields: object) -> None:
    row.feed.templates.update_or_create(key=row.template, defaults={"example": str(row), **fields})
    regrade(row.feed, row.template)
