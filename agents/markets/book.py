from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import NamedTuple

from agents.markets.market import Side
from agents.money import MILLIONTH


class Level(NamedTuple):
    price: Decimal
    size: Decimal


@dataclass(frozen=True, slots=True)
class Book:
    """A market's one order book, in YES prices, best level first.

    YES and NO are two views of it: buying NO takes the YES bids.
    """

    market: str
    bids: tuple[Level, ...]
    asks: tuple[Level, ...]
    at: datetime
    # Ticks change while a market trades, so a book's own word beats the catalogue's.
    tick: Decimal | None = None

    def offers(self, side: Side) -> tuple[Level, ...]:
        """What a buyer of `side` can take, cheapest first."""
        return self.asks if side is Side.YES else mirrored(self.bids)

    def demand(self, side: Side) -> tuple[Level, ...]:
        """What a seller of `side` can take, dearest first."""
        return self.bids if side is Side.YES else mirrored(self.asks)

    def same_offers(self, other: "Book | None") -> bool:
        return other is not None and (self.bids, self.asks, self.tick) == (other.bids, other.asks, other.tick)

    @property
    def crossed(self) -> bool:
        """Whether YES and NO together cost less than $1, which nearly always means stale data."""
        return bool(self.bids and self.asks and self.bids[0].price > self.asks[0].price)


def walk(levels: Iterable[Level], size: Decimal, *, in_dollars: bool = False) -> Iterator[Level]:
    """What an order takes from each level in turn. Its `size` is shares, or else the dollars to spend."""
    for price, depth in levels:
        wanted = (size / price).quantize(MILLIONTH, ROUND_FLOOR) if in_dollars else size
        if wanted <= 0:
            return
        shares = min(depth, wanted)
        yield Level(price, shares)
        size -= (shares * price).quantize(MILLIONTH, ROUND_CEILING) if in_dollars else shares


def mirrored(levels: Iterable[Level]) -> tuple[Level, ...]:
    """The same levels, seen from the other outcome."""
    return tuple(Level(1 - price, size) for price, size in levels)
