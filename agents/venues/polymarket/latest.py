"""The newest book of each followed market, from a socket or from a poll."""

import threading
from collections.abc import Callable, Container, Iterable
from datetime import UTC, datetime
from functools import lru_cache

from agents.markets.book import Book, Level
from agents.markets.clob import parse_price
from agents.markets.replica import Replica
from agents.money import ZERO

# The watcher reads this many levels a side.
DEPTH = 10


class LatestBooks:
    """Where the sockets and the polls leave books. However slow their reader is, no last change is lost.

    One thread changes it. Another may read a replica while it holds `lock`.
    """

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.lock = threading.Lock()
        self.replicas: dict[str, Replica] = {}
        # See `BookStream.skim`. None reports every change in depth.
        self.closely: Container[str] | None = None
        self.changed: dict[str, Book] = {}
        self._reported: dict[str, Book] = {}
        self._on_change = on_change

    def put(self, market: str, replica: Replica) -> None:
        """Note that a replica is new or has changed. A change that nobody wants builds no book."""
        self.replicas[market] = replica
        known = self._reported.get(market)
        if self.closely is None:
            if not (book := self.book(market)).same_offers(known):
                self._report(book)
            return
        bid, ask = replica.top()
        bids, asks = (_price_alone(bid), _price_alone(ask)) if bid <= ask else ((), ())
        if known is None or known.bids is not bids or known.asks is not asks or market in self.closely:
            self._report(Book(market, bids, asks, datetime.fromtimestamp(replica.at, UTC)))

    def withdraw(self, markets: Iterable[str]) -> None:
        """Report as empty these books, for which nothing vouches any more."""
        for market in markets:
            if self.replicas.pop(market, None):
                self._report(self.book(market))
                self._reported.pop(market)

    def forget(self, markets: Iterable[str]) -> None:
        for market in markets:
            for known in (self.replicas, self._reported, self.changed):
                known.pop(market, None)

    def book(self, market: str) -> Book:
        """One token's book that crosses itself is bad data, and is given as empty."""
        if (replica := self.replicas.get(market)) is None:
            return Book(market, (), (), datetime.now(UTC))
        book = Book(market, *replica.best(DEPTH), datetime.fromtimestamp(replica.at, UTC), replica.tick)
        return Book(market, (), (), book.at) if book.crossed else book

    def take(self) -> list[Book]:
        changed, self.changed = self.changed, {}
        return list(changed.values())

    def _report(self, book: Book) -> None:
        if not self.changed:
            self._on_change()
        self._reported[book.market] = self.changed[book.market] = book


@lru_cache(maxsize=2**14)
def _price_alone(price: float) -> tuple[Level, ...]:
    """A side with its best price and no shares, so that nothing can be bought from it by mistake."""
    return (Level(parse_price(price), ZERO),) if 0 < price < 1 else ()
