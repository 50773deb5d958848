"""What people have decided against some markets being related. Whoever relates them sees that first."""

from collections.abc import Collection

from agents.marketdata import wording
from agents.messages.markets import Trust
from agents.models import Candidate, StoredFeed
from agents.relations.relation import Relation


def between(feed: StoredFeed, market_ids: Collection[str], key: str = "") -> list[str]:
    """Each dismissal or distrust that involves two of these markets. `key` names a relation of them."""
    among = set(market_ids)
    dismissals: list[str] = [
        Trust.DISMISSED(actor=pair.dismissed_by, first=pair.first.question, second=pair.second.question)
        for pair in _dismissed(feed, among)
    ]
    distrusted = feed.relations.exclude(distrusted_at=None).select_related("distrusted_by").order_by("pk")
    return dismissals + [
        Trust.DISTRUSTED(actor=row.distrusted_by, relation=wording.on_feed(feed, row.relation))
        for row in distrusted
        if (row.current or row.key == key) and len(among.intersection(row.relation.markets)) > 1
    ]


def against(feed: StoredFeed, relation: Relation) -> list[str]:
    """All that trusting this relation would overrule, its own suspension included."""
    suspensions = feed.relations.filter(key=relation.key).exclude(suspension="")
    return [*between(feed, relation.markets, relation.key), *suspensions.values_list("suspension", flat=True)]


def lift_dismissals(feed: StoredFeed, relation: Relation) -> None:
    lifted = [pair.pk for pair in _dismissed(feed, set(relation.markets))]
    Candidate.objects.filter(pk__in=lifted).update(dismissed_by=None)


def _dismissed(feed: StoredFeed, among: set[str]) -> list[Candidate]:
    pairs = Candidate.objects.dismissed(feed).defer("first__data", "second__data")
    return [pair for pair in pairs if among >= {pair.first.venue_id, pair.second.venue_id}]
