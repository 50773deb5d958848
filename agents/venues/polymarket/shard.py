"""One socket of the market stream, and the few hundred markets that it follows."""

import json
import logging
import random
import threading
import time
from collections import deque
from collections.abc import Collection, Mapping
from datetime import UTC, datetime

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect
from websockets.sync.connection import Connection

from agents.errors import DutchbookError
from agents.markets.book import Book
from agents.markets.frames import Replicas
from agents.venues.feed import FeedError
from agents.venues.polymarket.latest import DEPTH, LatestBooks
from agents.venues.polymarket.public_api import USER_AGENT
from agents.venues.polymarket.timing import Timing

logger = logging.getLogger(__name__)

LARGEST_FRAME = 2**25
# In seconds: the longest wait before connecting again, and how long a socket must last to count as sound.
LONGEST_BACKOFF = 60


class Shard:
    """Keeps a socket open, from a thread of its own. YES and NO are one book, so it asks only for YES."""

    def __init__(self, address: str, latest: LatestBooks, timing: Timing) -> None:
        # Market ids by YES token. Other threads replace it, and never change it.
        self.markets: Mapping[str, str] = {}
        self.latest = latest
        self.timing = timing
        # Books read by REST, by YES token, waiting to be compared with the socket's.
        self.audits: deque[tuple[str, Book]] = deque(maxlen=1000)
        self.closed = threading.Event()
        self._address = address
        self._session: _Session | None = None

    def start(self) -> None:
        threading.Thread(target=self._run, name="market-socket", daemon=True).start()

    def covers(self, token: str) -> bool:
        """Whether this token's changes are arriving."""
        session = self._session
        replica = session and session.replicas.by_token.get(token)
        return replica is not None and replica.whole

    def _run(self) -> None:
        backoff = self.timing.reconnect
        while not self.closed.is_set():
            began = time.monotonic()
            try:
                self._listen()
            except (OSError, WebSocketException, DutchbookError) as error:
                logger.warning("A market socket failed. Its books are polled until it is back: %s", error)
            except Exception:
                logger.exception("A market socket failed")
            if time.monotonic() - began > LONGEST_BACKOFF:
                backoff = self.timing.reconnect
            self.closed.wait(backoff * random.uniform(0.5, 1))
            backoff = min(2 * backoff, LONGEST_BACKOFF)

    def _listen(self) -> None:
        with connect(
            self._address,
            user_agent_header=USER_AGENT,
            ping_interval=None,
            close_timeout=1,
            max_size=LARGEST_FRAME,
        ) as socket:
            self._session = session = _Session(self, socket)
            try:
                while not self.closed.is_set():
                    session.step()
            finally:
                self._session = None


class _Session:
    """One connection. The stream has no replay, so each starts from snapshots."""

    def __init__(self, shard: Shard, socket: Connection) -> None:
        self.replicas = Replicas()
        self._shard = shard
        self._timing = shard.timing
        self._socket = socket
        self._markets = shard.markets
        self._books: dict[str, Book] = {}
        # Tokens that are known to have a book, and by when its snapshot must come.
        self._owed: dict[str, float] = {}
        self._heard = self._pinged = time.monotonic()
        first = {"type": "market", "assets_ids": list(self._markets), "custom_feature_enabled": True}
        socket.send(json.dumps(first))

    def step(self) -> None:
        self._follow()
        try:
            frame = self._socket.recv(self._timing.glance)
        except TimeoutError:
            pass
        else:
            self._heard, arrived_at = time.monotonic(), datetime.now(UTC)
            # Besides PONG, the venue sends a few complaints as bare words.
            if frame[:1] in ("{", "[", b"{", b"["):
                self._publish(self.replicas.apply(frame), arrived_at)
        self._audit()
        self._keep_alive()

    def _follow(self) -> None:
        old, new = self._markets, self._shard.markets
        if new is not old:
            self._markets = new
            self._unsubscribe(old.keys() - new.keys())
            self._send("subscribe", new.keys() - old.keys())

    def _publish(self, tokens: set[str], now: datetime) -> None:
        self._forget(tokens - self._markets.keys())
        replicas = {token: self.replicas.by_token[token] for token in tokens if token in self._markets}
        for token, replica in replicas.items():
            self._books[token] = Book(self._markets[token], *replica.best(DEPTH), now, replica.tick)
            self._owed.pop(token, None)
        books = (self._books[token] for token in replicas)
        # One token's book that crosses itself is bad data, and is reported as empty.
        self._shard.latest.put([Book(book.market, (), (), now) if book.crossed else book for book in books])
        self._start_again([token for token, replica in replicas.items() if not replica.whole])

    def _audit(self) -> None:
        """Check the socket's books against REST, since it can answer every ping and send no books."""
        doubted = set()
        while self._shard.audits:
            token, read = self._shard.audits.popleft()
            if token not in self._markets:
                continue
            if (ours := self._books.get(token)) is None:
                self._owed.setdefault(token, time.monotonic() + self._timing.snapshot)
            elif ours.at < read.at and (ours.bids, ours.asks) != (read.bids, read.asks):
                doubted.add(token)
        self._start_again(doubted)

    def _keep_alive(self) -> None:
        now = time.monotonic()
        if now - self._heard > self._timing.silence:
            raise FeedError("it has stopped answering pings")
        if self._owed and min(self._owed.values()) < now:
            raise FeedError("it has stopped sending books")
        if now - self._pinged >= self._timing.ping:
            self._socket.send("PING")
            self._pinged = now

    def _start_again(self, tokens: Collection[str]) -> None:
        """Subscribe again, which brings a new snapshot."""
        self._unsubscribe(tokens)
        self._send("subscribe", tokens)
        self._owed |= dict.fromkeys(tokens, time.monotonic() + self._timing.snapshot)

    def _unsubscribe(self, tokens: Collection[str]) -> None:
        self._forget(tokens)
        self._send("unsubscribe", tokens)

    def _forget(self, tokens: Collection[str]) -> None:
        for token in tokens:
            for known in (self.replicas.by_token, self._books, self._owed):
                known.pop(token, None)

    def _send(self, operation: str, tokens: Collection[str]) -> None:
        if tokens:
            message = {"operation": operation, "assets_ids": list(tokens), "custom_feature_enabled": True}
            self._socket.send(json.dumps(message))
