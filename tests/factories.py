"""Small builders of markets and books, for any test."""

import hashlib
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from agents.markets.book import Book, Level
from agents.markets.fees import FeeSchedule
from agents.markets.market import Event, Market

NOW = datetime(2026, 3, 11, 12, tzinfo=UTC)


def market(id, question=None, *, event="event", fee_rate=None, **fields):
    """An open, fee-free market that ends 30 days after NOW. Any field of Market can be given.

    `event` is an Event or an event's id.
    """
    id = str(id)
    digest = hashlib.sha256(id.encode()).hexdigest()
    defaults = {
        "slug": f"market-{id}",
        "condition_id": f"0x{digest}",
        "tokens": (str(int(digest, 16) & ~1), str(int(digest, 16) | 1)),
        "created_at": NOW - timedelta(days=30),
        "ends_at": NOW + timedelta(days=30),
    }
    if fee_rate is not None:
        defaults["fees"] = FeeSchedule(Decimal(str(fee_rate)))
    if not isinstance(event, Event):
        event = Event(str(event), slug=str(event), title=f"Event {event}")
    return Market(id=id, event=event, question=question or f"Will {id} happen?", **defaults | fields)


def book(id, bids=(), asks=(), *, at=NOW, tick=None):
    """A book in YES prices.

    Each side is (price, size) pairs in any order, a {price: size} dict, or one price for 100 shares.
    """
    return Book(str(id), _levels(bids)[::-1], _levels(asks), at, tick and Decimal(str(tick)))


def _levels(side):
    if isinstance(side, str | float | Decimal):
        side = {side: 100}
    pairs = dict(side or ()).items()
    return tuple(sorted(Level(Decimal(str(price)), Decimal(str(size))) for price, size in pairs))
