"""Storing relations, and reading them back as groups."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from django.db import transaction
from django.db.models import TextField
from django.db.models.functions import Cast

from agents.arbitrage.sections import DESK_LIMIT
from agents.errors import Refused
from agents.marketdata import catalogue, trust, verification
from agents.messages.markets import Trust
from agents.models import RelationTemplate, StoredFeed, StoredRelation
from agents.models.fields import to_json
from agents.platform import clock, events
from agents.relations.groups import Group
from agents.relations.relation import Basis, Relation

DISCOVERED = (Basis.VENUE, Basis.STRUCTURE)
_STATED = ("basis", "reader", "reason", "if_cancelled", "accounted", "unread", "template")
Member = StoredRelation.markets.through


def tradable(feed: StoredFeed, keys: Iterable[str] | None = None) -> list[Relation]:
    """The feed's trusted relations, or those of them that have these keys."""
    rows = feed.relations.trusted().filter(current=True).order_by("pk")
    if keys is None:
        return [row.relation for row in rows.iterator()]
    return [row.relation for batch in catalogue.batches(keys) for row in rows.filter(key__in=batch)]


class Tradable:
    """Reads a feed's trusted relations again and again. One that has not changed stays the same object."""

    def __init__(self, feed: StoredFeed) -> None:
        self._rows = feed.relations.trusted().filter(current=True).order_by("pk")
        self._known: dict[int, Relation] = {}

    def read(self, adjust: Callable[[Relation], Relation]) -> list[Relation]:
        """Each one that has to be read anew is passed through `adjust`."""
        columns = (Cast(name, TextField()) for name in ("key", "verified_by", *_STATED))
        marks = {row[0]: hash(row) for row in self._rows.values_list("pk", *columns).iterator()}
        for batch in catalogue.batches(pk for pk, mark in marks.items() if mark not in self._known):
            self._known |= {marks[row.pk]: adjust(row.relation) for row in self._rows.filter(pk__in=batch)}
        self._known = {mark: self._known[mark] for mark in marks.values() if mark in self._known}
        return list(self._known.values())


def group_around(feed: StoredFeed, market_ids: Iterable[str], most: int | None = DESK_LIMIT.markets) -> Group:
    """These markets, and those that trusted relations connect them to, the nearest first, up to `most`."""
    reached, found = set(market_ids), dict[str, Relation]()
    frontier = set(reached)
    while frontier:
        members = Member.objects.filter(storedmarket__feed=feed, storedmarket__venue_id__in=frontier)
        keys = set(members.values_list("storedrelation__key", flat=True).distinct())
        new = tradable(feed, [key for key in keys if key not in found])
        found |= {relation.key: relation for relation in new}
        beyond = sorted({market for relation in new for market in relation.markets} - reached)
        frontier = set(beyond[: most and max(most - len(reached), 0)])
        reached |= frontier
    return Group(tuple(sorted(reached)), tuple(found.values()))


def store_discovered(
    feed: StoredFeed, relations: Sequence[Relation], previous: Sequence[Relation] = ()
) -> None:
    """Bring the stored relations in line with what the readers find now.

    Given the `previous` finding, as it was stored, only what is not the very same object is looked at.
    """
    before, now = set(map(id, previous)), set(map(id, relations))
    found = {relation.key: relation for relation in relations if id(relation) not in before}
    rows = feed.relations.values_list("key", "current", "basis", "template")
    if previous:
        doubted = [*found, *(relation.key for relation in previous if id(relation) not in now)]
        stored = {row for keys in catalogue.batches(doubted) for row in rows.filter(key__in=keys)}
    else:
        stored = set(rows.iterator())
    was_current = {key: current for key, current, _, _ in stored}
    gone = [key for key, current, basis, _ in stored if current and basis in DISCOVERED and key not in found]
    back = [key for key in found if was_current.get(key) is False]
    new = [relation for key, relation in found.items() if key not in was_current]
    known = {key: template for key, _, basis, template in stored if basis in DISCOVERED and key in found}
    predecessors = _replaced_untrusted(feed, gone)
    for batch in catalogue.batches(new, catalogue.WRITTEN_AT_ONCE):
        with transaction.atomic():
            _insert(feed, batch, predecessors)
    for keys, current in ((gone, False), (back, True)):
        for some in catalogue.batches(keys):
            feed.relations.filter(key__in=some).update(current=current)
    verification.follow_contradictions(feed, {(old, found[key].template) for key, old in known.items()})
    restated = [_restate(feed, {key: found[key] for key in keys}) for keys in catalogue.batches(known)]
    if any(restated) or new or gone or back:
        trust.changed(feed)


def insert(feed: StoredFeed, relation: Relation) -> StoredRelation:
    """Store one new relation, which must have passed `contradictions.check`."""
    [row] = _insert(feed, [relation], {})
    return row


@transaction.atomic
def suggest(feed: StoredFeed, relation: Relation) -> StoredRelation:
    """Store a model's relation. Nothing trades on it until a person confirms it."""
    if not relation.reason.strip():
        raise Refused(Trust.SUGGESTION_NEEDS_REASON())
    events.announce(None, "relation.suggested")
    return insert(feed, replace(relation, basis=Basis.MODEL))


def _restate(feed: StoredFeed, found: Mapping[str, Relation]) -> bool:
    """Update what a reader now says differently of a stored relation. People's decisions stay."""
    templates, stale = verification.templates_of(feed), {}
    for row in feed.relations.filter(key__in=found).values("key", "confirmed_at", "verified_by", *_STATED):
        stated = _statement(found[row["key"]], row["confirmed_at"], templates)
        if any(row[name] != value for name, value in stated.items()):
            stale[row["key"]] = stated
    if not stale:
        return False
    suspended = trust.reader_suspensions(feed)
    for batch in catalogue.batches(stale, catalogue.WRITTEN_AT_ONCE):
        with transaction.atomic():
            for key in batch:
                one = feed.relations.filter(key=key)
                one.update(**stale[key])
                if suspension := suspended.get(found[key].reader):
                    one.filter(suspension="", confirmed_at=None).update(suspension=suspension)
    return True


def _statement(
    relation: Relation, confirmed_at: datetime | None, templates: Mapping[str, RelationTemplate]
) -> dict[str, object]:
    """The columns that follow from what a reader says."""
    accounted = bool(relation.accounted)
    return {
        "basis": relation.basis,
        "reader": relation.reader,
        "reason": relation.reason,
        "if_cancelled": to_json(relation.if_cancelled),
        "accounted": accounted,
        "unread": to_json(relation.unread) if relation.unread else [],
        "template": relation.template,
        "verified_by": verification.grounds(accounted, confirmed_at, templates.get(relation.template)),
    }


def _replaced_untrusted(feed: StoredFeed, gone: Sequence[str]) -> dict[tuple[str, str], StoredRelation]:
    """Untrusted relations that discovery has just replaced, by reader and market.

    A neg-risk event that gains a market, or a ladder a rung, gets new relations. Those must stay
    untrusted too.
    """
    replaced = set(gone)
    untrusted = (row for row in feed.relations.filter(current=True).untrusted() if row.key in replaced)
    return {(row.reader, market): row for row in untrusted for market in row.relation.markets}


def _insert(
    feed: StoredFeed, relations: Sequence[Relation], predecessors: Mapping[tuple[str, str], StoredRelation]
) -> list[StoredRelation]:
    suspended = trust.reader_suspensions(feed)
    templates, rows = verification.templates_of(feed), []
    for relation in relations:
        row = StoredRelation(
            feed=feed,
            key=relation.key,
            kind=relation.kind,
            outcomes=[str(outcome) for outcome in relation.outcomes],
            **_statement(relation, None, templates),
            suspension=suspended.get(relation.reader, ""),
            created_at=clock.now(),
        )
        for market in relation.markets:
            if old := predecessors.get((relation.reader, market)):
                row.suspension = old.suspension or Trust.REPLACES_DISTRUSTED()
        rows.append(row)
    StoredRelation.objects.bulk_create(rows)
    named = feed.markets.filter(
        venue_id__in={market for relation in relations for market in relation.markets}
    )
    ids = dict(named.values_list("venue_id", "pk"))
    Member.objects.bulk_create(
        Member(storedrelation_id=row.pk, storedmarket_id=ids[market])
        for row, relation in zip(rows, relations, strict=True)
        for market in relation.markets
    )
    return rows
