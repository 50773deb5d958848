"""The venue's process, and what a benchmark can ask of it."""

import asyncio
import gc
import os
import random
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import accumulate
from multiprocessing import get_context
from multiprocessing.managers import BaseManager

import uvloop

from benchmarks.desk.whole_venue.channel import Channel
from benchmarks.desk.whole_venue.delay import Delay
from benchmarks.desk.whole_venue.listing import Listing
from tests.exchange.addresses import as_environment
from tests.exchange.markets import BUY, SELL, ListedMarket
from tests.exchange.server import Exchange

DELAYED = ("gamma", "clob", "user_stream")
ORDERED_TOKEN = re.compile(rb'"tokenId":\s*"(\d+)"')
# A race's YES bids add up to this, and while its window is open, to this.
IN_LINE, OUT_OF_LINE = Decimal("0.98"), Decimal("1.06")
SHARES = 40
RIVALS, WIDE = (2, 3, 3, 4, 5), 10
# The share of background changes that move a best price.
AT_THE_TOUCH = 0.15
SETTLING_SECONDS = 2


@dataclass
class Window:
    """A sure profit of $2.40 in a neg-risk event. Times are the wall clock's, at the exchange."""

    title: str
    opened_at: float
    # By token: when its first order arrived.
    ordered_at: dict[str, float] = field(default_factory=dict)
    # Whether every leg was bought.
    filled: bool = False

    @property
    def first_order_at(self) -> float | None:
        return min(self.ordered_at.values(), default=None)

    @property
    def last_order_at(self) -> float | None:
        return max(self.ordered_at.values(), default=None)


class WholeVenue:
    """Lists `size` markets: copies of the census, and `races` in each of which one window can be planted."""

    def __init__(self, size: int, races: int, wide_races: int) -> None:
        gc.disable()
        asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())
        self._exchange = exchange = Exchange()
        # The first release asks for bounded approvals, and could otherwise never trade.
        exchange.relayer.blocks_calls = False
        self._chance = random.Random(1)
        self._listing = Listing(exchange, size - races * sum(RIVALS) // len(RIVALS), self._chance)
        self._quoted = [market for market in exchange.markets.by_id.values() if market.bids and market.asks]
        self._activity = list(accumulate((1 + market.event.volume) ** 0.5 for market in self._quoted))
        volumes = [event.volume for event in exchange.markets.events.values() if event.volume >= 1000]
        self._races = [self._race(self._chance.choice(RIVALS), volumes) for _ in range(races)]
        self._wide_races = [self._race(WIDE, volumes) for _ in range(wide_races)]
        self._planted: list[tuple[Window, list[ListedMarket]]] = []
        self._window_of: dict[str, Window] = {}
        self._pulled: dict[tuple[ListedMarket, str], tuple[Decimal, Decimal]] = {}
        self._rate = 0
        self._delay = Delay(exchange.loop)
        self._channel = Channel(self._listing, self._delay)
        self._addresses = exchange.__enter__().run(self._serve())

    def pid(self) -> int:
        return os.getpid()

    def environment(self) -> dict[str, str]:
        """The variables that point a desk here."""
        return as_environment(self._addresses)

    def fund(self, address: str, dollars: int) -> None:
        self._exchange.accounts.fund(address, dollars, approved=False)

    def set_load(self, *, changes_a_second: int, round_trip: float) -> None:
        self._rate, self._delay.seconds = changes_a_second, round_trip / 2

    def plant(self, count: int, seconds: float, wide: bool = False) -> list[str]:
        """Open this many windows together, each in a race that has had none. Returns their titles."""
        self._exchange.run(self._plant(self._wide_races if wide else self._races, count, seconds))
        return [window.title for window, _ in self._planted[-count:]]

    def windows(self) -> list[Window]:
        """Those planted since the last call."""
        with self._exchange.markets.lock:
            bought = {trade.order.token for trade in self._exchange.engine.trades}
            planted, self._planted = self._planted, []
        for window, rivals in planted:
            window.filled = all(rival.tokens[1] in bought for rival in rivals)
        return [window for window, _ in planted]

    async def _serve(self) -> dict[str, str]:
        direct = self._exchange.addresses
        delayed = {name: await self._delay.before(direct[name], self._overhear) for name in DELAYED}
        self._chores = asyncio.gather(self._make_changes(), self._settle())
        return direct | delayed | {"market_stream": await self._channel.serve()}

    def _race(self, count: int, volumes: list[float]) -> list[ListedMarket]:
        bid = round(IN_LINE / count, 2)
        rivals = self._exchange.markets.race([IN_LINE - bid * (count - 1), *[bid] * (count - 1)], size=SHARES)
        rivals[0].event.volume = self._chance.choice(volumes)
        self._listing.publish(rivals[0].event)
        return rivals

    async def _plant(self, races: list[list[ListedMarket]], count: int, seconds: float) -> None:
        for _ in range(count):
            moved, *_ = rivals = races.pop()
            self._exchange.loop.call_later(
                seconds, self._exchange.markets.reprice, moved, dict(moved.bids), dict(moved.asks)
            )
            window, bid = Window(moved.event.title, time.time()), max(moved.bids) + OUT_OF_LINE - IN_LINE
            self._exchange.markets.reprice(moved, {bid: SHARES}, {bid + Decimal("0.02"): SHARES})
            self._planted.append((window, rivals))
            self._window_of |= {rival.tokens[1]: window for rival in rivals}

    def _overhear(self, sent: bytes) -> None:
        """Orders are timed here, so that none is made late by the checking of those before it."""
        for token in map(bytes.decode, ORDERED_TOKEN.findall(sent)):
            if window := self._window_of.get(token):
                window.ordered_at.setdefault(token, time.time() + self._delay.seconds)

    async def _make_changes(self) -> None:
        """Busy events change most."""
        owed, last = 0.0, time.monotonic()
        while True:
            await asyncio.sleep(0.002)
            now = time.monotonic()
            count, owed = divmod(owed + (now - last) * self._rate, 1)
            last = now
            for market in self._chance.choices(self._quoted, cum_weights=self._activity, k=int(count)):
                self._change(market, self._chance.choice((BUY, SELL)))

    def _change(self, market: ListedMarket, side: str) -> None:
        """Resize a level, or pull the best one or put it back. No price gets better than the census's."""
        levels, best = (market.bids, max) if side == BUY else (market.asks, min)
        if levels and self._chance.random() > AT_THE_TOUCH:
            price, size = self._chance.choice(list(levels)), Decimal(self._chance.randrange(5, 10**4))
        elif pulled := self._pulled.pop((market, side), None):
            price, size = pulled
        elif levels:
            price, size = best(levels), Decimal(0)
            self._pulled[market, side] = price, levels[price]
        else:
            return
        self._exchange.markets.resize(market, side, price, size)

    async def _settle(self) -> None:
        while True:
            await asyncio.sleep(SETTLING_SECONDS)
            self._exchange.engine.finish()


class _Host(BaseManager):
    pass


_Host.register("WholeVenue", WholeVenue)


@contextmanager
def whole_venue(size: int, races: int = 0, wide_races: int = 0) -> Iterator[WholeVenue]:
    with _Host(ctx=get_context("spawn")) as host:
        yield host.WholeVenue(size, races, wide_races)  # type: ignore[attr-defined]
