"""Markets' addresses at Polymarket: making one, and finding the markets that pasted ones name."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from django.db.models import Q

from agents.errors import NotFound, Refused
from agents.markets.market import Market
from agents.messages.markets import Catalogue
from agents.models import StoredFeed
from agents.models.catalogue import LONGEST_SLUG, slug_in

MOST_ADDRESSES = 200
SITE = "https://polymarket.com"


def address_of(feed: StoredFeed, market: Market) -> str:
    """The market's page at Polymarket, or nothing where it has none, as in the demo."""
    if feed.kind == StoredFeed.Kind.DEMO or not market.slug:
        return ""
    path = ("event", market.event.slug, market.slug) if market.event.slug else ("market", market.slug)
    return "/".join([SITE, *(quote(part, safe="") for part in path)])


def markets_at(feed: StoredFeed, addresses: Iterable[str]) -> list[str]:
    """The markets that Polymarket addresses, slugs or ids name. An event stands for all its markets."""
    names = [name for address in addresses for name in re.split(r"[\s,;]+", address) if name]
    if not 0 < len(names) <= MOST_ADDRESSES:
        raise Refused(Catalogue.ADDRESS_COUNT(most=MOST_ADDRESSES))
    found: dict[str, None] = {}
    for name in names:
        slug = slug_in(name)[:LONGEST_SLUG]
        matches = feed.markets.filter(Q(venue_id=slug) | Q(slug=slug) | Q(event_slug=slug)) if slug else None
        ids = [] if matches is None else list(matches.values_list("venue_id", flat=True))
        if not ids:
            raise NotFound(Catalogue.UNKNOWN_ADDRESS(feed=feed, address=name))
        found |= dict.fromkeys(ids)
    return list(found)
