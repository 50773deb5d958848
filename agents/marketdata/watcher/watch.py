"""Runs both passes for every feed that has an agent, each in a thread of its own."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from threading import Event, Thread

from django.db import DatabaseError, connection

from agents import messages
from agents.errors import DutchbookError
from agents.marketdata.watcher.fast import FastPass
from agents.marketdata.watcher.index import GroupIndex
from agents.marketdata.watcher.slow import SlowPass
from agents.messages.markets import Catalogue
from agents.models import StoredFeed
from agents.platform import events, failures, heartbeats, periodic
from agents.platform.leases import Lease, LeaseLost

logger = logging.getLogger(__name__)

# In seconds.
TICK = 0.25
RETRY = 1
RETRY_AFTER_BUG = 5
GRACE = 2
# How long a second watcher stands by after the first has died.
LEASE = timedelta(seconds=10)


class Watch:
    """The two passes over one feed. A long crawl never holds up the books."""

    def __init__(self, stored: StoredFeed) -> None:
        self.stored = stored
        self.stopped = Event()
        self._newest: GroupIndex | None = None
        self._problems: dict[failures.Kind, str] = {}
        self._noted: dict[failures.Kind, str] = {}
        self._reported: str | None = None
        self._slow: SlowPass | None = None
        self._fast: FastPass | None = None
        steps = {failures.Kind.CATALOGUE: self._slow_step, failures.Kind.SCAN: self._fast_step}
        self.threads = [
            Thread(target=self._repeat, args=[kind, step], name=f"{stored} {kind}", daemon=True)
            for kind, step in steps.items()
        ]
        for thread in self.threads:
            thread.start()

    def _slow_step(self) -> None:
        self._slow = self._slow or SlowPass(self.stored)
        for index in self._slow.indexes():
            self._newest = index
            if self.stopped.is_set():
                return
        self.stopped.wait(2 * TICK)

    def _fast_step(self) -> None:
        fast = self._fast = self._fast or FastPass(self.stored)
        if (index := self._newest) and index is not fast.index:
            fast.adopt(index)
        if fast.index:
            fast.step(TICK)
        else:
            self.stopped.wait(TICK)

    def _repeat(self, kind: failures.Kind, step: Callable[[], None]) -> None:
        while not self.stopped.is_set():
            problem, pause = "", RETRY
            try:
                step()
            except DutchbookError as error:
                problem = str(error)
            except Exception as error:
                logger.exception("Watching %s failed", self.stored)
                problem = failures.describe(error)
                pause = RETRY_AFTER_BUG
                connection.close()
            self._problems[kind] = problem
            if problem:
                self.stopped.wait(pause)
        if step == self._fast_step and self._fast:
            self._fast.stream.close()
        connection.close()

    def report(self) -> None:
        """Store what is wrong with the feed, and log it when that changes."""
        problems = dict(self._problems)
        for kind, cause in problems.items() - self._noted.items():
            failures.note(kind, self.stored.pk, cause)
        self._noted = problems
        problem = messages.join(*dict.fromkeys(problems.values()))
        if problem != self._reported:
            StoredFeed.objects.filter(pk=self.stored.pk).update(problem=problem)
            if problem or self._reported:
                level = events.Level.WARNING if problem else events.Level.INFO
                code = Catalogue.FEED_PROBLEM if problem else Catalogue.FEED_RECOVERED
                events.record(None, "feed.problem", code(feed=self.stored, problem=problem), level=level)
            self._reported = problem


def watch_feeds(stop: Event) -> None:
    """Watch every feed in use. Other watchers stand by, or they would close each other's opportunities."""
    watches: dict[StoredFeed, Watch] = {}
    lease: Lease | None = None
    while not stop.is_set():
        try:
            if lease := lease or periodic.claim("watcher", length=LEASE):
                lease.renew()
                _follow(watches, set(StoredFeed.objects.in_use()))
                heartbeats.beat("watcher")
        except LeaseLost:
            lease = None
            _follow(watches, set())
        except DatabaseError as error:
            logger.warning("The watcher cannot reach the database: %s", error)
            connection.close()
        stop.wait(1)
    threads = [thread for watch in watches.values() for thread in watch.threads]
    _follow(watches, set())
    # A crawl may be deep in a long step. Nothing is lost by leaving it there.
    deadline = time.monotonic() + GRACE
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    if lease:
        with suppress(DatabaseError):
            lease.release()


def _follow(watches: dict[StoredFeed, Watch], wanted: set[StoredFeed]) -> None:
    for stored in wanted - watches.keys():
        watches[stored] = Watch(stored)
    for stored in watches.keys() - wanted:
        watches.pop(stored).stopped.set()
    for watch in watches.values():
        watch.report()
