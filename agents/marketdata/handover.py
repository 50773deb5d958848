"""What the executor is told the moment that it happens, and the streamed books that it may ask for.

These messages are only a short cut. If one is lost, a cycle or a sweep does the same from the database.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from threading import Event

import msgspec

from agents.arbitrage.basket import Basket
from agents.marketdata.opportunities import Sighting
from agents.markets.book import Book
from agents.models import StoredFeed
from agents.platform import bus, clock
from agents.venues.feed import BookStream

EXECUTOR, BOOKS = "executor", "books"


class Window(msgspec.Struct, tag=True, frozen=True):
    """A group is out of line: its best basket at any size, and the books that this was solved on."""

    feed_id: int
    group_key: str
    basket: Basket
    # None unless a healthy socket vouches for all of them. They must then be read again.
    books: dict[str, Book] | None
    seen_at: datetime


class Closed(msgspec.Struct, tag=True, frozen=True):
    """A group is back in line."""

    feed_id: int
    group_key: str


class Approved(msgspec.Struct, tag=True, frozen=True):
    trade_id: int


Message = Window | Closed | Approved

_decoder = msgspec.json.Decoder(Message)


def send(message: Message) -> bool:
    """Tell the executor. False if none is listening."""
    return bus.publish(EXECUTOR, msgspec.json.encode(message)) > 0


def read(message: bytes) -> Message:
    decoded: Message = _decoder.decode(message)
    return decoded


def messages(stop: Event) -> Iterator[Message]:
    return map(read, bus.listen(EXECUTOR, stop))


def offer(
    feed: StoredFeed, key: str, sighting: Sighting | None, books: Mapping[str, Book], stream: BookStream
) -> Sighting | None:
    """Tell the executor of a group's new state. Returns the sighting, marked if it was handed over."""
    if sighting is None:
        send(Closed(feed.pk, key))
        return None
    used = {market: books[market] for market in sighting.basket.markets}
    vouched = _vouched(used) if all(map(stream.healthy, used)) else None
    heard = send(Window(feed.pk, key, sighting.basket, vouched, sighting.seen_at))
    return replace(sighting, handed_over=heard)


def streamed_books(feed: StoredFeed, market_ids: Iterable[str]) -> dict[str, Book] | None:
    """The watcher's books of these markets, if it vouches for them all. They may lack deep levels."""
    reply = bus.ask(BOOKS, msgspec.json.encode((feed.pk, list(market_ids))))
    return msgspec.json.decode(reply, type=dict[str, Book] | None) if reply else None


def serve_books(current: Callable[[int, Sequence[str]], Mapping[str, Book] | None], stop: Event) -> None:
    """Answer `streamed_books` from a function of a feed's id and its markets' ids."""

    def reply_to(question: bytes) -> bytes:
        books = current(*msgspec.json.decode(question, type=tuple[int, list[str]]))
        vouched = books and _vouched(books)
        return msgspec.json.encode(vouched) if vouched else b""

    bus.answer(BOOKS, reply_to, stop)


def _vouched(books: Mapping[str, Book]) -> dict[str, Book] | None:
    """Healthy books, as of now. One that crosses itself is nearly always stale, and must be read again."""
    if any(book.crossed for book in books.values()):
        return None
    return {market: replace(book, at=clock.now()) for market, book in books.items()}
