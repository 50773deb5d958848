"""Requires the panel's review before an opening rests on a relation that the venue did not declare."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from django.conf import settings
from django.db import transaction

from agents.errors import Refused
from agents.marketdata import catalogue, trust
from agents.marketdata.opportunities import title_of
from agents.markets.market import Market
from agents.messages.reviews import ReviewEvent, Reviewing
from agents.models import Review, StoredFeed, StoredRelation, Trade
from agents.models.fields import to_json
from agents.panel import host, tables
from agents.panel.settings import Settings, read_settings
from agents.panel.state import Verdict
from agents.platform import clock, dispatch, events
from agents.relations.relation import Basis, Relation
from agents.risk import objections

# The columns that a list of reviews can do without.
BULKY = ("setup", "settings", "transcript")
# Each relation of a proof takes a review, and all of them are set up while the agent's other baskets wait.
MOST_RELATIONS = 40
# More reviews than this at once go to the slow worker, so that cycles never queue behind them.
FEW_RELATIONS = 5
NO_OBJECTION = (Verdict.SOUND, Verdict.NOT_COMPARED)
# No real event has more markets than this.
MOST_SIBLINGS_READ = 300


def panel_settings() -> Settings:
    return _read_once(settings.PANEL_FILE)


def fingerprint() -> str:
    endpoint = settings.MODEL_ENDPOINT
    return panel_settings().fingerprint(endpoint.model if endpoint else "")


def request(feed: StoredFeed, relations: Iterable[Relation], *, in_advance: bool = False) -> list[Review]:
    """The reviews that these stored relations need. Those that are new are queued, and the others applied."""
    keys = [relation.key for relation in relations if relation.basis is not Basis.VENUE]
    rows = [row for batch in catalogue.batches(keys) for row in feed.relations.filter(key__in=batch)]
    if not rows:
        return []
    if all(row.reviewed_with == fingerprint() for row in rows):
        known = list(Review.objects.filter(relations__in=rows).defer(*BULKY).distinct())
        if all(review.verdict in NO_OBJECTION for review in known):
            return known
    named = catalogue.rows(feed, (market for row in rows for market in row.relation.markets))
    markets = {key: row.market for key, row in named.items()}
    for event in {row.event_id for row in named.values()}:
        siblings = feed.markets.filter(event_id=event).order_by("pk")[:MOST_SIBLINGS_READ]
        markets |= {row.venue_id: row.market for row in siblings}
    needed = {
        review.pk: review
        for number, row in enumerate(rows)
        for review in _reviews_of(feed, row, markets, is_urgent=number < FEW_RELATIONS, in_advance=in_advance)
    }
    for review in needed.values():
        # A relation that is newer than its markets' review has yet to be given its verdict.
        objections.uphold(review)
    feed.relations.filter(pk__in=[row.pk for row in rows]).update(reviewed_with=fingerprint())
    return list(needed.values())


def before_opening(feed: StoredFeed, relations: Sequence[Relation], *, may_wait: bool) -> list[Review]:
    """Request an opening's reviews, or raise Refused. Only a trade that `may_wait` is queued meanwhile."""
    if (count := sum(relation.basis is not Basis.VENUE for relation in relations)) > MOST_RELATIONS:
        raise Refused(ReviewEvent.TOO_MANY(count=count, most=MOST_RELATIONS))
    needed = request(feed, relations)
    if not may_wait and any(not review.verdict for review in needed):
        raise Refused(Reviewing.IN_PROGRESS())
    if needed and (obstacle := trust.why_untrusted(feed, relations)):
        raise Refused(obstacle)
    return needed


def why_a_person(trade: Trade) -> str:
    verdicts = _verdicts(trade)
    if "" in verdicts:
        return Reviewing.IN_PROGRESS()
    return Reviewing.UNDECIDED() if Verdict.UNDECIDED in verdicts else ""


def require_finished(trade: Trade) -> None:
    if "" in _verdicts(trade):
        raise Refused(Reviewing.APPROVE_LATER(reason=Reviewing.IN_PROGRESS()))


def send(review: Review, *, is_urgent: bool = True) -> None:
    """Queue a review's task. One without a model gates a trade, so it never waits behind a model."""
    Review.objects.filter(pk=review.pk).update(queued_at=clock.now())
    is_slow = review.uses_model or review.drill_id is not None or review.in_advance or not is_urgent
    dispatch.after_commit("run_slow_review" if is_slow else "run_review", review_id=review.pk)


def _verdicts(opening: Trade) -> set[str]:
    if all(relation.basis is Basis.VENUE for relation in opening.basket.relations):
        return set()
    return set(opening.reviews.values_list("verdict", flat=True))


def _reviews_of(
    feed: StoredFeed, row: StoredRelation, markets: dict[str, Market], *, is_urgent: bool, in_advance: bool
) -> list[Review]:
    seated = tables.seat([markets[key] for key in row.relation.markets], markets.values(), row.reader)
    needed = [_review_of(feed, table, is_urgent=is_urgent, in_advance=in_advance) for table in seated]
    if {review.pk for review in needed} != set(row.reviews.values_list("pk", flat=True)):
        row.reviews.set(needed)
    return needed


def _review_of(feed: StoredFeed, table: tables.Table, *, is_urgent: bool, in_advance: bool) -> Review:
    chosen, key = panel_settings(), f"{table.key}:{fingerprint()}"
    if known := feed.reviews.filter(key=key, drill=None).defer(*BULKY).first():
        if known.in_advance and not in_advance and not known.verdict:
            Review.objects.filter(pk=known.pk).update(in_advance=False)
            known.refresh_from_db(fields=["in_advance", "verdict"])
            send(known, is_urgent=is_urgent)
        return known
    fields = {
        "title": title_of(table.markets),
        "setup": host.seat_table(table, chosen),
        "settings": to_json(chosen),
        "uses_model": chosen.uses_model,
        "in_advance": in_advance,
        "created_at": clock.now(),
    }
    if not table.needs_a_vote:
        fields |= {
            "verdict": Verdict.NOT_COMPARED,
            "ending": host.NOTHING_IN_COMMON,
            "finished_at": clock.now(),
        }
    with transaction.atomic():
        review, is_new = Review.objects.get_or_create(feed=feed, key=key, drill=None, defaults=fields)
        if is_new and table.needs_a_vote:
            send(review, is_urgent=is_urgent)
            events.announce(None, "review.queued")
    return review


@cache
def _read_once(path: Path | None) -> Settings:
    return read_settings(path)
