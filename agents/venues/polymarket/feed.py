import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from django.conf import settings

from agents.markets.book import Book
from agents.markets.clob import TokenBooks, books_of
from agents.markets.files import InputError
from agents.markets.market import Market
from agents.venues.feed import BookStream, FeedError
from agents.venues.polymarket import listing
from agents.venues.polymarket.endpoints import Endpoints
from agents.venues.polymarket.listing import Selection
from agents.venues.polymarket.market_stream import MarketStream
from agents.venues.polymarket.public_api import Pace, PublicApi
from agents.venues.polymarket.rotation import BATCH
from agents.venues.polymarket.timing import Timing

logger = logging.getLogger(__name__)


class PolymarketFeed:
    """The venue's public markets and prices. It needs no key."""

    def __init__(
        self,
        endpoints: Endpoints,
        selection: Selection,
        pace: Pace | None = None,
        timing: Timing | None = None,
    ) -> None:
        self._endpoints = endpoints
        self._selection = selection
        self._timing = timing or Timing()
        self._gamma = PublicApi("Polymarket's catalogue", endpoints.gamma, pace or Pace())
        self._clob = PublicApi("Polymarket's order book service", endpoints.clob, pace or Pace())

    @classmethod
    def from_settings(cls, pace: Pace | None = None, timing: Timing | None = None) -> "PolymarketFeed":
        selection = Selection(
            settings.POLY_TAGS,
            settings.POLY_MIN_VOLUME,
            settings.POLY_MAX_MARKETS,
            settings.POLY_STREAMED_MARKETS,
        )
        return cls(Endpoints.from_settings(), selection, pace, timing)

    def now(self) -> datetime:
        return datetime.now(UTC)

    def catalogue(self) -> Iterator[Sequence[Market]]:
        return listing.crawl(self._gamma, self._selection)

    def refresh(self, markets: Sequence[Market]) -> list[Market]:
        return listing.look_up(self._gamma, markets)

    def books(self, markets: Sequence[Market]) -> dict[str, Book]:
        wanted = [market for market in markets if all(market.tokens)]
        books: dict[str, Book] = {}
        for start in range(0, len(wanted), BATCH):
            books |= self._read_books(wanted[start : start + BATCH])
        return books

    def stream(self) -> BookStream:
        streamed = self._selection.streamed_markets
        return MarketStream(self, self._endpoints.market_stream, streamed, self._timing)

    def _read_books(self, markets: Sequence[Market]) -> dict[str, Book]:
        """A book is dated by the request.

        Its own timestamp may be that of its last change, which is hours old on a quiet market, and comes
        from a clock that this machine's need not agree with.
        """
        tokens = [{"token_id": token} for market in markets for token in market.tokens]
        reply = self._clob.read("POST", "/books", json=tokens)
        views = TokenBooks()
        try:
            views.read(reply.body)
        except InputError as error:
            raise FeedError(f"Polymarket's order books cannot be read. {error}") from None
        if unreadable := views.skipped + views.corrupt:
            if not views.by_token:
                raise FeedError(f"Polymarket's order books cannot be read. First: {unreadable[0]}")
            logger.warning("Left out %d unreadable books. First: %s", len(unreadable), unreadable[0])
        books = books_of(markets, views.by_token)
        return {key: replace(book, at=reply.asked_at) for key, book in books.items()}
