"""What the watcher tells pages about how much of a feed it sees."""

from collections.abc import Collection
from typing import Any

from django.db import transaction

from agents.models import StoredFeed
from agents.platform import events

COUNTS = ("watched", "books", "streamed")
NEAREST = 10


@transaction.atomic
def report(feed: StoredFeed, facts: dict[str, Any], **columns: Any) -> None:
    """Merge these facts into the feed's coverage. Each pass reports from its own process."""
    _store(feed, _locked(feed) | facts, columns)


@transaction.atomic
def report_share(
    feed: StoredFeed, watcher: str, alive: Collection[str], facts: dict[str, Any], **columns: Any
) -> None:
    """Store what one watcher sees, and the totals over all that are `alive`."""
    known = _locked(feed)
    shares = {name: each for name, each in known.get("shares", {}).items() if name in alive} | {
        watcher: facts
    }
    totals = {count: sum(each[count] for each in shares.values()) for count in COUNTS}
    misses = [miss for each in shares.values() for miss in each["nearest"]]
    nearest = sorted(misses, key=lambda miss: -miss["gap"])[:NEAREST]
    _store(feed, known | totals | {"nearest": nearest, "shares": shares}, columns)


def _locked(feed: StoredFeed) -> dict[str, Any]:
    row = StoredFeed.objects.filter(pk=feed.pk).select_for_update()
    return dict(row.values_list("coverage", flat=True).get())


def _store(feed: StoredFeed, facts: dict[str, Any], columns: dict[str, Any]) -> None:
    StoredFeed.objects.filter(pk=feed.pk).update(coverage=facts, **columns)
    events.announce(None, "feed.read")
