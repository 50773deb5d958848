"""Gamma's keyset listings."""

import json
import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

import msgspec

from agents.markets.files import InputError, without_lone_surrogates
from agents.markets.gamma import parse_markets
from agents.markets.market import Market
from agents.venues.feed import FeedError
from agents.venues.polymarket.public_api import PublicApi

logger = logging.getLogger(__name__)

PAGE = 100
# Unless asked, Gamma lists only the first.
VERSIONS = ("v1", "v2")


@dataclass(frozen=True, slots=True)
class Selection:
    """The part of the venue that is watched."""

    # An event needs one of these, if any are given, and this many dollars traded.
    tags: Sequence[str]
    min_volume: int
    # None is no limit.
    max_markets: int | None
    streamed_markets: int | None


class _Page(msgspec.Struct):
    events: msgspec.Raw = msgspec.Raw()
    markets: msgspec.Raw = msgspec.Raw()
    next_cursor: str | None = None


def crawl(gamma: PublicApi, selection: Selection) -> Iterator[list[Market]]:
    """Open events with all their markets, the day's busiest first. Tags take turns, to share the limit."""
    queries = _queries(selection, order="volume24hr", ascending=False)
    turns = zip_longest(*(_pages(gamma, "events", each) for each in queries))
    most = selection.max_markets or math.inf
    seen: set[str] = set()
    for page in chain.from_iterable(turns):
        taken: dict[str, Market] = {}
        event = None
        for market in page or ():
            if market.event.id != event and len(seen) >= most:
                break
            event = market.event.id
            if market.id not in seen:
                seen.add(market.id)
                taken[market.id] = market
        if taken:
            yield list(taken.values())
        if len(seen) >= most:
            logger.info("The catalogue stops at POLY_MAX_MARKETS. Quieter events are left out.")
            return


def events(gamma: PublicApi, selection: Selection, ids: Sequence[str]) -> Iterator[list[Market]]:
    """Those of these events that are open and selected. Under a limit, only a crawl can tell."""
    for start in range(0, 0 if selection.max_markets else len(ids), PAGE):
        for query in _queries(selection, id=ids[start : start + PAGE]):
            yield from _pages(gamma, "events", query)


def look_up(gamma: PublicApi, markets: Sequence[Market]) -> list[Market]:
    """Find markets by id, open or closed.

    Closed markets are a listing of their own. It is asked last, as a cache may still call them open.
    """
    known = {market.id: market for market in markets}
    ids, found = list(known), dict[str, Market]()
    for start in range(0, len(ids), PAGE):
        for closed in (False, True):
            pages = _pages(gamma, "markets", {"id": ids[start : start + PAGE], "closed": closed})
            found |= {market.id: market for market in chain.from_iterable(pages)}
    # This listing says less about a market's event: it lacks the tags, which rules are scoped by.
    return [
        replace(found[key], event=old.event, neg_risk_group=old.neg_risk_group, game_id=old.game_id)
        for key, old in known.items()
        if key in found
    ]


def _queries(selection: Selection, **query: object) -> list[dict[str, object]]:
    query["closed"] = False
    if selection.min_volume:
        query["volume_min"] = selection.min_volume
    return [query | {"tag_slug": tag} for tag in selection.tags] or [query]


def _pages(gamma: PublicApi, kind: str, query: dict[str, object]) -> Iterator[list[Market]]:
    """Each page of a listing.

    Only a missing cursor ends a listing: Gamma shortens pages without saying so.
    """
    query = query | {"version": VERSIONS, "limit": PAGE}
    cursors: set[str] = set()
    while True:
        markets, cursor = _parse(gamma.read("GET", f"/{kind}/keyset", params=query).body, kind)
        yield markets
        if not cursor:
            return
        if cursor in cursors:
            raise FeedError(f"Gamma repeats a page of its {kind}, so the rest cannot be read.")
        cursors.add(cursor)
        query["after_cursor"] = cursor


def _parse(body: bytes, kind: str) -> tuple[list[Market], str | None]:
    try:
        page = _decode(body)
        if not (items := getattr(page, kind)):
            raise InputError(f"it has no {kind}")
        listing = parse_markets(items, unversioned=None)
    except (ValueError, RecursionError, msgspec.DecodeError, InputError) as error:
        raise FeedError(f"Gamma's reply is not a page of {kind}: {error}.") from None
    if len(listing.skipped) >= PAGE and not listing.markets:
        raise FeedError(f"Nothing on a page of Gamma's {kind} can be read. First: {listing.skipped[0]}")
    if listing.skipped:
        logger.info("Skipped %d of Gamma's entries. First: %s", len(listing.skipped), listing.skipped[0])
    return listing.markets, page.next_cursor


def _decode(body: bytes) -> _Page:
    try:
        return msgspec.json.decode(body, type=_Page)
    except msgspec.DecodeError:
        # Half an emoji, a bare control code or a NaN in one market must not cost the others their page.
        lenient = json.loads(body.decode(errors="replace"), strict=False, parse_constant=str)
        return msgspec.json.decode(without_lone_surrogates(json.dumps(lenient).encode()), type=_Page)
