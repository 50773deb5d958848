import threading
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime

from agents.markets.book import Book

# The watcher keeps this many levels a side. It only finds groups: an agent prices whole books.
DEPTH = 10


class LatestBooks:
    """Where the sockets and the rotation leave books for the watcher. However slow it is, none is lost."""

    def __init__(self) -> None:
        self._arrival = threading.Condition()
        self._followed: Collection[str] = ()
        self._books: dict[str, Book] = {}
        self._changed: dict[str, Book] = {}

    def keep_only(self, market_ids: Collection[str]) -> None:
        with self._arrival:
            self._followed = market_ids
            for key in [key for key in self._books if key not in market_ids]:
                del self._books[key]
                self._changed.pop(key, None)

    def put(self, books: Iterable[Book]) -> None:
        """Store books, but not from a read that was under way when a socket sent a newer one."""
        with self._arrival:
            for book in books:
                known = self._books.get(book.market)
                if book.market not in self._followed or (known and known.at > book.at):
                    continue
                if known and book.same_offers(known):
                    # One copy of the levels serves both the watcher and this.
                    self._books[book.market] = replace(known, at=book.at)
                else:
                    self._books[book.market] = self._changed[book.market] = book
            if self._changed:
                self._arrival.notify_all()

    def withdraw(self, market_ids: Iterable[str], at: datetime) -> None:
        """Report these books as empty, unless something newer than `at` vouches for them."""
        with self._arrival:
            self.put([Book(key, (), (), at) for key in market_ids if key in self._books])

    def withdraw_all(self, at: datetime) -> None:
        with self._arrival:
            self.withdraw(list(self._books), at)

    def take(self, timeout: float) -> list[Book]:
        with self._arrival:
            self._arrival.wait_for(lambda: self._changed, timeout)
            changed, self._changed = self._changed, {}
        return list(changed.values())
