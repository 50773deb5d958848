"""Live prices for pages, which fetch them after loading because the venue may be slow."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from agents.errors import DutchbookError
from agents.markets.book import Book
from agents.markets.market import Market
from agents.models import StoredFeed
from agents.platform import venues


@dataclass(frozen=True, slots=True)
class Priced:
    """A market, with the best prices of its first outcome."""

    market: Market
    bid: Decimal | None
    ask: Decimal | None


@dataclass(frozen=True, slots=True)
class Prices:
    books: dict[str, Book] = field(default_factory=dict)
    problem: str = ""

    def of(self, market: Market) -> Priced:
        book = self.books.get(market.id)
        bid = book.bids[0].price if book and book.bids else None
        return Priced(market, bid, book.asks[0].price if book and book.asks else None)


def read(feed: StoredFeed, markets: Iterable[Market]) -> Prices:
    tradable = [market for market in markets if market.tradable]
    try:
        return Prices(venues.feed_of(feed).books(tradable) if tradable else {})
    except DutchbookError as error:
        return Prices(problem=str(error))
