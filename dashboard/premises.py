"""The relations that a proof rests on, each with its meaning and its address on its group's page."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from django.urls import reverse

from agents.marketdata import catalogue, wording
from agents.models import StoredFeed
from agents.relations.relation import Relation
from agents.research.cards import BASES


@dataclass(frozen=True, slots=True)
class Premise:
    meaning: str
    reason: str
    basis: str
    url: str


def of(feed: StoredFeed, relations: Sequence[Relation]) -> list[Premise]:
    markets = catalogue.markets(
        feed, {key for each in relations for key in each.markets[: wording.MOST_NAMED]}
    )
    return [
        Premise(
            wording.of_relation(each, markets), wording.reason_of(each), str(BASES[each.basis]), url(each)
        )
        for each in relations
    ]


def url(relation: Relation) -> str:
    query = urlencode({"market": relation.markets[0], "relation": relation.key})
    return f"{reverse('group')}?{query}#relation-{relation.key}"
