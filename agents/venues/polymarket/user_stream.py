"""The socket on which the venue tells a wallet of its own orders and trades.

It has no sequence and no replay, so it only ever brings evidence sooner. Look-ups remain the backstop.
"""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event, Lock, Thread
from typing import Any

import msgspec
from polymarket import SecureClient
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from agents.venues.broker import OrderReport, SignedOrder
from agents.venues.polymarket import evidence, sdk
from agents.venues.polymarket.evidence import Record, Row

logger = logging.getLogger(__name__)

# In seconds.
PING_EVERY, RECONNECT_AFTER = 10, 5
MOST_ORDERS_KEPT = 2_000
# Events come in any order, and a trade never goes back from one of these to a lower one.
RANKS = {"confirmed": 2, "failed": 1, None: 0}


@dataclass
class _Heard:
    record: Record | None = None
    trades: dict[str, Row] = field(default_factory=dict)


class UserStream:
    """Keeps what it hears of each order, and calls `on_news` with the order's hash."""

    def __init__(self, client: SecureClient, on_news: Callable[[str], None], stop: Event) -> None:
        self.client = client
        self._stop = stop
        self._on_news = on_news
        self._lock = Lock()
        self._orders: dict[str, _Heard] = {}

    def open(self, address: str) -> None:
        Thread(target=self._run, args=[address], name="user-stream", daemon=True).start()

    @property
    def is_open(self) -> bool:
        """Until it is told to stop, or the wallet has signed in anew and another has taken its place."""
        return not self._stop.is_set() and _streams.get(self.client.wallet) is self

    def report(self, order: SignedOrder) -> OrderReport | None:
        """What the events so far prove of an order, if that is all of its fills."""
        with self._lock:
            heard = self._orders.get(order.hash)
            return evidence.from_events(order, heard.record, dict(heard.trades)) if heard else None

    def hear(self, frame: str | bytes) -> None:
        try:
            events = msgspec.json.decode(frame, type=list[dict[str, Any]] | dict[str, Any])
        except msgspec.DecodeError:
            return  # Such as PONG.
        for event in events if isinstance(events, list) else [events]:
            is_trade = event.get("event_type") == "trade"
            if order_hash := str(event.get("taker_order_id" if is_trade else "id") or "").lower():
                self._keep(order_hash, event, is_trade=is_trade)
                self._on_news(order_hash)

    def _keep(self, order_hash: str, event: Row, *, is_trade: bool) -> None:
        with self._lock:
            heard = self._orders.setdefault(order_hash, _Heard())
            if is_trade:
                known = heard.trades.setdefault(key := str(event.get("id") or ""), event)
                heard.trades[key] = max(event, known, key=lambda row: RANKS[evidence.settled(row)])
            else:
                heard.record = evidence.record_of(event) or heard.record
            if len(self._orders) > MOST_ORDERS_KEPT:
                del self._orders[next(iter(self._orders))]

    def _run(self, address: str) -> None:
        given = self.client.credentials
        auth = {"apiKey": given.key, "secret": given.secret, "passphrase": given.passphrase}
        while self.is_open:
            try:
                self._listen(address, msgspec.json.encode({"type": "user", "auth": auth}).decode())
            except (OSError, WebSocketException) as error:
                logger.info("The user stream has closed, so fills are looked up: %s", sdk.describe(error))
            self._stop.wait(RECONNECT_AFTER)

    def _listen(self, address: str, hello: str) -> None:
        # The library's own logger would write the credentials at the debug level.
        with connect(address, logger=logging.Logger(__name__, logging.CRITICAL)) as socket:
            socket.send(hello)
            ping_at = time.monotonic() + PING_EVERY
            while self.is_open:
                if time.monotonic() >= ping_at:
                    socket.send("PING")
                    ping_at += PING_EVERY
                try:
                    self.hear(socket.recv(timeout=1))
                except TimeoutError:
                    continue


_streams: dict[str, UserStream] = {}


def keep_open(address: str, client: SecureClient, on_news: Callable[[str], None], stop: Event) -> None:
    old = _streams.get(client.wallet)
    if old is None or old.client is not client or not old.is_open:
        stream = _streams[client.wallet] = UserStream(client, on_news, stop)
        stream.open(address)


def report(client: SecureClient, order: SignedOrder) -> OrderReport | None:
    return stream.report(order) if (stream := _streams.get(client.wallet)) else None
