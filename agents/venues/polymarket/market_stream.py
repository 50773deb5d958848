"""Live books: a socket for every market that can have one, and REST as the check and the fallback."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import cycle, islice
from typing import Any

import uvloop

from agents.markets.book import Book
from agents.markets.market import Market
from agents.markets.replica import Replica
from agents.venues.feed import FeedError
from agents.venues.polymarket.books import MOST_TOKENS, read_replicas
from agents.venues.polymarket.latest import LatestBooks
from agents.venues.polymarket.packing import pack
from agents.venues.polymarket.public_api import PublicApi
from agents.venues.polymarket.rotation import Rotation
from agents.venues.polymarket.shard import Shared
from agents.venues.polymarket.sockets import Sockets
from agents.venues.polymarket.timing import Timing

logger = logging.getLogger(__name__)

AUDITED_AT_ONCE = 200
# In seconds. If `changes` has not run for this long, frames may be waiting unread.
INATTENTION = 0.25
NO_ANSWER = "Polymarket's order book service is not answering."


class MarketStream:
    """The sockets are read inside `changes`, so no book changes under the thread that calls it.

    A thread of the stream's own reads by REST, and passes what it gets to that one.
    """

    def __init__(self, clob: PublicApi, address: str, most_streamed: int | None, timing: Timing) -> None:
        self._clob, self._most_streamed, self._timing = clob, most_streamed, timing
        self._loop = uvloop.new_event_loop()
        self._latest = LatestBooks(self._loop.stop)
        self._shared = Shared(self._latest, timing)
        self._sockets = Sockets(address, self._shared)
        self._connecting = self._loop.create_task(self._sockets.keep_open())
        self._unread_since = 0.0
        # YES tokens by market id, likeliest first. Replaced and never changed, as all threads read it.
        self._tokens: Mapping[str, str] = {}
        # When the reads that have not yet succeeded began, and the last thing that went wrong.
        self._trying_since: float | None = None
        self._failure = NO_ANSWER
        self._closed = threading.Event()
        threading.Thread(target=self._poll, name="book-polling", daemon=True).start()

    def follow(self, groups: Sequence[Sequence[Market]]) -> None:
        tokens = {market.id: market.tokens[0] for group in groups for market in group}
        gone = [market for market in self._tokens if market not in tokens]
        shards, self._tokens = self._sockets.open, tokens
        held = [shard.markets for shard in shards]
        packed = pack(self._within_limit(groups), held, is_short=self._sockets.is_short)
        self._soon(self._sockets.assign, shards, packed)
        self._soon(self._latest.forget, gone)

    def changes(self, timeout: float) -> list[Book]:
        """A book that has gone, or that nothing vouches for any more, is reported as an empty book."""
        self._run(0 if self._latest.changed else timeout)
        if self._is_down():
            raise FeedError(self._failure)
        return self._latest.take()

    def skim(self, closely: Container[str]) -> None:
        self._latest.closely = closely

    def in_depth(self, book: Book) -> Book:
        return self._latest.book(book.market)

    def healthy(self, market_id: str) -> bool:
        shard, replica = self._shared.sources.get(market_id), self._latest.replicas.get(market_id)
        return shard is not None and replica is not None and shard.vouches_for(replica)

    def current(self, market_ids: Sequence[str]) -> dict[str, Book] | None:
        with self._latest.lock:
            is_read = time.monotonic() - self._unread_since < INATTENTION
            now = datetime.now(UTC)
            books = {market: replace(self._latest.book(market), at=now) for market in market_ids}
            return books if is_read and all(map(self.healthy, market_ids)) else None

    def announced(self) -> list[str]:
        return [self._shared.announced.pop() for _ in range(len(self._shared.announced))]

    def streamed(self) -> int:
        return len(self._shared.sources)

    def is_rationed(self) -> bool:
        return self._sockets.is_short or 0 < (self._most_streamed or 0) < len(self._tokens)

    def close(self) -> None:
        self._closed.set()
        self._soon(self._connecting.cancel)
        self._soon(self._sockets.close)
        while asyncio.all_tasks(self._loop):
            self._run(0.01)
        self._loop.close()

    def _run(self, seconds: float) -> None:
        """Read the sockets until a book changes, or for this long."""
        timer = self._loop.call_later(seconds, self._loop.stop)
        self._unread_since = math.inf
        self._loop.run_forever()
        self._unread_since = time.monotonic()
        timer.cancel()

    def _within_limit(self, groups: Sequence[Sequence[Market]]) -> Iterator[Sequence[Market]]:
        room = len(self._tokens) if self._most_streamed is None else self._most_streamed
        for group in groups:
            if len(group) <= room:
                room -= len(group)
                yield group

    def _soon(self, function: Callable[..., object], *arguments: Any) -> None:
        """Have the thread that reads the sockets make a call, unless the stream has been closed."""
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(function, *arguments)

    def _poll(self) -> None:
        """Read the books that have no socket and, now and then, some of those that have one."""
        timing = self._timing
        turns = cycle(
            [
                Rotation(self._without_socket, MOST_TOKENS, timing.lap_without_socket),
                Rotation(lambda: self._tokens.items(), AUDITED_AT_ONCE, timing.lap, apart=timing.audit),
            ]
        )
        while not self._closed.wait(timing.pause):
            if batch := next(filter(None, (rotation.batch() for rotation in islice(turns, 2))), None):
                self._read(batch)

    def _without_socket(self) -> Iterator[tuple[str, str]]:
        tokens, sources = self._tokens, self._shared.sources
        if len(sources) != len(tokens):
            yield from ((market, token) for market, token in tokens.items() if market not in sources)

    def _read(self, batch: list[tuple[str, str]]) -> None:
        began = time.time()
        self._trying_since = self._trying_since or time.monotonic()
        try:
            replicas = read_replicas(self._clob, [token for _, token in batch])
        except Exception as error:
            if not isinstance(error, FeedError):
                logger.exception("Reading books failed")
            self._failure = str(error)
            self._soon(self._withdraw_polled, [market for market, _ in batch])
        else:
            if self._is_down():
                self._soon(self._withdraw_polled, list(self._tokens))
            self._soon(self._take, batch, replicas, began)
            self._trying_since, self._failure = None, NO_ANSWER

    def _take(self, batch: list[tuple[str, str]], replicas: Mapping[str, Replica], began: float) -> None:
        """Keep what was read, unless a socket has sent something newer or just the same."""
        for market, token in batch:
            read, known = replicas.get(token), self._latest.replicas.get(market)
            if market not in self._tokens or (known and known.at > began):
                continue
            if shard := self._shared.sources.get(market):
                if known and read and read.same_levels(known):
                    continue
                shard.start_again([token], have_books=read is not None)
            if read:
                self._latest.put(market, read)
            else:
                self._latest.withdraw([market])

    def _withdraw_polled(self, markets: list[str]) -> None:
        self._latest.withdraw([market for market in markets if market not in self._shared.sources])

    def _is_down(self) -> bool:
        since = self._trying_since
        return since is not None and time.monotonic() - since > self._timing.outage
