"""The fast pass: books, screen, solver, executor."""

import logging
import time
from collections import deque
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from agents.arbitrage.solver import ImpossibleRelations, best_basket
from agents.marketdata import catalogue, coverage, handover
from agents.marketdata.opportunities import Sighting
from agents.marketdata.watcher.backlog import Backlog
from agents.marketdata.watcher.index import GroupIndex, WatchedGroup
from agents.marketdata.watcher.misses import Misses
from agents.marketdata.watcher.shares import WHOLE, Share
from agents.marketdata.watcher.writer import Writer
from agents.markets.book import Book
from agents.models import StoredFeed
from agents.platform import clock, venues
from agents.venues.feed import FeedError

logger = logging.getLogger(__name__)

REPORT_EVERY = timedelta(seconds=5)
# How often the stream is told anew which markets are likeliest, if it cannot push them all.
RANK_EVERY = timedelta(minutes=1)
# In seconds: how long work that can wait may keep the books waiting.
SLICE = 0.001


class _Adoption(NamedTuple):
    """A new index, and how it differs from the one before."""

    new_index: GroupIndex
    share: Share
    changed_groups: list[str]
    gone_groups: list[str]
    gone_markets: list[str]


class FastPass:
    """Judges a feed's groups as their books change.

    On a desk `adopt`, `scan` and `store` each have a thread, so that `scan` never waits for the database or
    walks the whole index. `step` does it all in one.
    """

    def __init__(self, stored: StoredFeed, *, reports: bool = True) -> None:
        self.stored = stored
        # A replay has no pages to tell of its coverage and its nearest misses.
        self._reports = reports
        self.writer = Writer(stored)
        self.stream = venues.feed_of(stored).stream()
        # The newest index, and the one that is being scanned.
        self._adopted, self._index = GroupIndex((), {}), GroupIndex((), {})
        self._adoptions: deque[_Adoption] = deque()
        self._share: Share | None = None
        # They may hold only best prices.
        self._books: dict[str, Book] = {}
        self._open: dict[str, Sighting] = {}
        # The markets of groups that the screen lets through. Their depth matters, too.
        self._suspects: set[str] = set()
        self.stream.skim(self._suspects)
        self._backlog = Backlog()
        self._misses = Misses()
        self._is_reading = False
        self._report_at = self._rank_at = clock.now()

    def step(self, timeout: float) -> None:
        """Wait up to `timeout` seconds for books to change, judge all that is due, and store the result."""
        try:
            self.scan(timeout, leave_none=True)
        finally:
            self.writer.take()
            self.store()
        self.rank_if_due()

    def adopt(self, index: GroupIndex, share: Share = WHOLE) -> None:
        """Follow a new index's markets, and have its new or changed groups judged."""
        old = self._adopted
        changed = [key for key, each in index.groups.items() if each is not old.groups.get(key)]
        for key in changed:
            index.groups[key].prepare()
        gone_groups = [key for key in old.groups if key not in index.groups]
        gone_markets = [market for market in old.by_market if market not in index.by_market]
        self._adopted = index
        self._rank()
        self._adoptions.append(_Adoption(index, share, changed, gone_groups, gone_markets))

    def rank_if_due(self) -> None:
        if self._reports and clock.now() >= self._rank_at and self.stream.is_rationed():
            self._rank()

    def scan(self, timeout: float, *, leave_none: bool = False) -> None:
        """Judge the groups whose best prices have moved, and then a slice of the backlog, or all of it."""
        while self._adoptions:
            self._switch(self._adoptions.popleft())
        try:
            changed = self.stream.changes(0 if self._backlog.due else timeout)
        except FeedError:
            self._lapse_all()
            raise
        now, moved = clock.now(), self._take(changed)
        for watched in moved:
            self._judge(watched, now)
        self._note_misses(moved)
        deadline = time.monotonic() + SLICE
        if leave_none:
            self._backlog.wake_all()
        else:
            self._backlog.wake_one()
        while self._backlog.due and (leave_none or time.monotonic() < deadline):
            key, since = self._backlog.due.popitem()
            self._judge(watched := self._index.groups[key], since)
            self._note_misses([watched])
        self._is_reading = True

    def store(self) -> None:
        """Write what the writer has taken and, now and then, how much is being watched."""
        self.writer.write()
        if self._reports and self._share and self._is_reading and clock.now() >= self._report_at:
            self._report(self._share)

    def _switch(self, adoption: _Adoption) -> None:
        self._index, self._share, self._is_reading = adoption.new_index, adoption.share, False
        for market in adoption.gone_markets:
            self._books.pop(market, None)
            self._suspects.discard(market)
        for key in adoption.gone_groups:
            self._backlog.judged(key, None)
            self._misses.note(key, None)
            if adoption.share.owns(key):
                self._offer(key, None, {})
            elif self._open.pop(key, None):
                self.writer.leave(key)
        self._backlog.add(reversed(adoption.changed_groups))

    def _take(self, changed: list[Book]) -> list[WatchedGroup]:
        """Keep these books, and return the groups in which a best price may have moved."""
        moved = {}
        for book in changed:
            is_deeper_only = book.market in self._suspects and book.same_offers(self._books.get(book.market))
            if book.bids or book.asks:
                self._books[book.market] = book
            else:
                self._books.pop(book.market, None)
            if (watched := self._index.by_market.get(book.market)) is None:
                continue
            if is_deeper_only or self._backlog.is_resting(watched.key):
                self._backlog.add_once_rested(watched.key)
            else:
                moved[watched.key] = watched
        # The executor has yet to hear of any window in the first.
        return sorted(moved.values(), key=lambda watched: watched.key in self._open)

    def _judge(self, watched: WatchedGroup, seen_at: datetime) -> None:
        sighting, books, began = None, {}, time.thread_time()
        try:
            if group := watched.suspect(self._books):
                self._suspects.update(watched.markets)
                shown = (self._books[market] for market in group.markets if market in self._books)
                books = {book.market: self.stream.in_depth(book) for book in shown}
                if basket := best_basket(group, watched.markets, books):
                    sighting = Sighting(group, basket, watched.title(basket.markets), seen_at)
            elif self._suspects:
                self._suspects.difference_update(watched.markets)
        except ImpossibleRelations as error:
            self.writer.impossible[watched.key] = error
        except Exception:
            # One group that the solver cannot handle must not blind the desk to all the others.
            logger.exception("Evaluating the group of market %s failed", watched.group.markets[0])
        self._offer(watched.key, sighting, books)
        self._backlog.judged(watched.key, time.thread_time() - began if books else None)

    def _offer(self, key: str, sighting: Sighting | None, books: dict[str, Book]) -> None:
        """Tell the executor of a change at once, before anything is stored."""
        if sighting != self._open.get(key):
            if sighting := handover.offer(self.stored, key, sighting, books, self.stream):
                self._open[key] = sighting
            else:
                del self._open[key]
            self.writer.note(key, sighting)

    def _note_misses(self, judged: Iterable[WatchedGroup]) -> None:
        for watched in judged if self._reports else ():
            self._misses.note(watched.key, None if watched.key in self._open else watched.gap(self._books))

    def _lapse_all(self) -> None:
        """Close every opportunity while the feed is down. Each is judged again when it is back."""
        self._is_reading = False
        self._backlog.add(self._open)
        while self._open:
            key, _ = self._open.popitem()
            handover.send(handover.Closed(self.stored.pk, key))
            self.writer.lapse(key)

    def _rank(self) -> None:
        self.stream.follow(self._adopted.likeliest_first(self._open.copy(), self._misses.near()))
        self._rank_at = clock.now() + RANK_EVERY

    def _report(self, share: Share) -> None:
        now, index = clock.now(), self._index
        self.writer.confirm(share)
        catalogue.announce(self.stored, self.stream.announced())
        facts = {
            "watched": len(index.by_market),
            "books": len(self._books),
            "streamed": self.stream.streamed(),
            "nearest": self._misses.nearest(index),
        }
        columns = {"books_read_at": now} if self._books else {}
        coverage.report_share(self.stored, share.name, share.names, facts, **columns)
        self._report_at = now + REPORT_EVERY
