"""Order books kept up to date from the frames of the CLOB's market stream."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

import msgspec

from agents.markets.book import Level
from agents.markets.clob import LevelJson, parse_price, parse_size
from agents.markets.files import InputError, without_lone_surrogates
from agents.markets.numbers import tick_size


class _Change(msgspec.Struct, gc=False):
    asset_id: str
    price: str | float
    size: str | float
    side: str
    best_bid: str | float | None = None
    best_ask: str | float | None = None
    epoch: str | None = None
    seq: int | str | None = None


class _Event(msgspec.Struct, gc=False):
    event_type: str = ""
    asset_id: str | None = None
    timestamp: int | None = None
    bids: list[LevelJson] | None = None
    asks: list[LevelJson] | None = None
    tick_size: str | float | None = None
    new_tick_size: str | float | None = None
    price_changes: list[_Change] | None = None
    assets_ids: list[str] | None = None
    epoch: str | None = None
    seq: int | str | None = None


_FRAME: msgspec.json.Decoder[list[_Event] | _Event] = msgspec.json.Decoder(
    list[_Event] | _Event, strict=False
)


@dataclass(slots=True)
class Replica:
    """One token's book: a snapshot, and the changes since."""

    bids: dict[Decimal, Decimal]
    asks: dict[Decimal, Decimal]
    tick: Decimal | None
    snapshot_timestamp: int
    # The new engine's numbering of the last frame. The old one has no epoch.
    epoch: str = ""
    seq: int = 0
    # What it counts is undocumented, so a jump means a gap only once it has been seen to step by one.
    steps_by_one: bool = False
    # False once a frame was lost: the numbering says so, or the best prices are ones that no frame told of.
    whole: bool = True

    def best(self, depth: int) -> tuple[tuple[Level, ...], tuple[Level, ...]]:
        """The best bids and the best asks, best first."""
        bids, asks = sorted(self.bids, reverse=True)[:depth], sorted(self.asks)[:depth]
        return (
            tuple([Level(price, self.bids[price]) for price in bids]),
            tuple([Level(price, self.asks[price]) for price in asks]),
        )

    def change(self, change: _Change) -> None:
        if change.side not in ("BUY", "SELL"):
            raise ValueError(f"the side {change.side!r:.20} is unknown")
        levels = self.bids if change.side == "BUY" else self.asks
        price, size = parse_price(change.price), parse_size(change.size)
        if size and 0 < price < 1:
            levels[price] = size
        else:
            levels.pop(price, None)

    def follow(self, change: _Change) -> None:
        """Check a change's number against the last. A new epoch means that the engine has started again."""
        if change.epoch:
            step = int(change.seq or 0) - self.seq
            self.whole &= change.epoch == self.epoch and not (self.steps_by_one and step > 1)
            self.steps_by_one |= step == 1
            self.seq += max(step, 0)

    def trim(self, last: _Change) -> None:
        """A level that a trade empties may get no change of its own. Only the best prices show it gone."""
        if last.best_bid is not None:
            bid = parse_price(last.best_bid or "0")
            self.bids = {price: size for price, size in self.bids.items() if price <= bid}
            self.whole &= bid in self.bids or bid == 0
        if last.best_ask is not None:
            # An empty side shows as 0 or as 1.
            ask = parse_price(last.best_ask or "1") or Decimal(1)
            self.asks = {price: size for price, size in self.asks.items() if price >= ask}
            self.whole &= ask in self.asks or ask == 1


@dataclass(slots=True)
class Replicas:
    by_token: dict[str, Replica] = field(default_factory=dict)

    def apply(self, frame: str | bytes) -> set[str]:
        """Apply a whole frame, and return the tokens whose books it touched."""
        try:
            # A frame that announces a market holds its text.
            data = without_lone_surrogates(frame.encode() if isinstance(frame, str) else frame)
            events = _FRAME.decode(data)
            listed = events if isinstance(events, list) else [events]
            return {token for event in listed for token in self._apply(event)}
        except (msgspec.DecodeError, ValueError) as error:
            raise InputError(f"A frame of the market stream cannot be read: {error}") from None

    def _apply(self, event: _Event) -> Iterable[str]:
        token = event.asset_id or ""
        match event.event_type:
            case "book":
                tick = tick_size(event.tick_size) if event.tick_size else None
                if tick is None and token in self.by_token:
                    tick = self.by_token[token].tick
                self.by_token[token] = Replica(
                    _sizes(event.bids),
                    _sizes(event.asks),
                    tick,
                    event.timestamp or 0,
                    event.epoch or "",
                    int(event.seq or 0),
                )
                return [token]
            case "price_change":
                return self._change(event)
            case "tick_size_change" if token in self.by_token and event.new_tick_size:
                self.by_token[token].tick = tick_size(event.new_tick_size)
                return [token]
            case "market_resolved":
                ended = self.by_token.keys() & (event.assets_ids or ())
                self.by_token |= {key: Replica({}, {}, None, event.timestamp or 0) for key in ended}
                return ended
        return ()

    def _change(self, event: _Event) -> Iterable[str]:
        last: dict[str, _Change] = {}
        for change in event.price_changes or ():
            replica = self.by_token.get(change.asset_id)
            if replica and (event.timestamp is None or event.timestamp >= replica.snapshot_timestamp):
                replica.follow(change)
                replica.change(change)
                last[change.asset_id] = change
        for token, change in last.items():
            self.by_token[token].trim(change)
        return last


def _sizes(levels: list[LevelJson] | None) -> dict[Decimal, Decimal]:
    sizes = {parse_price(level.price): parse_size(level.size) for level in levels or ()}
    return {price: size for price, size in sizes.items() if size and 0 < price < 1}
