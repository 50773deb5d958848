"""Holds the sitting that a Review row asks for. After a crash, it goes on from its checkpoint."""

from contextlib import suppress

import msgspec
from django.conf import settings

from agents.desk import leases
from agents.desk.reviewing import sittings
from agents.graphs.checkpoints import saver
from agents.models import Review
from agents.panel.graph import Panel
from agents.panel.settings import Settings


def run(review_id: int) -> None:
    lease = sittings.claim(review_id)
    if lease is None:
        return
    try:
        with lease.kept_alive(), suppress(leases.LeaseLost):
            _hear(Review.objects.get(pk=review_id), lease)
    finally:
        lease.release()


def _hear(review: Review, lease: leases.Lease) -> None:
    thread = f"review:{review.pk}:{review.key}:{review.created_at.timestamp()}"
    if review.attempts > sittings.MOST_ATTEMPTS:
        sittings.give_up(review, lease)
    else:
        _sit(review, thread, lease)
    sittings.release_trades(review)
    saver().delete_thread(thread)


def _sit(review: Review, thread: str, lease: leases.Lease) -> None:
    chosen = msgspec.convert(review.settings, Settings, str_keys=True)
    for state in Panel(chosen, settings.MODEL_ENDPOINT, saver()).steps(review.setup, thread):
        # Without a model it is over before a page could show a step.
        if review.uses_model and not state["fallback"]:
            sittings.publish(review, state, lease)
    sittings.finish(review, state, lease)
