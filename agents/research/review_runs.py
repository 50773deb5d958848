"""A review's life on a worker: claimed, published step by step, and finished."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q

from agents.execution import queue
from agents.messages.reviews import ReviewEvent, Reviewing
from agents.models import Review, StoredFeed, TradeStatus
from agents.models.fields import to_json
from agents.panel.findings import report
from agents.panel.state import State, Verdict
from agents.platform import clock, commands, events, leases, locks
from agents.risk import objections, reviews

MOST_ATTEMPTS = 3
# The worker for models can be busy for minutes, and sending again would only lengthen its queue.
SLOW_PATIENCE = timedelta(seconds=30)
KEPT_FOR = timedelta(days=30)


def claim(review_id: int) -> leases.Lease | None:
    return leases.acquire(
        Review.objects.filter(pk=review_id), Q(finished_at=None), attempts=F("attempts") + 1
    )


@transaction.atomic
def publish(review: Review, state: State, lease: leases.Lease) -> None:
    lease.renew()
    locks.update(review, transcript=_transcript(state))
    events.announce(None, "review.moved")


@transaction.atomic
def finish(review: Review, state: State, lease: leases.Lease) -> None:
    lease.renew()
    locks.update(
        review,
        transcript=_transcript(state),
        fallback=state["fallback"],
        found=to_json(report(state).findings),
    )
    if state["fallback"]:
        events.record(
            None,
            "review.fell_back",
            ReviewEvent.FELL_BACK(review=review, reason=state["fallback"]),
            level=events.Level.WARNING,
        )
    _conclude(review, state["verdict"], state["ending"])


@transaction.atomic
def give_up(review: Review, lease: leases.Lease) -> None:
    """End a review that keeps crashing as undecided, so that it neither passes nor blocks for ever."""
    lease.renew()
    _conclude(review, Verdict.UNDECIDED, ReviewEvent.BROKE_OFF(count=MOST_ATTEMPTS))


def release_trades(review: Review) -> None:
    """Route again the trades that waited for a review. Call it after the verdict has committed."""
    for trade in review.trades.filter(status=TradeStatus.PENDING):
        queue.after_review(trade)


def wake_due() -> None:
    """Send again what seems to be lost, and what a dead worker has left."""
    now = clock.now()
    is_quick = Q(uses_model=False, drill=None, in_advance=False)
    overdue = Q(queued_at__lte=now - SLOW_PATIENCE) | is_quick & Q(queued_at__lte=now - commands.PATIENCE)
    for review in Review.objects.filter(leases.unheld(), overdue, finished_at=None).defer(*reviews.BULKY):
        reviews.send(review)


def _conclude(review: Review, verdict: str, ending: str) -> None:
    locks.update(review, verdict=verdict, ending=ending, finished_at=clock.now())
    events.announce(None, "review.finished")
    if review.drill:
        if following := review.drill.games.filter(queued_at=None).order_by("pk").first():
            reviews.send(following)
        return
    review.refresh_from_db(fields=["in_advance"])
    if verdict not in reviews.NO_OBJECTION and not review.in_advance:
        message = ReviewEvent.VERDICT(review=review, title=review.title, verdict=verdict, ending=ending)
        events.record(None, f"review.{verdict}", message, level=events.Level.WARNING)
    objections.uphold(review)
    if not review.in_advance:
        _wake_agents(review.feed)
    old = Review.objects.filter(finished_at__lt=clock.now() - KEPT_FOR, verdict__in=reviews.NO_OBJECTION)
    old.filter(trades=None, drill=None).only("pk").delete()


def _wake_agents(feed: StoredFeed) -> None:
    """Start a cycle for the feed's scheduled agents, and for others whose cycle waited for the panel."""
    commands.wake_agents(feed)
    unscheduled = feed.agents.running().filter(next_cycle_at=None)
    waiting = Q(verdicts__reason__code=Reviewing.IN_PROGRESS, verdicts__opportunity__closed_at=None)
    for agent in unscheduled.filter(waiting).distinct():
        commands.request(agent, "cycle")


def _transcript(state: State) -> dict[str, Any]:
    """Return the state to store, without the texts that the set-up already holds."""
    speeches = [speech | {"recital": []} for speech in state["speeches"]]
    return {name: value for name, value in state.items() if name != "setup"} | {"speeches": speeches}
