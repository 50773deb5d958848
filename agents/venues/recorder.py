from collections.abc import Callable
from contextlib import closing
from datetime import datetime, timedelta
from threading import Event, Lock, Thread
from typing import Any

from django.conf import settings

from agents.markets.market import Market
from agents.markets.tape import Frame, TapeWriter
from agents.venues.demo import DemoFeed
from agents.venues.feed import Feed, FeedError

# The busiest, unless POLY_MAX_MARKETS says otherwise. A tape of the whole venue would soon fill a disk.
MOST_MARKETS = 30_000
# A frame is written this often even when nothing changes, so that silence differs from a gap.
PULSE = timedelta(seconds=10)
# How long a market that left the catalogue is asked for its result.
STRAGGLING = timedelta(days=14)
# Seconds between readings of the catalogue. The venue caches its listings for five minutes.
CATALOGUE_EVERY = {"demo": 30, "polymarket": 300}
# In seconds: the wait after a failed read, and the step of the demo's simulated clock.
RETRY = 5
DEMO_STEP = 5


class Recorder:
    """Writes what a feed shows onto a tape. Its two passes may run in two threads."""

    def __init__(self, feed: Feed, tape: TapeWriter) -> None:
        self.feed = feed
        self.frames = 0
        # Replaced whole, never changed, so that the other thread can read it.
        self.listed: dict[str, Market] = {}
        self._tape = tape
        self._stream = feed.stream()
        # Markets that left the catalogue without a result, and when they left.
        self._unsettled: dict[str, tuple[Market, datetime]] = {}
        self._followed = self.listed
        self._written_at = feed.now()
        self._down = False
        self._lock = Lock()

    def read_catalogue(self) -> None:
        seen: set[str] = set()
        for page in self.feed.catalogue():
            seen.update(market.id for market in page)
            if changed := [market for market in page if self.listed.get(market.id) != market]:
                self._write(markets=tuple(changed))
                self.listed = self.listed | {market.id: market for market in changed}
            if len(seen) >= (settings.POLY_MAX_MARKETS or MOST_MARKETS):
                break
        if gone := [market for key, market in self.listed.items() if key not in seen]:
            self._write(delisted=tuple(market.id for market in gone))
            self.listed = {key: market for key, market in self.listed.items() if key in seen}
            self._unsettled |= {market.id: (market, self.feed.now()) for market in gone}
        self._read_results()

    def read_books(self, timeout: float) -> None:
        if self._followed is not self.listed:
            self._followed = self.listed
            tradable = (market for market in self._followed.values() if market.tradable)
            self._stream.follow([[market] for market in sorted(tradable, key=lambda market: -market.volume)])
        was_down = self._down
        try:
            books, self._down = self._stream.changes(timeout), False
        except FeedError:
            self._down = True
            if not was_down:
                self._write()
            raise
        if books or was_down or self.feed.now() - self._written_at >= PULSE:
            self._write(books=tuple(books))

    def close(self) -> None:
        self._stream.close()

    def _read_results(self) -> None:
        """Ask by id for the results of markets that left the catalogue, as settled ones do."""
        oldest = self.feed.now() - STRAGGLING
        waiting = {
            key: (market, left_at)
            for key, (market, left_at) in self._unsettled.items()
            if market.payouts is None and left_at > oldest and key not in self.listed
        }
        fresh = self.feed.refresh([market for market, _ in waiting.values()]) if waiting else []
        if changed := [market for market in fresh if not market.same_terms(waiting[market.id][0])]:
            self._write(markets=tuple(changed), delisted=tuple(market.id for market in changed))
        self._unsettled = waiting | {market.id: (market, waiting[market.id][1]) for market in changed}

    def _write(self, **parts: Any) -> None:
        with self._lock:
            self._written_at = max(self._written_at, self.feed.now())
            self._tape.write(Frame(self._written_at, down=self._down, **parts))
            self.frames += 1


def record(
    recorder: Recorder,
    catalogue_every: int,
    length: timedelta | None,
    stop: Event,
    warn: Callable[[str], None],
) -> None:
    """Record in real time, for `length` or until `stop` is set. `warn` hears of each failed read."""
    failures: list[Exception] = []

    def repeat(step: Callable[[], None], every: float) -> None:
        while not stop.is_set():
            try:
                step()
                stop.wait(every)
            except FeedError as error:
                warn(str(error))
                stop.wait(RETRY)
            except Exception as error:
                failures.append(error)
                stop.set()

    def read_books() -> None:
        with closing(recorder):
            repeat(lambda: recorder.read_books(0.25), 0.05)

    # A crawl can take minutes, so it runs beside the books and is not waited for at the end.
    Thread(target=repeat, args=[recorder.read_catalogue, catalogue_every], daemon=True).start()
    books = Thread(target=read_books)
    books.start()
    stop.wait(length.total_seconds() if length else None)
    stop.set()
    books.join()
    if failures:
        raise failures[0]


def record_demo(
    tape: TapeWriter,
    seed: int,
    start: datetime,
    length: timedelta,
    *,
    began_at: datetime | None = None,
    report: Callable[[float], None] = lambda share: None,
) -> Recorder:
    """Record a demo from `start` on a simulated clock, without waiting. It may have begun earlier."""
    now, seconds = start, int(length.total_seconds())
    recorder = Recorder(DemoFeed(seed, began_at or start, lambda: now, poll_seconds=0), tape)
    for second in range(0, seconds + 1, DEMO_STEP):
        now = start + timedelta(seconds=second)
        if second % CATALOGUE_EVERY["demo"] == 0:
            recorder.read_catalogue()
        recorder.read_books(0)
        report(second / max(seconds, 1))
    recorder.close()
    return recorder
