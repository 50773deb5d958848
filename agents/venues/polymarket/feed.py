from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from django.conf import settings

from agents.markets.book import Book
from agents.markets.market import Market
from agents.venues.feed import BookStream
from agents.venues.polymarket import listing, resolutions
from agents.venues.polymarket.books import read_books
from agents.venues.polymarket.endpoints import Endpoints
from agents.venues.polymarket.listing import Selection
from agents.venues.polymarket.market_stream import MarketStream
from agents.venues.polymarket.public_api import Pace, PublicApi
from agents.venues.polymarket.timing import Timing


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
        self._gamma = PublicApi(
            "Polymarket's catalogue", endpoints.gamma, pace or Pace(), settings.POLY_GAMMA_SECRET_HEADERS
        )
        self._clob = PublicApi("Polymarket's order book service", endpoints.clob, pace or Pace())
        self._data = (
            PublicApi("Polymarket's Data API", endpoints.data, pace or Pace()) if endpoints.data else None
        )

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
        return self._with_resolutions(listing.crawl(self._gamma, self._selection))

    def events(self, event_ids: Sequence[str]) -> Iterator[Sequence[Market]]:
        return self._with_resolutions(listing.events(self._gamma, self._selection, event_ids))

    def refresh(self, markets: Sequence[Market]) -> list[Market]:
        found = listing.look_up(self._gamma, markets)
        return resolutions.add_to_refreshed(self._data, found, markets) if self._data else found

    def books(self, markets: Sequence[Market]) -> dict[str, Book]:
        return read_books(self._clob, markets)

    def stream(self) -> BookStream:
        streamed = self._selection.streamed_markets
        return MarketStream(self._clob, self._endpoints.market_stream, streamed, self._timing)

    def _with_resolutions(self, pages: Iterator[list[Market]]) -> Iterator[list[Market]]:
        return resolutions.add_to_catalogue(self._data, pages) if self._data else pages
