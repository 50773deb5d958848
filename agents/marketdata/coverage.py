"""What the watcher tells pages about how much of a feed it sees."""

from typing import Any

from django.db import transaction

from agents.models import StoredFeed
from agents.platform import events


@transaction.atomic
def report(feed: StoredFeed, facts: dict[str, Any], **columns: Any) -> None:
    """Merge these facts into the feed's coverage. Each pass reports from its own thread."""
    row = StoredFeed.objects.filter(pk=feed.pk)
    known = row.select_for_update().values_list("coverage", flat=True).get()
    row.update(coverage=known | facts, **columns)
    events.announce(None, "feed.read")
