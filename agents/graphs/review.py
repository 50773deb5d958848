"""Runs the panel for a Review row. After a crash, it goes on from its checkpoint."""

from contextlib import suppress

import msgspec
from django.conf import settings

from agents.models import Review
from agents.panel.graph import Panel
from agents.panel.settings import Settings
from agents.platform import leases
from agents.platform.checkpoints import saver
from agents.research import review_runs


def run(review_id: int) -> None:
    lease = review_runs.claim(review_id)
    if lease is None:
        return
    try:
        with lease.kept_alive(), suppress(leases.LeaseLost):
            _review(Review.objects.get(pk=review_id), lease)
    finally:
        lease.release()


def _review(review: Review, lease: leases.Lease) -> None:
    thread = f"review:{review.pk}:{review.key}:{review.created_at.timestamp()}"
    if review.attempts > review_runs.MOST_ATTEMPTS:
        review_runs.give_up(review, lease)
    else:
        _run_panel(review, thread, lease)
    review_runs.release_trades(review)
    saver().delete_thread(thread)


def _run_panel(review: Review, thread: str, lease: leases.Lease) -> None:
    chosen = msgspec.convert(review.settings, Settings, str_keys=True)
    for state in Panel(chosen, settings.MODEL_ENDPOINT, saver()).steps(review.setup, thread):
        # Without a model it is over before a page could show a step.
        if review.uses_model and not state["fallback"]:
            review_runs.publish(review, state, lease)
    review_runs.finish(review, state, lease)
