"""Which stored relations may be traded on: people's decisions, and the desk's own suspensions."""

from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet

from agents import messages
from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import NotFound
from agents.marketdata import verification, wording
from agents.messages.access import Lookup
from agents.messages.markets import Trust
from agents.messages.verification import Verification
from agents.models import RelationTemplate, StoredFeed, StoredMarket, StoredRelation, SuspendedReader
from agents.platform import clock, events, locks, rechecks
from agents.relations.checking import contradicted
from agents.relations.relation import Basis, Relation


def changed(feed: StoredFeed) -> None:
    """Tell the watcher, the feed's waiting trades and positions, and open pages that trust has changed."""
    StoredFeed.objects.filter(pk=feed.pk).update(relations_version=F("relations_version") + 1)
    rechecks.request(feed)
    events.announce(None, "relation.changed")


def why_untrusted(feed: StoredFeed, relations: Sequence[Relation]) -> str:
    """What is now wrong with the relations that a proof rests on, or nothing."""
    rows = feed.relations.trusted().filter(key__in=[relation.key for relation in relations])
    trusted = set(rows.values_list("key", flat=True))
    lost = next((relation for relation in relations if relation.key not in trusted), None)
    return Trust.LOST(relation=wording.on_feed(feed, lost)) if lost else ""


def require_on_feed(actor: User, feed: StoredFeed, role: Role, action: str) -> None:
    """Require the role and an agent on the feed, since relations belong to a feed."""
    permissions.require(actor, role, action)
    if not actor.is_superuser and not permissions.visible_agents(actor).filter(feed=feed).exists():
        raise NotFound(Lookup.FEED(actor=actor, feed=feed))


@transaction.atomic
def distrust(actor: User, row: StoredRelation) -> None:
    """Stop all trading on a relation. Positions may still rest on those that it replaced, so they go too."""
    require_on_feed(actor, row.feed, Role.APPROVER, "distrust a relation")
    now = clock.now()
    for each in (row, *(old for old in predecessors(row) if not old.distrusted_at)):
        locks.update(each, distrusted_by=actor, distrusted_at=now, confirmed_by=None, confirmed_at=None)
    verification.withdraw_template(row)
    message = Trust.DISTRUSTED(actor=actor, relation=wording.on_feed(row.feed, row.relation))
    events.record(None, "relation.distrusted", message, actor=actor)
    changed(row.feed)


@transaction.atomic
def suspend(
    feed: StoredFeed, rows: QuerySet[StoredRelation], reason: str, level: events.Level = events.Level.WARNING
) -> None:
    """Suspend relations until a person confirms them."""
    if count := feed.relations.filter(pk__in=rows.values("pk"), suspension="").update(suspension=reason):
        code = Trust.SUSPENDED_ONE if count == 1 else Trust.SUSPENDED
        events.record(None, "relation.suspended", code(count=count, reason=reason), level=level)
        changed(feed)


def suspend_rewritten(feed: StoredFeed, markets: Iterable[StoredMarket]) -> None:
    """Suspend the relations of markets whose text has changed.

    Neg-risk is spared: a contract enforces it, and its placeholders are renamed all the time.
    """
    for market in markets:
        rows = market.relations.exclude(basis=Basis.VENUE)
        # The panel compares a market with its siblings, so their reviews are out of date too.
        siblings = feed.markets.filter(event_id=market.event_id)
        feed.relations.naming(siblings).exclude(reviewed_with="").update(reviewed_with="")
        suspend(feed, rows, Trust.REWRITTEN(question=market.question))


def reader_suspensions(feed: StoredFeed) -> dict[str, str]:
    """Map each suspended reader to the reason that its relations are given."""
    return {each.reader: str(each) for each in feed.suspended_readers.all()}


def check_settlements(feed: StoredFeed, settled: Sequence[StoredMarket]) -> None:
    """Score the readers on new results. A contradiction raises the alarm, and suspends the reader."""
    if not settled:
        return
    # A suspended reader is still scored, so that whoever reinstates it knows of every contradiction.
    suspensions = reader_suspensions(feed)
    rows = feed.relations.naming(settled).filter(distrusted_at=None).prefetch_related("markets")
    tested = [
        (row, row.markets_by_id())
        for row in rows
        if row.trusted or row.suspension == suspensions.get(row.reader)
    ]
    verification.keep_score(feed, tested, {market.venue_id for market in settled})
    for row, markets in tested:
        if not contradicted(row.relation, markets):
            continue
        verification.contradict_template(row)
        # Its own contradiction must outlast its reader's suspension.
        feed.relations.filter(pk=row.pk).update(suspension="")
        evidence = Trust.RESULTS_CONTRADICT(relation=wording.of_relation(row.relation, markets))
        suspend(feed, feed.relations.filter(pk=row.pk), evidence, events.Level.ALARM)
        if row.reader:
            reader, _ = SuspendedReader.objects.get_or_create(
                feed=feed,
                reader=row.reader,
                defaults={"evidence": evidence, "created_at": clock.now()},
            )
            unconfirmed = feed.relations.filter(reader=row.reader, confirmed_at=None)
            suspend(feed, unconfirmed, str(reader), events.Level.ALARM)


@transaction.atomic
def reinstate(actor: User, reader: SuspendedReader) -> None:
    permissions.require(actor, Role.ADMIN, "reinstate a reader")
    permissions.require_verified_if_live(actor, "reinstate a reader", reader.feed.agents.all())
    # Earlier releases stored the English sentence.
    stored_as = [str(reader), messages.in_english(str(reader))]
    reader.feed.relations.filter(reader=reader.reader, suspension__in=stored_as).update(suspension="")
    reader.delete()
    events.record(
        None, "relation.reinstated", Trust.REINSTATED(actor=actor, reader=reader.reader), actor=actor
    )
    changed(reader.feed)


@transaction.atomic
def forget_template(actor: User, template: RelationTemplate) -> None:
    """Drop a template's contradiction or confirmation, so that its relations go by their text alone."""
    permissions.require(actor, Role.ADMIN, "forget a template")
    permissions.require_verified_if_live(actor, "forget a template", template.feed.agents.all())
    template.delete()
    verification.regrade(template.feed, template.key)
    events.record(
        None, "relation.reinstated", Verification.FORGOTTEN(actor=actor, relation=template), actor=actor
    )
    changed(template.feed)


def predecessors(row: StoredRelation) -> list[StoredRelation]:
    """The sets that discovery found before this one took their place, as when an event gained a market."""
    alike = row.feed.relations.filter(basis=row.basis, reader=row.reader, kind=row.kind)
    earlier = alike.filter(current=False).exclude(pk=row.pk)
    overlapping = earlier.naming(row.markets.all())
    return [each for each in overlapping if len(set(each.outcomes) & set(row.outcomes)) > 1]
