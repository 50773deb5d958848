"""Live books: sockets for the likeliest markets, and REST in rotation for all of them."""

import logging
import threading
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import cycle, islice

from agents.markets.book import Book
from agents.markets.market import Market
from agents.venues.feed import FeedError
from agents.venues.polymarket.books import BATCH, Skimmer
from agents.venues.polymarket.latest import LatestBooks
from agents.venues.polymarket.rotation import Rotation
from agents.venues.polymarket.shard import Shard
from agents.venues.polymarket.timing import Timing

logger = logging.getLogger(__name__)

# Snapshots are reported to stop above 500 tokens a socket.
SHARD_SIZE = 200
NO_ANSWER = "Polymarket's order book service is not answering."


class MarketStream:
    def __init__(self, skimmer: Skimmer, address: str, streamed: int, timing: Timing) -> None:
        self._skimmer = skimmer
        self._address = address
        self._streamed = streamed
        self._timing = timing
        self._latest = LatestBooks()
        # The reading thread shares these three, so they are replaced and never changed.
        self._markets: dict[str, Market] = {}
        self._shards: list[Shard] = []
        self._shard_of: dict[str, Shard] = {}
        # The markets that have had their first read, out of those that were last `_counted`.
        self._read_once: set[str] = set()
        self._counted = self._markets
        # When the reads that have not yet succeeded began, and the last thing that went wrong.
        self._trying_since: float | None = None
        self._failure = NO_ANSWER
        self._closed = threading.Event()
        threading.Thread(target=self._rotate, name="book-rotation", daemon=True).start()

    def follow(self, markets: Sequence[Market]) -> None:
        followed = {market.id: market for market in markets}
        self._latest.keep_only(followed)
        self._markets = followed
        self._share_out({market.tokens[0]: market.id for market in markets[: self._streamed]})

    def changes(self, timeout: float) -> list[Book]:
        """The books that changed since the last call.

        A book that has gone, or that nothing vouches for any more, is reported as an empty book.
        """
        if self._is_down():
            raise FeedError(self._failure)
        return self._latest.take(timeout)

    def healthy(self, market_id: str) -> bool:
        market = self._markets.get(market_id)
        return market is not None and self._is_streamed(market)

    def streamed(self) -> int:
        return len(self._shard_of) - len(self._without_socket())

    def close(self) -> None:
        self._closed.set()
        self._share_out({})

    def _share_out(self, wanted: dict[str, str]) -> None:
        """Assign the followed markets to sockets.

        A market stays on its socket, so that a new order of likelihood costs few snapshots.
        """
        unplaced = (item for item in wanted.items() if not self._is_placed(*item))
        shards = []
        for shard in self._shards:
            kept = {token: key for token, key in shard.markets.items() if wanted.get(token) == key}
            shards.append((shard, kept | dict(islice(unplaced, SHARD_SIZE - len(kept)))))
        while markets := dict(islice(unplaced, SHARD_SIZE)):
            shards.append((Shard(self._address, self._latest, self._timing), markets))
        for shard, markets in shards:
            shard.markets = markets
            if not markets:
                shard.closed.set()
            elif shard not in self._shards:
                shard.start()
        self._shards = [shard for shard, markets in shards if markets]
        self._shard_of = {key: shard for shard, markets in shards for key in markets.values()}

    def _is_placed(self, token: str, key: str) -> bool:
        return key in self._shard_of and token in self._shard_of[key].markets

    def _without_socket(self) -> list[Market]:
        markets = self._markets
        return [each for key in self._shard_of if (each := markets.get(key)) and not self._is_streamed(each)]

    def _is_streamed(self, market: Market) -> bool:
        shard = self._shard_of.get(market.id)
        return shard is not None and shard.covers(market.tokens[0])

    def _unread(self) -> list[Market]:
        markets = self._markets
        if markets is not self._counted:
            self._read_once.intersection_update(markets)
            self._skimmer.keep_only(markets)
            self._counted = markets
        if len(self._read_once) == len(markets):
            return []
        return list(islice((each for key, each in markets.items() if key not in self._read_once), BATCH))

    def _rotate(self) -> None:
        """Poll books from three queues in turn, so that none can starve another."""
        queues = [
            self._unread,
            Rotation(self._without_socket, self._timing.lap_without_socket).batch,
            Rotation(lambda: self._markets.values(), self._timing.lap).batch,
        ]
        turns = cycle(queues)
        while not self._closed.wait(self._timing.pause):
            batches = (queue() for queue in islice(turns, len(queues)))
            if batch := next(filter(None, batches), None):
                self._read(batch)

    def _read(self, markets: list[Market]) -> None:
        began = datetime.now(UTC)
        self._trying_since = self._trying_since or time.monotonic()
        try:
            books = self._skimmer.read(markets)
        except Exception as error:
            if not isinstance(error, FeedError):
                logger.exception("Reading books failed")
            self._failure, books = str(error), {}
            unvouched = [market.id for market in markets if not self._is_streamed(market)]
        else:
            if self._is_down():
                self._latest.withdraw_all(began)
                self._read_once.clear()
            self._latest.put(books.values())
            self._trying_since, self._failure = None, NO_ANSWER
            unvouched = [market.id for market in markets if market.id not in books]
        self._latest.withdraw(unvouched, began)
        self._read_once.update(market.id for market in markets if market.id in self._counted)
        for market in markets:
            if (book := books.get(market.id)) and (shard := self._shard_of.get(market.id)):
                shard.audits.append((market.tokens[0], book))

    def _is_down(self) -> bool:
        since = self._trying_since
        return since is not None and time.monotonic() - since > self._timing.outage
