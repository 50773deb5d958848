"""Drills that are started from the dashboard. Their games are played one after another."""

from random import Random
from typing import cast

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count

from agents.access.permissions import Role
from agents.errors import Refused
from agents.marketdata import trust
from agents.markets.market import Market
from agents.messages.reviews import ReviewEvent
from agents.models import Drill, Review, StoredFeed
from agents.models.fields import to_json
from agents.panel import drills
from agents.panel.drills import Plan, Score
from agents.panel.settings import Mode
from agents.panel.state import State
from agents.platform import clock, events
from agents.risk import reviews

# Enough to find families in, without reading a whole catalogue during a click.
EVENTS_SAMPLED = 100


def start(actor: User, feed: StoredFeed, plan: Plan, mode: Mode, *, bare_words: bool) -> Drill:
    trust.require_on_feed(actor, feed, Role.APPROVER, "start a drill")
    chosen = reviews.panel_settings().in_mode(mode)
    if chosen.uses_model and settings.MODEL_ENDPOINT is None:
        raise Refused(ReviewEvent.NO_MODEL())
    games = (
        drills.word_games(plan, chosen)
        if bare_words
        else drills.rule_games(plan, chosen, _sample(feed, plan))
    )
    with transaction.atomic():
        drill = feed.drills.create(
            mode=mode,
            bare_words=bare_words,
            seats=plan.seats,
            spies=plan.spies,
            started_by=actor,
            created_at=clock.now(),
        )
        rows = Review.objects.bulk_create(
            Review(
                feed=feed,
                drill=drill,
                title=" → ".join(game.swap),
                setup=game.setup,
                settings=to_json(chosen),
                uses_model=chosen.uses_model,
                created_at=drill.created_at,
            )
            for game in games
        )
        reviews.send(rows[0])
        events.record(
            None, "review.drill", ReviewEvent.DRILL_STARTED(actor=actor, drill=drill, mode=mode), actor=actor
        )
    return drill


@transaction.atomic
def stop(actor: User, drill: Drill) -> None:
    """Delete a drill's games that have not begun. The one being played is finished."""
    trust.require_on_feed(actor, drill.feed, Role.APPROVER, "stop a drill")
    drill.games.filter(queued_at=None).delete()
    events.record(None, "review.drill", ReviewEvent.DRILL_STOPPED(actor=actor, drill=drill), actor=actor)


def score(games: list[Review]) -> Score:
    ended = (game for game in games if game.transcript.get("verdict"))
    return drills.score([cast(State, game.transcript | {"setup": game.setup}) for game in ended])


def _sample(feed: StoredFeed, plan: Plan) -> list[Market]:
    listed = feed.markets.filter(listed=True)
    large = listed.values("event_id").annotate(size=Count("pk")).filter(size__gte=plan.seats)
    event_ids = sorted(large.values_list("event_id", flat=True))
    picked = Random(plan.seed).sample(event_ids, min(len(event_ids), EVENTS_SAMPLED))
    return [row.market for row in listed.filter(event_id__in=picked)]
