from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache

import msgspec

from agents.markets.book import Book
from agents.markets.clob import TokenBook, TokenBooks, books_of
from agents.markets.gamma import parse_markets
from agents.markets.market import Market
from agents.venues.demo.quotes import Quote, quotes
from agents.venues.demo.schedule import Key, Schedule
from agents.venues.demo.wire import ListedContest
from agents.venues.feed import BookStream, Feed
from agents.venues.polling import PollingStream

# Each contest's books change this often, in turns, so that one poll has few to work out.
REQUOTE_SECONDS = 10
# A few times the number of contests that are open at once.
CACHE_SIZE = 256


class DemoFeed(Feed):
    """The simulated exchange. Two with the same seed and start agree at every moment, in any process."""

    def __init__(
        self, seed: int, started_at: datetime, clock: Callable[[], datetime], poll_seconds: float = 1.0
    ) -> None:
        self._poll_seconds = poll_seconds
        self._schedule = Schedule(seed, started_at.astimezone(UTC))
        self._clock = clock
        self._listed = lru_cache(CACHE_SIZE)(self._list)
        self._token_books = lru_cache(CACHE_SIZE)(self._parse_books)

    def now(self) -> datetime:
        return self._clock()

    def catalogue(self) -> Iterator[Sequence[Market]]:
        moment = self._moment()
        recent = map(self._listed, self._schedule.recent(moment))
        undecided = (listed for listed in recent if moment < listed.contest.decided_at)
        yield parse_markets(self._events_json(undecided, moment)).markets

    def refresh(self, markets: Sequence[Market]) -> list[Market]:
        moment = self._moment()
        reply = self._events_json(self._contests_of(markets, moment), moment)
        found = {market.id: market for market in parse_markets(reply).markets}
        return [found[market.id] for market in markets if market.id in found]

    def books(self, markets: Sequence[Market]) -> dict[str, Book]:
        moment = self._moment()
        by_token: dict[str, TokenBook] = {}
        for listed in self._contests_of(markets, moment):
            by_token |= self._token_books(listed.key, self._quoted_at(listed, moment))
        books = books_of(markets, by_token).values()
        return {book.market: Book(book.market, book.bids, book.asks, moment, book.tick) for book in books}

    def stream(self) -> BookStream:
        return PollingStream(self, self._poll_seconds)

    def _moment(self) -> datetime:
        return max(self._clock(), self._schedule.started_at)

    def _list(self, key: Key) -> ListedContest:
        schedule = self._schedule
        return ListedContest(key, schedule.label(key), schedule.listed_at(key), schedule.contest(key))

    def _contests_of(self, markets: Sequence[Market], moment: datetime) -> list[ListedContest]:
        keys = dict.fromkeys(Key.of(market.id) for market in markets)
        return [self._listed(key) for key in keys if key and self._schedule.has_listed(key, moment)]

    def _quoted_at(self, listed: ListedContest, moment: datetime) -> datetime:
        """When this contest's books last changed."""
        contest = listed.contest
        if moment >= contest.decided_at:
            return contest.decided_at
        if episode := contest.episode(moment):
            return episode.starts_at
        turn = self._schedule.started_at + timedelta(seconds=listed.key.series + 3 * listed.key.number)
        requoted_at = moment - (moment - turn) % timedelta(seconds=REQUOTE_SECONDS)
        news = (*contest.ruled_out_at.values(), *(past.starts_at + past.lasts for past in contest.episodes))
        return max([requoted_at, *(at for at in news if at <= moment)])

    def _events_json(self, contests: Iterable[ListedContest], moment: datetime) -> bytes:
        events = (
            listed.events(moment, _quotes(listed, self._quoted_at(listed, moment))) for listed in contests
        )
        return msgspec.json.encode([event for group in events for event in group])

    def _parse_books(self, key: Key, moment: datetime) -> dict[str, TokenBook]:
        listed = self._listed(key)
        reply = [listed.book(position, quote, moment) for position, quote in _quotes(listed, moment).items()]
        books = TokenBooks()
        books.read(msgspec.json.encode(reply))
        return books.by_token


def _quotes(listed: ListedContest, moment: datetime) -> dict[int, Quote]:
    return quotes(listed.contest, listed.label, moment)
