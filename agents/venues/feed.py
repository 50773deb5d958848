from collections.abc import Container, Iterator, Sequence
from datetime import datetime
from typing import Protocol

from agents.errors import DutchbookError
from agents.markets.book import Book
from agents.markets.market import Market


class FeedError(DutchbookError):
    """A read failed. It says nothing about any price."""


class BookStream(Protocol):
    """Books as they change. What is written out here is right for a stream that has no sockets.

    One thread calls `changes`, `in_depth`, `healthy` and `close`. The rest may be called from any.
    """

    def follow(self, groups: Sequence[Sequence[Market]]) -> None:
        """Replace the markets that are followed, given in groups, the likeliest first."""

    def changes(self, timeout: float) -> list[Book]:
        """The books that changed since the last call, waiting up to `timeout` seconds for one.

        A newly followed market's book counts as changed. A streamed book is dated by the arrival of its
        frame. Raises FeedError while the feed is down.
        """

    def skim(self, closely: Container[str]) -> None:
        """Let `changes` give only best prices, and leave out books whose best prices have not moved.

        Every change is still reported of the markets that are in `closely` at the time.
        """
        return

    def in_depth(self, book: Book) -> Book:
        """The whole of a book that `changes` gave."""
        return book

    def healthy(self, market_id: str) -> bool:
        """Whether a socket with no known gap covers this market, so that its book needs no second read."""
        return False

    def current(self, market_ids: Sequence[str]) -> dict[str, Book] | None:
        """These markets' books, dated now, if all of them are healthy."""
        return None

    def announced(self) -> list[str]:
        """The ids of the events that have got a new market since the last call."""
        return []

    def streamed(self) -> int:
        """How many markets' changes are being pushed. The rest are polled."""
        return 0

    def is_rationed(self) -> bool:
        """Whether only the likeliest groups are pushed, so that the order given to `follow` matters."""
        return False

    def close(self) -> None: ...


class Feed(Protocol):
    """A source of markets and prices. One instance may be used from several threads."""

    def now(self) -> datetime:
        """The feed's clock, by which books go stale, games start and markets end."""

    def catalogue(self) -> Iterator[Sequence[Market]]:
        """Every listed market, in pages that hold whole events."""

    def events(self, event_ids: Sequence[str]) -> Iterator[Sequence[Market]]:
        """The catalogue's pages for events that the stream has announced."""
        return iter(())

    def refresh(self, markets: Sequence[Market]) -> list[Market]:
        """The same markets as they stand now, settled ones too. One that cannot be found is left out."""

    def books(self, markets: Sequence[Market]) -> dict[str, Book]:
        """Fresh books by market id. A market without a book is left out."""

    def stream(self) -> BookStream: ...
