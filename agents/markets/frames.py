"""Order books kept up to date from the frames of the CLOB's market stream."""

from dataclasses import dataclass, field
from typing import Literal
from weakref import WeakValueDictionary

import msgspec

from agents.markets.files import InputError, without_lone_surrogates
from agents.markets.numbers import tick_size
from agents.markets.replica import Epoch, FloatLevel, Price, Replica, Size
from agents.markets.replies import Json

# This many jumps are taken for gaps before the numbering itself is doubted.
FEW_JUMPS = 20


class _Change(msgspec.Struct, gc=False):
    asset_id: str
    price: Price
    size: Size
    side: Literal["BUY", "SELL"]
    best_bid: str | float | None = None
    best_ask: str | float | None = None
    epoch: str | None = None
    seq: int | str | None = None


class _Heading(msgspec.Struct, gc=False):
    id: str | int | None = None


class _Event(msgspec.Struct, gc=False):
    event_type: str = ""
    asset_id: str | None = None
    timestamp: int | None = None
    bids: list[FloatLevel] | None = None
    asks: list[FloatLevel] | None = None
    tick_size: str | float | None = None
    new_tick_size: str | float | None = None
    price_changes: list[_Change] | None = None
    assets_ids: list[str] | None = None
    event_message: _Heading | None = None
    epoch: str | None = None
    seq: int | str | None = None


_FRAME: msgspec.json.Decoder[list[_Event] | _Event] = msgspec.json.Decoder(
    list[_Event] | _Event, strict=False
)
_BOOK = msgspec.json.Decoder(_Event, strict=False)


@dataclass(slots=True)
class Numbering:
    """The new engine's `epoch` and `seq`, as all of a stream's sockets have seen them."""

    epochs: WeakValueDictionary[str, Epoch] = field(default_factory=WeakValueDictionary)
    # How many epochs have ended.
    restarts: int = 0
    # How often a token's number has risen by one, and by more.
    steps: int = 0
    jumps: int = 0

    def epoch(self, id: str) -> Epoch:
        return self.epochs.get(id) or self.epochs.setdefault(id, Epoch(id))

    def end(self, epoch: Epoch) -> None:
        """The engine has started again, so no book from before can be relied on, however quiet it is."""
        if not epoch.is_over:
            epoch.is_over = True
            del self.epochs[epoch.id]
            self.restarts += 1

    def is_gap(self) -> bool:
        """Count a jump, and say whether it shows a lost frame.

        What `seq` counts is undocumented. Where most changes jump, it is not one token's changes.
        """
        self.jumps += 1
        return self.jumps <= max(self.steps, FEW_JUMPS)


@dataclass(slots=True)
class Replicas:
    """The books of one socket, by token."""

    numbering: Numbering = field(default_factory=Numbering)
    # The ids of events that have been said to have a new market.
    announced: set[str] = field(default_factory=set)
    by_token: dict[str, Replica] = field(default_factory=dict)
    snapshots: int = 0

    def apply(self, frame: bytes) -> set[str]:
        """Apply a whole frame, and return the tokens whose books it touched."""
        touched: set[str] = set()
        try:
            try:
                events = _FRAME.decode(frame)
            except msgspec.DecodeError:
                # A frame that announces a market holds its text.
                events = _FRAME.decode(without_lone_surrogates(frame))
            for event in events if isinstance(events, list) else (events,):
                if event.event_type == "price_change":
                    self._change(event, touched)
                else:
                    touched.update(self._apply(event))
        except (msgspec.DecodeError, ValueError) as error:
            raise InputError(f"A frame of the market stream cannot be read: {error}") from None
        return touched

    def _apply(self, event: _Event) -> list[str]:
        token = event.asset_id or ""
        match event.event_type:
            case "book":
                self._replace(token, event)
                return [token]
            case "tick_size_change" if token in self.by_token and event.new_tick_size:
                self.by_token[token].tick = tick_size(event.new_tick_size)
                return [token]
            case "market_resolved":
                ended = [token for token in event.assets_ids or () if token in self.by_token]
                self.by_token |= {token: _replica(event) for token in ended}
                return ended
            case "new_market" if event.event_message and event.event_message.id:
                self.announced.add(str(event.event_message.id))
        return []

    def _replace(self, token: str, snapshot: _Event) -> None:
        replica = _replica(snapshot)
        if old := self.by_token.get(token):
            replica.tick = replica.tick or old.tick
            if old.epoch and snapshot.epoch and snapshot.epoch != old.epoch.id:
                self.numbering.end(old.epoch)
        if snapshot.epoch:
            replica.epoch, replica.seq = self.numbering.epoch(snapshot.epoch), int(snapshot.seq or 0)
        self.by_token[token] = replica
        self.snapshots += 1

    def _change(self, event: _Event, touched: set[str]) -> None:
        last: dict[str, _Change] = {}
        for change in event.price_changes or ():
            replica = self.by_token.get(change.asset_id)
            if replica and self._is_news(replica, change, event.timestamp):
                replica.resize(change.side == "BUY", change.price, change.size)
                last[change.asset_id] = change
        for token, change in last.items():
            replica = self.by_token[token]
            bid = replica.top()[0] if change.best_bid is None else float(change.best_bid or 0)
            # An empty side shows as 0 or as 1.
            ask = replica.top()[1] if change.best_ask is None else float(change.best_ask or 1) or 1.0
            replica.trim(bid, ask)
            touched.add(token)

    def _is_news(self, replica: Replica, change: _Change, timestamp: int | None) -> bool:
        """Whether a change comes after what the replica holds. Notes any that were lost in between."""
        if replica.epoch and change.epoch == replica.epoch.id and change.seq is not None:
            step = int(change.seq or 0) - replica.seq
            if step == 1:
                self.numbering.steps += 1
            elif step < 0:
                return False
            elif step and self.numbering.is_gap():
                replica.whole = False
            replica.seq += step
            return True
        if timestamp is not None and timestamp < replica.timestamp:
            return False
        if change.epoch and not (replica.epoch and change.epoch == replica.epoch.id):
            replica.whole = False
            if replica.epoch:
                self.numbering.end(replica.epoch)
        return True


def parse_snapshot(entry: Json) -> tuple[str, Replica]:
    """The token and the book in one entry of a `POST /books` reply, which has the form of a snapshot."""
    try:
        snapshot = _BOOK.decode(entry)
        if not snapshot.asset_id:
            raise ValueError("it names no token")
        return snapshot.asset_id, _replica(snapshot)
    except (msgspec.DecodeError, ValueError) as error:
        raise InputError(f"An order book cannot be read: {error}") from None


def _replica(snapshot: _Event) -> Replica:
    tick = tick_size(snapshot.tick_size) if snapshot.tick_size else None
    replica = Replica(snapshot.bids or (), snapshot.asks or (), tick)
    replica.timestamp = snapshot.timestamp or 0
    return replica
