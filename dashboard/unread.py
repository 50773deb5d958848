"""The passages that keep a relation from being verified, as its markets write them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agents.markets.market import Market
from agents.models import StoredFeed, StoredRelation
from agents.models.relations import VERIFIED
from agents.relations.relation import Relation


class Passage(NamedTuple):
    text: str
    # The questions of the markets that have it, unless all do.
    only_in: list[str]


def passages(relation: Relation, markets: Mapping[str, Market]) -> list[Passage]:
    """Each unread passage once, however many of the markets have it."""
    holders = defaultdict[str, list[Market]](list)
    for unread in relation.unread:
        holders[unread.text].append(markets[unread.market])
    return [
        Passage(
            _as_written(text, found[0]),
            [market.question for market in found] if len(found) < len(relation.outcomes) else [],
        )
        for text, found in holders.items()
    ]


def in_proof(feed: StoredFeed, relations: Sequence[Relation]) -> list[tuple[StoredRelation, list[Passage]]]:
    """The unread passages of a proof's relations that are trusted and not verified."""
    rows = feed.relations.filter(~VERIFIED, key__in=[relation.key for relation in relations]).order_by("pk")
    return [(row, passages(row.relation, row.markets_by_id())) for row in rows if row.trusted]


def _as_written(text: str, market: Market) -> str:
    """Find a passage, stored in lower case and without quotes, in the market's own text."""
    pattern = re.compile(r"\W+".join(re.findall(r"\w+", text)) + r"\S*", re.IGNORECASE)
    found = filter(None, map(pattern.search, (market.question, market.rules))) if text[0].isalnum() else ()
    return next((match[0] for match in found), text)
