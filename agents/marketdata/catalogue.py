"""The stored copy of each feed's markets."""

import hashlib
import secrets
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from django.db import transaction
from django.db.models import Q, QuerySet

from agents.errors import NotFound
from agents.marketdata import trust
from agents.markets.market import Market, Resolution
from agents.markets.recording import require_books
from agents.messages.markets import Catalogue
from agents.models import Position, StoredFeed, StoredMarket, TradeStatus
from agents.models.catalogue import LONGEST_SLUG, words_to_search
from agents.platform import clock, events, rechecks

BATCH = 500
# Few enough rows that an order never waits long for SQLite's one writer.
WRITTEN_AT_ONCE = 100
MOST_ANNOUNCED = 2_000
_REWRITTEN = [
    "event_id",
    "slug",
    "event_slug",
    "question",
    "words",
    "settled",
    "volume",
    "text_hash",
    "digest",
    "data",
    "updated_at",
]

_MARKET = msgspec.json.Decoder(Market)

T = TypeVar("T")


def batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    listed = list(items)
    return (listed[start : start + size] for start in range(0, len(listed), size))


def ensure_feed(name: str) -> StoredFeed:
    """Get or create the feed named "demo" or "polymarket", or that of a recording's folder."""
    kind, key = name, name
    if name not in (StoredFeed.Kind.DEMO, StoredFeed.Kind.POLYMARKET):
        folder = Path(name).expanduser().resolve()
        if not folder.is_dir():
            raise NotFound(Catalogue.UNKNOWN_FEED(name=name))
        require_books(folder)
        kind, key = StoredFeed.Kind.RECORDING, str(folder)
    defaults = {"kind": kind, "seed": secrets.randbits(30), "created_at": clock.now()}
    return StoredFeed.objects.get_or_create(key=key, defaults=defaults)[0]


def rows(feed: StoredFeed, market_ids: Iterable[str]) -> dict[str, StoredMarket]:
    return {
        row.venue_id: row
        for batch in batches(set(market_ids))
        for row in feed.markets.filter(venue_id__in=batch)
    }


def markets(feed: StoredFeed, market_ids: Iterable[str]) -> dict[str, Market]:
    stored = feed.markets.values_list("data", flat=True)
    found = (data for batch in batches(set(market_ids)) for data in stored.filter(venue_id__in=batch))
    return {market.id: market for market in map(_MARKET.decode, found)}


def listed(feed: StoredFeed) -> Iterator[Market]:
    stored = feed.markets.filter(listed=True).values_list("data", flat=True)
    return map(_MARKET.decode, stored.iterator())


def announce(feed: StoredFeed, event_ids: Sequence[str]) -> None:
    """Leave word for the slow pass that these events have new markets."""
    if event_ids:
        with transaction.atomic():
            row = StoredFeed.objects.filter(pk=feed.pk)
            known = row.select_for_update().values_list("announced", flat=True).get()
            row.update(announced=list(dict.fromkeys([*known, *event_ids]))[-MOST_ANNOUNCED:])


def take_announced(feed: StoredFeed) -> list[str]:
    row = StoredFeed.objects.filter(pk=feed.pk)
    if not row.values_list("announced", flat=True).get():
        return []
    with transaction.atomic():
        event_ids: list[str] = row.select_for_update().values_list("announced", flat=True).get()
        row.update(announced=[])
    return event_ids


def busiest(feed: StoredFeed, count: int) -> QuerySet[StoredMarket]:
    """The listed markets with the most volume."""
    ranked = feed.markets.filter(listed=True).order_by("-volume")
    return StoredMarket.objects.filter(pk__in=ranked.values("pk")[:count])


def set_listed(feed: StoredFeed, market_ids: Iterable[str], is_listed: bool) -> None:
    for batch in batches(market_ids):
        moved = feed.markets.filter(venue_id__in=batch).exclude(listed=is_listed)
        moved.update(listed=is_listed, updated_at=clock.now())
        if not is_listed:
            _recheck_if_pending(feed, batch)


def store(feed: StoredFeed, seen: Sequence[Market]) -> None:
    """Save what has changed, and act on any rewritten rules, settlement or dispute."""
    for batch in batches({market.id: market for market in seen}.values(), WRITTEN_AT_ONCE):
        fresh = [_row(feed, market) for market in batch]
        with transaction.atomic():
            _store_batch(feed, fresh)


def _store_batch(feed: StoredFeed, fresh: list[StoredMarket]) -> None:
    known = feed.markets.filter(venue_id__in=[row.venue_id for row in fresh]).defer("data")
    before = {row.venue_id: row for row in known}
    changed = [
        (row, old)
        for row in fresh
        # The venue's listings are cached, so an old copy can arrive after the settlement.
        if (old := before.get(row.venue_id)) is None
        or (old.digest != row.digest and row.settled >= old.settled)
    ]
    StoredMarket.objects.bulk_create(
        [row for row, _ in changed],
        update_conflicts=True,
        update_fields=_REWRITTEN,
        unique_fields=["feed", "venue_id"],
    )
    trust.suspend_rewritten(feed, [old for row, old in changed if old and old.text_hash != row.text_hash])
    trust.check_settlements(feed, [old for row, old in changed if old and row.settled and not old.settled])
    if ending := [row.venue_id for row, old in changed if old and not row.market.is_open]:
        _recheck_if_pending(feed, ending)
    for row, old in changed:
        if old and row.market.resolution is Resolution.DISPUTED:
            _warn_holders(old)
    if any(old for _, old in changed):
        _withdraw_warnings(feed)


def _recheck_if_pending(feed: StoredFeed, market_ids: list[str]) -> None:
    if feed.markets.filter(venue_id__in=market_ids, trades__status=TradeStatus.PENDING).exists():
        rechecks.request(feed)


def _row(feed: StoredFeed, market: Market) -> StoredMarket:
    data = msgspec.json.encode(market)
    row = StoredMarket(
        feed=feed,
        venue_id=market.id,
        event_id=market.event.id,
        slug=market.slug[:LONGEST_SLUG],
        event_slug=market.event.slug[:LONGEST_SLUG],
        question=market.question,
        words=words_to_search(market.event.title, market.question),
        settled=market.payouts is not None,
        volume=int(market.volume),
        text_hash=market.text_hash,
        digest=hashlib.blake2b(data, digest_size=12).hexdigest(),
        data=data.decode(),
        updated_at=clock.now(),
    )
    row.market = market
    return row


def _withdraw_warnings(feed: StoredFeed) -> None:
    """Take the warning of a dispute off each position in which none is left."""
    warned = Position.objects.open().filter(Q(warning__code=Catalogue.DISPUTED), agent__feed=feed)
    for position in warned.with_holdings():
        if all(held.market.market.resolution is not Resolution.DISPUTED for held in position.holdings.all()):
            warned.filter(pk=position.pk).update(warning="")
            events.announce(position.agent, "position.undisputed")


def _warn_holders(market: StoredMarket) -> None:
    warning = Catalogue.DISPUTED(question=market.question)
    holders = Position.objects.filter(holdings__market=market, holdings__shares__gt=0).exclude(
        warning=warning
    )
    for position in holders.distinct():
        Position.objects.filter(pk=position.pk).update(warning=warning)
        events.record(position.agent, "position.disputed", warning, level=events.Level.ALARM)
