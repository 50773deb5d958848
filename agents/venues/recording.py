import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from agents.markets.book import Book
from agents.markets.clob import books_of
from agents.markets.files import InputError
from agents.markets.market import Market
from agents.markets.recording import clock_of, read_books, read_markets, require_books
from agents.markets.tape import is_tape, last_scene
from agents.venues.feed import BookStream, Feed, FeedError
from agents.venues.polling import PollingStream

logger = logging.getLogger(__name__)

PAGE_SIZE = 1000
# Nothing ever changes, so there is no hurry to look again.
POLL_SECONDS = 60.0

# A recording's clock, and the way to its books.
Prices = tuple[datetime, Callable[[Sequence[Market]], dict[str, Book]]]


class RecordingFeed(Feed):
    """A recording as a feed. Its clock stands still at its newest book, and no book goes stale.

    Markets and books are each read on first use: a worker that only prices never loads the events.
    """

    def __init__(self, path: Path | str) -> None:
        require_books(path)
        self.path = Path(path)
        self._markets: dict[str, Market] | None = None
        self._prices: Prices | None = None
        self._markets_lock = threading.Lock()
        self._prices_lock = threading.Lock()

    def now(self) -> datetime:
        return self._load_prices()[0]

    def catalogue(self) -> Iterator[Sequence[Market]]:
        events: defaultdict[str, list[Market]] = defaultdict(list)
        for market in self._load_markets().values():
            events[market.event.id].append(market)
        page: list[Market] = []
        for markets in events.values():
            page += markets
            if len(page) >= PAGE_SIZE:
                yield page
                page = []
        if page:
            yield page

    def refresh(self, markets: Sequence[Market]) -> list[Market]:
        known = self._load_markets() if markets else {}
        return [known[market.id] for market in markets if market.id in known]

    def books(self, markets: Sequence[Market]) -> dict[str, Book]:
        return self._load_prices()[1](markets)

    def stream(self) -> BookStream:
        return PollingStream(self, POLL_SECONDS)

    def _load_markets(self) -> dict[str, Market]:
        with self._markets_lock:
            if self._markets is None:
                try:
                    listing = read_markets(self.path)
                except InputError as error:
                    raise FeedError(str(error)) from error
                if listing.skipped:
                    logger.warning(
                        "Skipped %d malformed entries. First: %s", len(listing.skipped), listing.skipped[0]
                    )
                self._markets = {market.id: market for market in listing.markets}
            return self._markets

    def _load_prices(self) -> Prices:
        with self._prices_lock:
            if self._prices is None:
                try:
                    self._prices = _last_prices(self.path) if is_tape(self.path) else _prices(self.path)
                except InputError as error:
                    raise FeedError(str(error)) from error
            return self._prices


def _prices(path: Path) -> Prices:
    books = read_books(path)
    at = clock_of(books) or datetime.now(UTC)
    by_token = {token: book._replace(at=at) for token, book in books.by_token.items()}
    return at, lambda markets: books_of(markets, by_token)


def _last_prices(path: Path) -> Prices:
    scene = last_scene(path)
    books = {key: replace(book, at=scene.at) for key, book in scene.books.items()}
    return scene.at, lambda markets: {market.id: books[market.id] for market in markets if market.id in books}
