from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Protocol

from agents.errors import DutchbookError
from agents.markets.book import Book
from agents.markets.market import Market


class FeedError(DutchbookError):
    """A read failed. It says nothing about any price."""


class BookStream(Protocol):
    def follow(self, markets: Sequence[Market]) -> None:
        """Replace the markets that are followed, given likeliest first."""

    def changes(self, timeout: float) -> list[Book]:
        """The books that changed since the last call, waiting up to `timeout` seconds for one.

        A newly followed market's book counts as changed. A streamed book is dated by the arrival of its
        frame. Raises FeedError while the feed is down.
        """

    def healthy(self, market_id: str) -> bool:
        """Whether a socket with no known gap covers this market, so that its book needs no second read."""

    def streamed(self) -> int:
        """How many markets' changes are being pushed. The rest are polled."""

    def close(self) -> None: ...


class Feed(Protocol):
    """A source of markets and prices. One instance may be used from several threads."""

    def now(self) -> datetime:
        """The feed's clock, by which books go stale, games start and markets end."""

    def catalogue(self) -> Iterator[Sequence[Market]]:
        """Every listed market, in pages that hold whole events."""

    def refresh(self, markets: Sequence[Market]) -> list[Market]:
        """The same markets as they stand now, settled ones too. One that cannot be found is left out."""

    def books(self, markets: Sequence[Market]) -> dict[str, Book]:
        """Fresh books by market id. A market without a book is left out."""

    def stream(self) -> BookStream: ...
