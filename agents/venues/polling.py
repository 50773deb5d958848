import threading
import time
from collections.abc import Sequence

from agents.markets.book import Book
from agents.markets.market import Market
from agents.venues.feed import BookStream, Feed, FeedError


class PollingStream(BookStream):
    """A BookStream for a feed without a socket: it reads all followed books every `interval` seconds."""

    def __init__(self, feed: Feed, interval: float) -> None:
        self._feed = feed
        self._interval = interval
        self._markets: Sequence[Market] = ()
        # What the last read asked for. Another thread may have replaced `_markets` since.
        self._polled: Sequence[Market] = self._markets
        self._seen: dict[str, Book] = {}
        self._due = 0.0
        self._failure: str | None = None
        self._closed = threading.Event()

    def follow(self, groups: Sequence[Sequence[Market]]) -> None:
        self._markets = [market for group in groups for market in group]

    def changes(self, timeout: float) -> list[Book]:
        """Read the books when they are due, and return those that changed.

        A book that has gone, as when its market closes, is reported once, as an empty book.
        """
        if (markets := self._markets) is not self._polled:
            self._seen = {market.id: self._seen[market.id] for market in markets if market.id in self._seen}
            self._polled, self._due = markets, 0.0
        deadline = time.monotonic() + timeout
        while not self._closed.wait(max(min(self._due, deadline) - time.monotonic(), 0)):
            if self._due > deadline:
                if self._failure is not None:
                    raise FeedError(self._failure)
                break
            if changed := self._poll():
                return changed
            if time.monotonic() >= deadline:
                break
        return []

    def close(self) -> None:
        self._closed.set()

    def _poll(self) -> list[Book]:
        # Set first, so that a feed that is down is not asked any faster than one that is up.
        self._due = time.monotonic() + self._interval
        try:
            books = self._feed.books(self._polled)
        except FeedError as error:
            self._failure = str(error)
            raise
        self._failure = None
        changed = [book for market, book in books.items() if not book.same_offers(self._seen.get(market))]
        gone = [Book(market, (), (), self._feed.now()) for market in self._seen if market not in books]
        self._seen = books
        return changed + gone
