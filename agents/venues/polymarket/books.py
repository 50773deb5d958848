"""Order books by REST.

A book is dated by the request for it. Its own timestamp may be that of its last change, which is hours old on
a quiet market, and comes from a clock that this machine's need not agree with.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

from agents.markets.book import Book
from agents.markets.clob import TokenBooks, books_of
from agents.markets.files import InputError
from agents.markets.frames import parse_snapshot
from agents.markets.market import Market
from agents.markets.replica import Replica
from agents.markets.replies import entries
from agents.venues.feed import FeedError
from agents.venues.polymarket.public_api import PublicApi, Reply

logger = logging.getLogger(__name__)

# What `POST /books` takes. A market has two.
MOST_TOKENS = 500
BATCH = MOST_TOKENS // 2


def read_books(clob: PublicApi, markets: Sequence[Market]) -> dict[str, Book]:
    wanted = [market for market in markets if all(market.tokens)]
    books: dict[str, Book] = {}
    for start in range(0, len(wanted), BATCH):
        batch = wanted[start : start + BATCH]
        books |= _parse(_ask(clob, (token for market in batch for token in market.tokens)), batch)
    return books


def read_replicas(clob: PublicApi, tokens: Sequence[str]) -> dict[str, Replica]:
    """The books of up to MOST_TOKENS tokens, in the stream's form. A bad one is left out."""
    reply, replicas, unreadable = _ask(clob, tokens), {}, []
    try:
        for entry in entries(reply.body):
            try:
                token, replica = parse_snapshot(entry)
            except InputError as error:
                unreadable.append(error)
            else:
                replica.at, replicas[token] = reply.asked_at.timestamp(), replica
    except InputError as error:
        raise FeedError(f"Polymarket's order books cannot be read. {error}") from None
    _report(unreadable, is_all=not replicas and (len(unreadable) > 1 or not reply.body.startswith(b"[")))
    return replicas


def _ask(clob: PublicApi, tokens: Iterable[str]) -> Reply:
    return clob.read("POST", "/books", json=[{"token_id": token} for token in tokens])


def _parse(reply: Reply, markets: Sequence[Market]) -> dict[str, Book]:
    views = TokenBooks()
    try:
        views.read(reply.body)
    except InputError as error:
        raise FeedError(f"Polymarket's order books cannot be read. {error}") from None
    _report(views.skipped + views.corrupt, is_all=not views.by_token)
    return {key: replace(book, at=reply.asked_at) for key, book in books_of(markets, views.by_token).items()}


def _report(unreadable: Sequence[object], *, is_all: bool) -> None:
    """A bad book is left out. If all are bad, so is the reply."""
    if unreadable and is_all:
        raise FeedError(f"Polymarket's order books cannot be read. First: {unreadable[0]}")
    if unreadable:
        logger.warning("Left out %d unreadable books. First: %s", len(unreadable), unreadable[0])
