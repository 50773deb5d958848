"""Finds the markets that pasted addresses, slugs or ids name."""

import re
from collections.abc import Iterable

from django.db.models import Q

from agents.errors import NotFound, Refused
from agents.messages.markets import Catalogue
from agents.models import StoredFeed
from agents.models.catalogue import slug_in

MOST_ADDRESSES = 200


def markets_at(feed: StoredFeed, addresses: Iterable[str]) -> list[str]:
    """The markets that Polymarket addresses, slugs or ids name. An event stands for all its markets."""
    names = [name for address in addresses for name in re.split(r"[\s,;]+", address) if name]
    if not 0 < len(names) <= MOST_ADDRESSES:
        raise Refused(Catalogue.ADDRESS_COUNT(most=MOST_ADDRESSES))
    found: dict[str, None] = {}
    for name in names:
        slug = slug_in(name)
        matches = feed.markets.filter(Q(venue_id=slug) | Q(slug=slug) | Q(event_slug=slug)) if slug else None
        ids = [] if matches is None else list(matches.values_list("venue_id", flat=True))
        if not ids:
            raise NotFound(Catalogue.UNKNOWN_ADDRESS(feed=feed, address=name))
        found |= dict.fromkeys(ids)
    return list(found)
