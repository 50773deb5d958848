"""Asking for waiting trades and positions to be checked again, after a change to trust, rules or markets.

The request commits with the change. If its message is lost, the sweep finds it.
"""

from agents.models import StoredFeed
from agents.platform import dispatch


def request(feed: StoredFeed | None = None) -> None:
    """Ask for one feed, or for all."""
    feeds = StoredFeed.objects.filter(pk=feed.pk) if feed else StoredFeed.objects.all()
    feeds.update(recheck_due=True)
    dispatch.after_commit("recheck")


def wake_due() -> None:
    if StoredFeed.objects.filter(recheck_due=True).exists():
        dispatch.after_commit("recheck")


def take_due() -> list[StoredFeed]:
    """Claim the feeds that are owed a check. A change that comes during it asks for another."""
    due = StoredFeed.objects.filter(recheck_due=True)
    return [feed for feed in due if due.filter(pk=feed.pk).update(recheck_due=False)]
