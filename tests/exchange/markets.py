"""What the exchange lists: events, markets and their books. It shares no code with the desk."""

import hashlib
import itertools
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal

BINARY_MODULE, NEG_RISK_MODULE = 1, 2
BUY, SELL = "BUY", "SELL"


def digest(*words):
    return int.from_bytes(hashlib.sha256(repr(words).encode()).digest())


def v2_position(module, seed, arity=0, index=0):
    """A YES position's id. Bits 40 to 103 are zero, which is how clients tell the protocol."""
    return module << 248 | digest(seed) % 2**128 << 120 | arity << 104 | index << 8


def milliseconds():
    return time.time_ns() // 10**6


@dataclass(eq=False)
class ListedEvent:
    id: str
    title: str
    version: str = "v1"
    tags: tuple = ()
    volume: float = 50_000
    # The id that a neg-risk event's markets share.
    group: str = ""
    markets: list = field(default_factory=list)


@dataclass(eq=False)
class ListedMarket:
    id: str
    event: ListedEvent = field(repr=False)
    question: str
    condition_id: str
    tokens: tuple
    rules: str = "The race committee's list of finishers decides."
    tick: Decimal = Decimal("0.01")
    minimum: Decimal = Decimal(5)
    fee_rate: Decimal = Decimal(0)
    ends_at: datetime = field(default_factory=lambda: datetime.now(UTC) + timedelta(days=7))
    accepting: bool = True
    payouts: tuple | None = None
    # The one book, as shares by YES price, and when it last changed.
    bids: dict = field(default_factory=dict)
    asks: dict = field(default_factory=dict)
    changed_at: int = field(default_factory=milliseconds)
    # Gamma fields to add or replace.
    extra: dict = field(default_factory=dict)

    @property
    def version(self):
        return self.event.version

    @property
    def neg_risk(self):
        return bool(self.event.group)

    @property
    def closed(self):
        return self.payouts is not None

    @property
    def index(self):
        return self.event.markets.index(self)

    def levels(self, token, side):
        """The resting BUY or SELL orders as `token` sees them: (price, shares), best first."""
        yes = token == self.tokens[0]
        resting = self.bids if (side == BUY) == yes else self.asks
        levels = [(price if yes else 1 - price, size) for price, size in resting.items()]
        return sorted(levels, reverse=side == BUY)


class Markets:
    """Hold `lock` to read or change several things as one."""

    def __init__(self):
        self.lock = threading.RLock()
        self.events = {}
        self.by_id, self.by_token, self.by_condition = {}, {}, {}
        # Called under the lock: (market, [(YES side, YES price, new size)]), and (market).
        self.on_change, self.on_resolve = [], []
        self._ids = itertools.count(1001)

    def add_event(self, title="Harbour regatta", *, neg_risk=False, **fields):
        event = ListedEvent(str(next(self._ids)), title, **fields)
        if neg_risk and event.version == "v2":
            event.group = f"0x{v2_position(NEG_RISK_MODULE, event.id, arity=64):064x}"
        elif neg_risk:
            event.group = f"0x{digest(event.id) >> 8 << 8:064x}"
        with self.lock:
            self.events[event.id] = event
        return event

    def add(self, question=None, *, event=None, version="v1", bids=(), asks=(), **fields):
        """List a market. `condition_id` and `tokens` may be given, to match a chain's."""
        event = event or self.add_event(version=version)
        id = str(next(self._ids))
        fields = self._identity(event, id) | fields
        fields |= {name: Decimal(fields[name]) for name in ("tick", "minimum", "fee_rate") if name in fields}
        market = ListedMarket(id, event, question or f"Will boat {id} win the {event.title}?", **fields)
        market.bids, market.asks = exact(bids), exact(asks)
        with self.lock:
            event.markets.append(market)
            self.by_id[id] = self.by_condition[market.condition_id] = market
            self.by_token.update(dict.fromkeys(market.tokens, market))
        return market

    def race(self, bids=("0.40", "0.40", "0.40"), *, size=100, version="v1", **fields):
        """A neg-risk event with a market for each YES bid, offered two cents higher.

        By default NO on all three costs $180 and pays at least $200.
        """
        event = self.add_event(f"regatta {len(self.events) + 1}", neg_risk=True, version=version)
        return [
            self.add(event=event, bids={bid: size}, asks={Decimal(bid) + Decimal("0.02"): size}, **fields)
            for bid in bids
        ]

    def reprice(self, market, bids=None, asks=None):
        """Replace either side of a book, given as shares by YES price."""
        with self.lock:
            changes = []
            for side, old, new in ((BUY, market.bids, bids), (SELL, market.asks, asks)):
                if new is not None:
                    sizes = dict.fromkeys(old, Decimal(0)) | exact(new)
                    changes += [
                        (side, price, size) for price, size in sizes.items() if size != old.get(price)
                    ]
            self._apply(market, changes)

    def resize(self, market, side, price, size):
        """Set the shares that rest at one YES price."""
        with self.lock:
            self._apply(market, [(side, price, size)])

    def take(self, token, side, price, shares):
        """A taker's BUY or SELL of `token` matched `shares` at `price`: remove them from the book."""
        with self.lock:
            market = self.by_token[token]
            yes = token == market.tokens[0]
            resting, book = (SELL, market.asks) if (side == BUY) == yes else (BUY, market.bids)
            price = price if yes else 1 - price
            assert shares <= book[price], "More was matched than the level holds."
            self._apply(market, [(resting, price, book[price] - shares)])

    def resolve(self, market, yes=1):
        """Close a market. A YES share pays `yes`, and a NO share the rest of a dollar."""
        with self.lock:
            self.reprice(market, {}, {})
            market.payouts = (Decimal(yes), 1 - Decimal(yes))
            market.accepting = False
            for listener in self.on_resolve:
                listener(market)

    def _apply(self, market, changes):
        if not changes:
            return
        for side, price, size in changes:
            book = market.bids if side == BUY else market.asks
            book[price] = size
            if not size:
                del book[price]
        market.changed_at = max(milliseconds(), market.changed_at + 1)
        for listener in self.on_change:
            listener(market, changes)

    def _identity(self, event, id):
        if event.version == "v1":
            tokens = tuple(str(digest(id, side) | 1 << 64) for side in ("yes", "no"))
            return {"condition_id": f"0x{digest(id):064x}", "tokens": tokens}
        if event.group:
            yes = v2_position(NEG_RISK_MODULE, event.id, arity=64, index=len(event.markets))
        else:
            yes = v2_position(BINARY_MODULE, id)
        return {"condition_id": f"0x{yes:064x}", "tokens": (str(yes), str(yes + 1))}


def exact(levels):
    return {Decimal(str(price)): Decimal(str(size)) for price, size in dict(levels).items()}
