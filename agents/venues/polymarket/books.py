"""Order books by REST.

A book is dated by the request for it. Its own timestamp may be that of its last change, which is hours old on
a quiet market, and comes from a clock that this machine's need not agree with.
"""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

from agents.markets.book import Book
from agents.markets.clob import TokenBooks, books_of, fingerprints
from agents.markets.files import InputError
from agents.markets.market import Market
from agents.venues.feed import FeedError
from agents.venues.polymarket.latest import DEPTH
from agents.venues.polymarket.public_api import PublicApi, Reply

logger = logging.getLogger(__name__)

# `POST /books` takes 500 tokens, and a market has two.
BATCH = 250


def read_books(clob: PublicApi, markets: Sequence[Market]) -> dict[str, Book]:
    wanted = [market for market in markets if all(market.tokens)]
    books: dict[str, Book] = {}
    for start in range(0, len(wanted), BATCH):
        batch = wanted[start : start + BATCH]
        books |= _parse(_ask(clob, batch), batch)
    return books


class Skimmer:
    """Reads the top of the same books again and again. Most have not changed, and are not parsed again."""

    def __init__(self, clob: PublicApi) -> None:
        self._clob = clob
        self._last: dict[str, tuple[int, Book]] = {}

    def read(self, batch: Sequence[Market]) -> dict[str, Book]:
        reply = _ask(self._clob, batch)
        if not (views := fingerprints(reply.body)):
            # Either no market has a book or the reply is unreadable, which parsing tells apart.
            return _parse(reply, ())
        marks = {
            market.id: hash(tuple(views[token][0] if token in views else None for token in market.tokens))
            for market in batch
        }
        changed = [each for each in batch if self._last.get(each.id, (None,))[0] != marks[each.id]]
        entries = [views[token][1] for market in changed for token in market.tokens if token in views]
        books = _parse(reply._replace(body=b"[%s]" % b",".join(entries)), changed, sound=True)
        for market in changed:
            self._last.pop(market.id, None)
        for key, book in books.items():
            self._last[key] = marks[key], replace(book, bids=book.bids[:DEPTH], asks=book.asks[:DEPTH])
        return {key: replace(self._last[key][1], at=reply.asked_at) for key in marks if key in self._last}

    def keep_only(self, market_ids: Collection[str]) -> None:
        self._last = {key: last for key, last in self._last.items() if key in market_ids}


def _ask(clob: PublicApi, batch: Sequence[Market]) -> Reply:
    return clob.read("POST", "/books", json=[{"token_id": token} for each in batch for token in each.tokens])


def _parse(reply: Reply, markets: Sequence[Market], *, sound: bool = False) -> dict[str, Book]:
    """A bad book is left out. If all are bad, so is the reply, unless it is known to be `sound`."""
    views = TokenBooks()
    try:
        views.read(reply.body)
    except InputError as error:
        raise FeedError(f"Polymarket's order books cannot be read. {error}") from None
    if unreadable := views.skipped + views.corrupt:
        if not (views.by_token or sound):
            raise FeedError(f"Polymarket's order books cannot be read. First: {unreadable[0]}")
        logger.warning("Left out %d unreadable books. First: %s", len(unreadable), unreadable[0])
    return {key: replace(book, at=reply.asked_at) for key, book in books_of(markets, views.by_token).items()}
