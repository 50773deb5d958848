"""One socket of the market stream, and the few hundred markets that it follows."""

import asyncio
import fcntl
import json
import termios
import time
from array import array
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from itertools import islice

from picows import WSCloseCode, WSFrame, WSListener, WSMsgType, WSTransport

from agents.markets.files import InputError
from agents.markets.frames import Numbering, Replicas
from agents.markets.replica import Replica
from agents.venues.polymarket.latest import LatestBooks
from agents.venues.polymarket.timing import Timing

# Tokens are asked for a few at a time, as all other books wait while their snapshots are read.
ASKED_AT_ONCE = 20
# In bytes, about 25 frames. With more waiting to be read, the watcher has fallen behind.
MOST_UNREAD = 16_000
_DATA = (WSMsgType.TEXT, WSMsgType.BINARY, WSMsgType.CONTINUATION)


@dataclass(slots=True)
class Shared:
    """What all the sockets of a stream have in common."""

    latest: LatestBooks
    timing: Timing
    numbering: Numbering = field(default_factory=Numbering)
    announced: set[str] = field(default_factory=set)
    # By market: the socket that has sent its snapshot, and keeps it up to date.
    sources: dict[str, "Shard"] = field(default_factory=dict)


class Shard(WSListener):
    """One connection. YES and NO are one book, so it asks only for YES.

    The stream has no replay, so a book that is in doubt is subscribed to again, which brings a snapshot.
    """

    def __init__(self, shared: Shared, on_close: Callable[["Shard"], None]) -> None:
        # Market ids by YES token. It is replaced and never changed, as other threads read it.
        self.markets: Mapping[str, str] = {}
        # Whether it asks for news of markets, which the venue would otherwise repeat on every socket.
        self.announces = False
        self.opened_at = now = time.monotonic()
        # When any frame last came, and when a book did.
        self._heard = self._delivered = now
        self._pinged = self._checked = now
        self._unanswered_since: float | None = None
        # Why it was given up, if it was.
        self.failure = "the venue closed it"
        self._shared, self._latest, self._timing = shared, shared.latest, shared.timing
        self._on_close = on_close
        self._replicas = Replicas(shared.numbering, shared.announced)
        self._restarts = shared.numbering.restarts
        self._unasked: dict[str, None] = {}
        self._has_asked = False
        # Since when it has sent no book, although it was asked for one that is known to exist.
        self._owed_since: float | None = None
        self._fragments = bytearray()

    def follow(self, markets: Mapping[str, str]) -> None:
        if markets is not (old := self.markets):
            self._unsubscribe(old.keys() - markets.keys())
            self.markets = markets
            self._unasked |= {token: None for token in markets if token not in old}
            self._subscribe()

    def vouches_for(self, replica: Replica) -> bool:
        bid, ask = replica.top()
        is_sound = replica.whole and bid <= ask and not (replica.epoch and replica.epoch.is_over)
        return is_sound and self._is_up_to_date()

    def start_again(self, tokens: Collection[str], *, have_books: bool = True) -> None:
        if tokens:
            self._unsubscribe(tokens)
            self._ask_again(tokens, have_books)

    def close(self, failure: str = "") -> None:
        self.failure = failure
        self._unasked.clear()
        self._transport.send_close(WSCloseCode.GOING_AWAY)
        self._transport.disconnect(graceful=False)
        self._latest.withdraw(self._release(self.markets))

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._transport = transport
        self._descriptor = transport.underlying_transport.get_extra_info("socket").fileno()
        self._timer = asyncio.get_running_loop().call_later(self._timing.glance, self._tend)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._timer.cancel()
        self._latest.withdraw(self._release(self.markets))
        self._on_close(self)

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        self._heard = time.monotonic()
        if frame.msg_type not in _DATA:
            if frame.msg_type == WSMsgType.CLOSE:
                self.close(self.failure)
        elif not frame.fin:
            self._fragments += frame.get_payload_as_bytes()
        elif self._fragments:
            message, self._fragments = bytes(self._fragments) + frame.get_payload_as_bytes(), bytearray()
            self._receive(message)
        else:
            self._receive(frame.get_payload_as_bytes())

    def _is_up_to_date(self) -> bool:
        """A socket can answer every ping and send no books, so only recent books show that it works."""
        now, unread = time.monotonic(), array("i", [0])
        is_pong_late = now - (self._unanswered_since or now) > self._timing.pong
        if is_pong_late or now - self._delivered > self._timing.vouch:
            return False
        try:
            fcntl.ioctl(self._descriptor, termios.FIONREAD, unread)
        except OSError:
            return False
        return unread[0] <= MOST_UNREAD

    def _receive(self, message: bytes) -> None:
        # Besides PONG, the venue sends a few complaints as bare words.
        if not message.startswith((b"{", b"[")):
            if message == b"PONG":
                self._unanswered_since = None
            return
        arrived_at, snapshots = time.time(), self._replicas.snapshots
        try:
            with self._latest.lock:
                for token in self._replicas.apply(message):
                    self._publish(token, arrived_at)
        except InputError as error:
            self.close(str(error))
        if self._replicas.snapshots != snapshots:
            self._subscribe()

    def _publish(self, token: str, arrived_at: float) -> None:
        replica = self._replicas.by_token[token]
        if (market := self.markets.get(token)) is None:
            del self._replicas.by_token[token]
        elif replica.whole:
            replica.at, self._delivered, self._owed_since = arrived_at, self._heard, None
            self._latest.put(market, replica)
            self._shared.sources[market] = self
        else:
            self.start_again([token])

    def _tend(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(self._timing.glance, self._tend)
        now, timing = time.monotonic(), self._timing
        if self._heard < self._pinged and now - self._heard > timing.silence:
            self.close("it has stopped answering pings")
        elif self._owed_since and now - self._owed_since > timing.snapshot:
            self.close("it has stopped sending books")
        else:
            if now - self._pinged >= timing.ping:
                self._transport.send(WSMsgType.TEXT, b"PING")
                self._pinged = now
                self._unanswered_since = self._unanswered_since or now
            self._subscribe()
            self._mend(now)

    def _mend(self, now: float) -> None:
        replicas = self._replicas.by_token
        if self._restarts != self._shared.numbering.restarts:
            self._restarts = self._shared.numbering.restarts
            self.start_again([token for token, each in replicas.items() if each.epoch and each.epoch.is_over])
        if now - self._checked < self._timing.snapshot or self._unasked:
            return
        self._checked = now
        if len(replicas) < len(self.markets):
            polled = self._latest.replicas
            lacking = [
                token for token, key in self.markets.items() if token not in replicas and key in polled
            ]
            self.start_again(lacking, have_books=not replicas)
        if now - self._delivered > self._timing.quiet and (probe := list(islice(replicas, 1))):
            # Its book is not in doubt, so it is not withdrawn meanwhile.
            self._release(probe)
            self._send("unsubscribe", probe)
            self._ask_again(probe, have_books=True)

    def _ask_again(self, tokens: Collection[str], have_books: bool) -> None:
        self._unasked |= dict.fromkeys(tokens)
        if have_books:
            self._owed_since = self._owed_since or time.monotonic()
        self._subscribe()

    def _subscribe(self) -> None:
        tokens = list(islice(self._unasked, ASKED_AT_ONCE))
        for token in tokens:
            del self._unasked[token]
        self._send("subscribe", tokens)

    def _unsubscribe(self, tokens: Collection[str]) -> None:
        self._latest.withdraw(self._release(tokens))
        self._send("unsubscribe", [token for token in tokens if token not in self._unasked])
        for token in tokens:
            self._unasked.pop(token, None)

    def _release(self, tokens: Collection[str]) -> list[str]:
        """Stop keeping these tokens' books, and return the markets whose source this was."""
        sources, released = self._shared.sources, []
        for token in tokens:
            self._replicas.by_token.pop(token, None)
            if sources.get(market := self.markets[token]) is self:
                del sources[market]
                released.append(market)
        return released

    def _send(self, operation: str, tokens: list[str]) -> None:
        if tokens:
            kind = {"operation": operation} if self._has_asked else {"type": "market"}
            message = kind | {"assets_ids": tokens, "custom_feature_enabled": self.announces}
            self._transport.send(WSMsgType.TEXT, json.dumps(message).encode())
            self._has_asked = True
