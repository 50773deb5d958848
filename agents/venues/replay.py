from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from agents.markets.book import Book
from agents.markets.market import Market
from agents.markets.tape import Frame, Scene, read_tape
from agents.venues.feed import BookStream, Feed, FeedError


class ReplayFeed(Feed, BookStream):
    """A recording over time, as a feed and as its one stream. No frame is applied before its time."""

    def __init__(self, folder: Path | str) -> None:
        self.share_read = 0.0
        self.header, first, self._frames = read_tape(folder, partial(setattr, self, "share_read"))
        # Goes up with each frame that changes the catalogue.
        self.catalogue_version = 0
        self._next: Frame | None = first
        self._now = first.at
        self._scene = Scene(first.at)
        self._followed: set[str] = set()
        self._changed: dict[str, None] = {}
        self.advance(first.at)

    @property
    def next_change_at(self) -> datetime | None:
        """When to advance to next, or None once the recording is over."""
        return self._next.at if self._next else None

    @property
    def frame_at(self) -> datetime:
        """The time of the last frame that was applied."""
        return self._scene.at

    @property
    def is_down(self) -> bool:
        return self._scene.down

    def sleep(self, seconds: float) -> None:
        self.advance(self._now + timedelta(seconds=seconds))

    def advance(self, to: datetime) -> None:
        self._now = max(self._now, to)
        while self._next and self._next.at <= self._now:
            self._scene.apply(self._next)
            self.catalogue_version += bool(self._next.markets or self._next.delisted)
            self._changed |= dict.fromkeys(book.market for book in self._next.books)
            self._next = next(self._frames, None)

    def now(self) -> datetime:
        return self._now

    def catalogue(self) -> Iterator[Sequence[Market]]:
        yield [market for key, market in self._scene.markets.items() if key not in self._scene.delisted]

    def refresh(self, markets: Sequence[Market]) -> list[Market]:
        return [self._scene.markets[market.id] for market in markets if market.id in self._scene.markets]

    def books(self, markets: Sequence[Market]) -> dict[str, Book]:
        self._require_up()
        return {market.id: self._book(market.id) for market in markets if market.id in self._scene.books}

    def stream(self) -> "ReplayFeed":
        return self

    def follow(self, groups: Sequence[Sequence[Market]]) -> None:
        markets = [market for group in groups for market in group]
        self._changed |= dict.fromkeys(market.id for market in markets if market.id not in self._followed)
        self._followed = {market.id for market in markets}

    def changes(self, timeout: float) -> list[Book]:
        self._require_up()
        changed, self._changed = self._changed, {}
        return [self._book(key) for key in changed if key in self._followed]

    def streamed(self) -> int:
        return len(self._followed)

    def close(self) -> None:
        self._followed = set()

    def _book(self, key: str) -> Book:
        """A market's book at the replay's time.

        Each frame vouches for every book, so books go stale only across a gap in the recording.
        """
        book = self._scene.books.get(key)
        return replace(book, at=self._scene.at) if book else Book(key, (), (), self._scene.at)

    def _require_up(self) -> None:
        if self._scene.down:
            raise FeedError("The feed was down at this point of the recording.")
