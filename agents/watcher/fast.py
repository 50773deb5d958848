"""The fast pass: books, screen, opportunities."""

from datetime import timedelta

from agents.arbitrage.solver import ImpossibleRelations
from agents.desk import clock, events, opportunities, trust, venues
from agents.desk.opportunities import Sighting
from agents.markets.book import Book
from agents.models import StoredFeed
from agents.relations.groups import Group
from agents.relations.relation import Basis
from agents.watcher.board import Board

REPORT_EVERY = timedelta(seconds=5)


class FastPass:
    def __init__(self, stored: StoredFeed) -> None:
        self.stored = stored
        self.stream = venues.feed_of(stored).stream()
        self.board: Board | None = None
        self.books: dict[str, Book] = {}
        # The open spells as last stored. Those of an earlier run are closed unless they are seen again.
        keys = opportunities.current(stored).values_list("group_key", flat=True)
        self._open: dict[str, Sighting | None] = dict.fromkeys(keys)
        self._unjudged: dict[str, Group] = {}
        self._report_at = clock.now()

    def adopt(self, board: Board) -> None:
        """Follow a new board's markets, and have its new or changed groups judged."""
        old, self.board = self.board, board
        self.stream.follow(board.likeliest_first())
        self.books = {key: book for key, book in self.books.items() if key in board.markets}
        self._unjudged = {
            key: group
            for key, group in board.groups.items()
            if old is None or key in self._open or key in self._unjudged or not old.same_as(board, key)
        }
        self._unjudged |= board.groups_around(key for key, book in self.books.items() if book.crossed)
        self._record(dict.fromkeys(self._open.keys() - self._unjudged.keys()))

    def step(self, timeout: float) -> None:
        """Wait up to `timeout` seconds for books to change, and judge their groups."""
        if (board := self.board) is None:
            return
        changed = self.stream.changes(0 if self._unjudged else timeout)
        self.books.update((book.market, book) for book in changed if book.market in board.markets)
        self._unjudged |= board.groups_around(book.market for book in changed)
        self._record({key: self._judge(board, key, group) for key, group in self._unjudged.items()})
        self._unjudged = {}
        if clock.now() >= self._report_at:
            self._report(board)

    def _judge(self, board: Board, key: str, group: Group) -> Sighting | None:
        try:
            return board.judge(key, group, self.books)
        except ImpossibleRelations as error:
            keys = [relation.key for relation in error.relations if relation.basis is not Basis.VENUE]
            trust.suspend(
                self.stored, self.stored.relations.filter(key__in=keys), str(error), events.Level.ALARM
            )
            return None

    def _record(self, sightings: dict[str, Sighting | None]) -> None:
        news = {
            key: sighting
            for key, sighting in sightings.items()
            if (sighting != self._open.get(key) if sighting else key in self._open)
        }
        opportunities.record(self.stored, news)
        for key, sighting in news.items():
            if sighting:
                self._open[key] = sighting
            else:
                del self._open[key]

    def _report(self, board: Board) -> None:
        now = clock.now()
        opportunities.current(self.stored).update(last_seen_at=now)
        StoredFeed.objects.filter(pk=self.stored.pk).update(
            books_read_at=now, coverage=board.coverage(self.books, self._open)
        )
        events.announce(None, "feed.read")
        self._report_at = now + REPORT_EVERY
