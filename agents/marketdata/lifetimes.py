"""How long opportunities last, going by those that the desk has seen end."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from statistics import median_low

from django.db.models.fields.json import KT
from django.utils.translation import gettext as _

from agents.arbitrage.basket import Basket
from agents.messages import durations
from agents.models import StoredFeed

SAMPLE = 300
FEWEST = 5


@dataclass(frozen=True, slots=True)
class Window:
    """How long the ended opportunities of one kind lasted."""

    count: int
    # None while too few have ended.
    median: timedelta | None

    def __str__(self) -> str:
        if self.median is None:
            return _("Too few opportunities like it have ended to say how long they last.")
        values = {"count": self.count, "span": durations.in_words(self.median)}
        return _("Half of the last %(count)d opportunities like it were gone within %(span)s.") % values


class Lifetimes:
    """A feed's latest ended opportunities, by the reader whose relation each one broke."""

    def __init__(self, feed: StoredFeed) -> None:
        ended = feed.opportunities.filter(closed_at__isnull=False).order_by("-closed_at")
        rows = ended.values_list(KT("best__relations__0__reader"), "first_seen_at", "last_seen_at")
        self._by_reader = defaultdict[str, list[timedelta]](list)
        for reader, first, last in rows[:SAMPLE]:
            self._by_reader[reader or ""].append(last - first)

    def like(self, basket: Basket) -> Window:
        spans = self._by_reader[basket.relations[0].reader if basket.relations else ""]
        return Window(len(spans), median_low(spans) if len(spans) >= FEWEST else None)
