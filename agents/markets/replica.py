"""One token's order book, small and quick enough to keep for every market of the venue.

Its numbers are floats, which hold the venue's decimals without loss. They become exact when it is read.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

import msgspec

from agents.markets.book import Level
from agents.markets.clob import parse_price, parse_size
from agents.markets.numbers import LARGEST

Price = Annotated[float, msgspec.Meta(ge=0, le=1)]
Size = Annotated[float, msgspec.Meta(ge=0, le=float(LARGEST))]


class FloatLevel(msgspec.Struct, gc=False):
    price: Price
    size: Size


@dataclass(eq=False)
class Epoch:
    """One run of the matching engine, within which changes are numbered."""

    id: str
    is_over: bool = False


class Replica:
    """A snapshot, and the changes since. Both sides are in order of rising price."""

    __slots__ = (
        *("bid_prices", "bid_sizes", "ask_prices", "ask_sizes"),
        *("tick", "timestamp", "epoch", "seq", "whole", "at"),
    )

    def __init__(self, bids: Iterable[FloatLevel], asks: Iterable[FloatLevel], tick: Decimal | None) -> None:
        self.bid_prices, self.bid_sizes = _side(bids)
        self.ask_prices, self.ask_sizes = _side(asks)
        self.tick = tick
        # The venue's time of the snapshot, and its numbering of the last frame. The old engine has none.
        self.timestamp = 0
        self.epoch: Epoch | None = None
        self.seq = 0
        # False once a frame was lost: the numbering says so, or the best prices are ones that none told of.
        self.whole = True
        # When it was last known to be right, in this machine's Unix time.
        self.at = 0.0

    def top(self) -> tuple[float, float]:
        """The best bid and the best ask. A side that is empty has 0 or 1."""
        bids, asks = self.bid_prices, self.ask_prices
        return bids[-1] if bids else 0.0, asks[0] if asks else 1.0

    def best(self, depth: int) -> tuple[tuple[Level, ...], tuple[Level, ...]]:
        """The best bids and the best asks, best first."""
        bids = _exact(self.bid_prices[: -depth - 1 : -1], self.bid_sizes[: -depth - 1 : -1])
        return bids, _exact(self.ask_prices[:depth], self.ask_sizes[:depth])

    def same_levels(self, other: "Replica") -> bool:
        ours = self.bid_prices, self.bid_sizes, self.ask_prices, self.ask_sizes
        return ours == (other.bid_prices, other.bid_sizes, other.ask_prices, other.ask_sizes)

    def resize(self, is_bid: bool, price: float, size: float) -> None:
        prices, sizes = (self.bid_prices, self.bid_sizes) if is_bid else (self.ask_prices, self.ask_sizes)
        place = bisect_left(prices, price)
        if place < len(prices) and prices[place] == price:
            if size:
                sizes[place] = size
            else:
                del prices[place], sizes[place]
        elif size and 0 < price < 1:
            prices.insert(place, price)
            sizes.insert(place, size)

    def trim(self, bid: float, ask: float) -> None:
        """Drop what is better than these best prices.

        A level that a trade empties may get no change of its own. Only the best prices show it gone.
        """
        if self.top() != (bid, ask):
            above, below = bisect_right(self.bid_prices, bid), bisect_left(self.ask_prices, ask)
            del (
                self.bid_prices[above:],
                self.bid_sizes[above:],
                self.ask_prices[:below],
                self.ask_sizes[:below],
            )
            self.whole &= self.top() == (bid, ask)


def _side(levels: Iterable[FloatLevel]) -> tuple["array[float]", "array[float]"]:
    sizes = {level.price: level.size for level in levels if level.size and 0 < level.price < 1}
    prices = sorted(sizes)
    return array("d", prices), array("d", [sizes[price] for price in prices])


def _exact(prices: Iterable[float], sizes: Iterable[float]) -> tuple[Level, ...]:
    return tuple(map(Level, map(parse_price, prices), map(parse_size, sizes)))
