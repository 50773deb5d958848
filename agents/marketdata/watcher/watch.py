"""Runs the fast pass over this watcher's share of every feed that has an agent."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from threading import Event, Thread

from django.db import DatabaseError, connection

from agents.marketdata import handover
from agents.marketdata.watcher import passes
from agents.marketdata.watcher.fast import FastPass
from agents.marketdata.watcher.shares import Seat, Share
from agents.marketdata.watcher.stored_groups import GroupReader
from agents.markets.book import Book
from agents.models import StoredFeed
from agents.platform import failures, heartbeats

logger = logging.getLogger(__name__)

# In seconds.
TICK = 0.25
# The executor hears of an opportunity this long before it is stored, so that its commit does not wait.
HEAD_START = 0.05


class BookWatch(passes.RunningPass):
    def __init__(self, stored: StoredFeed, share: Share) -> None:
        self.share = share
        self.fast: FastPass | None = None
        self._groups = GroupReader(stored)
        super().__init__(stored, failures.Kind.SCAN, self._scan, self._regroup, self._store)

    def finish(self, step: Callable[[], None]) -> None:
        if self.fast and step == self._scan:
            self.fast.stream.close()

    def _scan(self) -> None:
        self.fast = self.fast or FastPass(self.stored)
        self.fast.scan(TICK)

    def _regroup(self) -> None:
        if fast := self.fast:
            if index := self._groups.news(share := self.share):
                fast.adopt(index, share)
            fast.rank_if_due()
        self.stopped.wait(TICK)

    def _store(self) -> None:
        if not self.fast:
            self.stopped.wait(TICK)
            return
        self.fast.writer.has_news.wait(TICK)
        self.fast.writer.take()
        self.stopped.wait(HEAD_START)
        self.fast.store()


def watch_books(stop: Event) -> None:
    watches: dict[StoredFeed, BookWatch] = {}
    seat = Seat()
    Thread(target=handover.serve_books, args=[partial(_current, watches), stop], daemon=True).start()
    while not stop.is_set():
        try:
            _follow(watches, seat.share())
        except DatabaseError as error:
            logger.warning("The watcher cannot reach the database: %s", error)
            connection.close()
        stop.wait(1)
    passes.stop_all(watches)
    with suppress(DatabaseError):
        seat.leave()


def _follow(watches: dict[StoredFeed, BookWatch], share: Share | None) -> None:
    if share is None:
        passes.stop_all(watches)
        watches.clear()
        return
    for watch in watches.values():
        watch.share = share
    passes.follow(watches, StoredFeed.objects.in_use(), partial(BookWatch, share=share))
    heartbeats.beat("watcher")


def _current(
    watches: dict[StoredFeed, BookWatch], feed_id: int, market_ids: Sequence[str]
) -> Mapping[str, Book] | None:
    watch = watches.get(StoredFeed(pk=feed_id))
    return watch.fast.stream.current(market_ids) if watch and watch.fast else None
