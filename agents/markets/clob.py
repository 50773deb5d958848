"""Order books from the CLOB's JSON."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import msgspec

from agents.markets.book import Book, Level, mirrored
from agents.markets.market import Market
from agents.markets.numbers import NumberError, number, tick_size
from agents.markets.replies import Json, Skipped, entries, excerpt

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# As milliseconds this is 1973, and as seconds it is past the year 5000.
SMALLEST_MILLISECONDS = 10**11


class LevelJson(msgspec.Struct, gc=False):
    price: str | float
    size: str | float


class _BookJson(msgspec.Struct, gc=False):
    asset_id: str | int
    timestamp: str | int
    bids: list[LevelJson] | None = None
    asks: list[LevelJson] | None = None
    tick_size: str | float | None = None


_BOOK = msgspec.json.Decoder(_BookJson)


class TokenBook(NamedTuple):
    """One token's view of its market's book, in that token's prices, best level first."""

    bids: tuple[Level, ...]
    asks: tuple[Level, ...]
    at: datetime
    tick: Decimal | None = None

    @property
    def crossed(self) -> bool:
        """Whether its bid is above its ask. The venue would have matched them, so it is bad data."""
        return bool(self.bids and self.asks and self.bids[0].price > self.asks[0].price)


@dataclass(slots=True)
class TokenBooks:
    by_token: dict[str, TokenBook] = field(default_factory=dict)
    # Entries without the shape of a book.
    skipped: list[Skipped] = field(default_factory=list)
    # Books with an impossible price or size, which casts doubt on their source.
    corrupt: list[Skipped] = field(default_factory=list)

    def read(self, reply: Json) -> None:
        """Add the books of a `POST /books` or `GET /book` reply. Of two for one token, the newer is kept."""
        for entry in entries(reply):
            try:
                raw = _BOOK.decode(entry)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                self.skipped.append(Skipped(f"book {excerpt(entry)}", str(error)))
            else:
                self._add(str(raw.asset_id), raw)

    def _add(self, token: str, raw: _BookJson) -> None:
        try:
            tick = tick_size(raw.tick_size) if raw.tick_size else None
            book = TokenBook(_levels(raw.bids)[::-1], _levels(raw.asks), _time(raw.timestamp), tick)
        except ValueError as error:
            problems = self.corrupt if isinstance(error, NumberError) else self.skipped
            problems.append(Skipped(f"the book of token {token}", str(error)))
            return
        known = self.by_token.get(token)
        if known is None or known.at <= book.at:
            self.by_token[token] = book


def books_of(markets: Iterable[Market], by_token: Mapping[str, TokenBook]) -> dict[str, Book]:
    books = (
        one_book(market.id, *map(by_token.get, market.tokens)) for market in markets if all(market.tokens)
    )
    return {book.market: book for book in books if book}


def one_book(market: str, yes: TokenBook | None, no: TokenBook | None) -> Book | None:
    """A market's book from either token's view, or from both.

    With both, each side comes from the token that would be bought. No order then counts twice,
    and two views that disagree show as a crossed book. A view that crosses itself leaves no book at all.
    """
    if any(view and view.crossed for view in (yes, no)):
        return None
    if yes and no:
        newer = max(yes, no, key=lambda view: view.at)
        return Book(
            market, mirrored(no.asks), yes.asks, min(yes.at, no.at), newer.tick or yes.tick or no.tick
        )
    if no:
        return Book(market, mirrored(no.asks), mirrored(no.bids), no.at, no.tick)
    return Book(market, yes.bids, yes.asks, yes.at, yes.tick) if yes else None


def _levels(raw: list[LevelJson] | None) -> tuple[Level, ...]:
    """Cheapest first, whatever order they came in. Nothing trades at 0 or 1, and a price counts once."""
    sizes = {parse_price(level.price): parse_size(level.size) for level in raw or ()}
    return tuple([Level(price, size) for price, size in sorted(sizes.items()) if size and 0 < price < 1])


# The same few prices recur all over the venue, so the caches save memory as well as time.
@lru_cache(maxsize=2**14)
def parse_price(value: str | float) -> Decimal:
    return _without_noise(number(value, "price", 0, 1))


@lru_cache(maxsize=2**14)
def parse_size(value: str | float) -> Decimal:
    return _without_noise(number(value, "size"))


def _without_noise(exact: Decimal) -> Decimal:
    """A script that saved 1 - 0.7 as 0.30000000000000004 meant 0.3."""
    rounded = round(exact, 9)
    return exact if rounded == exact else rounded.normalize() + 0


@lru_cache(maxsize=2**10)
def _time(timestamp: str | int) -> datetime:
    try:
        if isinstance(timestamp, str) and not timestamp.isdecimal():
            moment = datetime.fromisoformat(timestamp)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        count = int(timestamp)
        return EPOCH + timedelta(milliseconds=count if count >= SMALLEST_MILLISECONDS else count * 1000)
    except (ValueError, OverflowError):
        raise ValueError(f"its timestamp {timestamp!r:.40} is not a time") from None
