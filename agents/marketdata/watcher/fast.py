"""The fast pass: books, screen, opportunities."""

import logging
from collections.abc import Iterable
from datetime import timedelta

from agents.arbitrage.solver import ImpossibleRelations
from agents.marketdata import coverage, handover, opportunities, trust
from agents.marketdata.opportunities import Sighting
from agents.marketdata.watcher.index import GroupIndex
from agents.marketdata.watcher.misses import Misses
from agents.markets.book import Book
from agents.models import StoredFeed
from agents.platform import clock, events, venues
from agents.relations.groups import Group
from agents.relations.relation import Basis
from agents.venues.feed import FeedError

logger = logging.getLogger(__name__)

REPORT_EVERY = timedelta(seconds=5)
# How often the stream is told anew which markets are likeliest.
RANK_EVERY = timedelta(minutes=1)


class FastPass:
    def __init__(self, stored: StoredFeed, *, reports: bool = True) -> None:
        # A replay has no pages to tell of its coverage and its nearest misses.
        self._reports = reports
        self.stored = stored
        self.index: GroupIndex | None = None
        self.books: dict[str, Book] = {}
        # The open opportunities as last stored. Those of an earlier run are None until they are seen again.
        keys = stored.opportunities.current().values_list("group_key", flat=True)
        self._open: dict[str, Sighting | None] = dict.fromkeys(keys)
        self._stale: dict[str, Group] = {}
        self._misses = Misses()
        self._report_at = self._rank_at = clock.now()
        self.stream = venues.feed_of(stored).stream()

    def adopt(self, index: GroupIndex) -> None:
        """Follow a new index's markets, and have its new or changed groups evaluated."""
        old = self.index
        stale = {
            key: group
            for key, group in index.groups.items()
            if old is None or key in self._open or key in self._stale or not index.same_as(old, key)
        }
        stale |= index.groups_around(key for key, book in self.books.items() if book.crossed)
        # First, so that a database error leaves the old index whole.
        self._record(dict.fromkeys(self._open.keys() - stale.keys()))
        self.index, self._stale = index, stale
        self.books = {key: book for key, book in self.books.items() if key in index.markets}
        self._misses.keep_only(index)
        self._rank(index)

    def step(self, timeout: float) -> None:
        """Wait up to `timeout` seconds for books to change, and evaluate their groups."""
        if (index := self.index) is None:
            return
        try:
            changed = self.stream.changes(0 if self._stale else timeout)
        except FeedError:
            self._lapse_all()
            raise
        self._take(index, changed)
        sightings = {
            key: self._offer(key, self._evaluate(index, key, each)) for key, each in self._stale.items()
        }
        self._record(sightings)
        self._stale = {}
        if not self._reports:
            return
        for key, sighting in sightings.items():
            self._misses.note(key, None if sighting else index.gap(key, self.books))
        if clock.now() >= self._report_at:
            self._report(index)
        if clock.now() >= self._rank_at:
            self._rank(index)

    def _take(self, index: GroupIndex, changed: list[Book]) -> None:
        for book in changed:
            if book.market in index.markets and (book.bids or book.asks):
                self.books[book.market] = book
            else:
                self.books.pop(book.market, None)
        self._stale |= index.groups_around(book.market for book in changed)

    def _offer(self, key: str, sighting: Sighting | None) -> Sighting | None:
        """Tell the executor of a change at once, before anything is stored."""
        if sighting == self._open.get(key):
            return sighting
        return handover.offer(self.stored, key, sighting, self.books, self.stream)

    def _evaluate(self, index: GroupIndex, key: str, group: Group) -> Sighting | None:
        try:
            return index.evaluate(key, group, self.books)
        except ImpossibleRelations as error:
            keys = [relation.key for relation in error.relations if relation.basis is not Basis.VENUE]
            trust.suspend(
                self.stored, self.stored.relations.filter(key__in=keys), str(error), events.Level.ALARM
            )
        except Exception:
            # One group that the solver cannot handle must not blind the desk to all the others.
            logger.exception("Evaluating the group of market %s failed", group.markets[0])
        return None

    def _record(self, sightings: dict[str, Sighting | None]) -> None:
        self._lapse(
            key for key, now in sightings.items() if key in self._open and not (now or self._open[key])
        )
        news = {key: sighting for key, sighting in sightings.items() if sighting != self._open.get(key)}
        opportunities.record(self.stored, news)
        for key, sighting in news.items():
            if sighting:
                self._open[key] = sighting
            else:
                del self._open[key]

    def _lapse_all(self) -> None:
        """Close every opportunity while the feed is down. Each is evaluated again when it is back."""
        self._stale |= {key: sighting.group for key, sighting in self._open.items() if sighting}
        self._lapse(self._open)

    def _lapse(self, keys: Iterable[str]) -> None:
        if lapsed := list(keys):
            opportunities.lapse(self.stored, lapsed)
            for key in lapsed:
                handover.send(handover.Closed(self.stored.pk, key))
                del self._open[key]

    def _rank(self, index: GroupIndex) -> None:
        self.stream.follow(index.likeliest_first(self._open, self._misses.near()))
        self._rank_at = clock.now() + RANK_EVERY

    def _report(self, index: GroupIndex) -> None:
        now = clock.now()
        self.stored.opportunities.current().update(last_seen_at=now)
        facts = {
            "markets": len(index.markets),
            "books": len(self.books),
            "streamed": self.stream.streamed(),
            "relations": index.relation_count,
            "groups": len(index.groups),
            "nearest": self._misses.nearest(index),
        }
        coverage.report(self.stored, facts, **({"books_read_at": now} if self.books else {}))
        self._report_at = now + REPORT_EVERY
