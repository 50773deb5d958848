"""Groups for display. Untrusted relations join markets too, so that they can be reviewed."""

from dataclasses import dataclass, field
from functools import lru_cache

import msgspec
from django.db.models import BooleanField, ExpressionWrapper, QuerySet, TextField
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast

from agents.models import StoredFeed, StoredMarket, StoredRelation
from agents.models.relations import TRUSTED

Member = StoredRelation.markets.through

# It steps from markets to relations, whose ids it negates, and back. Market to market is quadratic.
_REACHED = f"""
    WITH RECURSIVE reached(id) AS (
        SELECT CAST(%s AS BIGINT)
        UNION
        SELECT CASE WHEN reached.id > 0 THEN -link.storedrelation_id ELSE link.storedmarket_id END
        FROM reached
        JOIN {Member._meta.db_table} link
            ON link.storedmarket_id = reached.id OR link.storedrelation_id = -reached.id
        JOIN {StoredRelation._meta.db_table} stored
            ON stored.id = link.storedrelation_id AND stored."current"
    )
    SELECT id FROM reached WHERE id > 0
"""


@dataclass(slots=True, eq=False)
class Cluster:
    markets: list[str] = field(default_factory=list)
    relations: int = 0
    untrusted: int = 0
    bases: set[str] = field(default_factory=set)


def markets_around(market: StoredMarket) -> QuerySet[StoredMarket]:
    """All markets connected to this one, in one query however long the chain."""
    return StoredMarket.objects.filter(pk__in=RawSQL(_REACHED, [market.pk]))


def relations_among(markets: list[StoredMarket]) -> QuerySet[StoredRelation]:
    members = Member.objects.filter(storedmarket__in=markets)
    return StoredRelation.objects.filter(pk__in=members.values("storedrelation"), current=True)


def of(feed: StoredFeed) -> list[Cluster]:
    """The feed's groups, largest first."""
    return _read(feed.pk, (feed.seed, feed.relations_version))


@lru_cache(maxsize=4)
def _read(feed_id: int, version: tuple[int, int]) -> list[Cluster]:
    """Form the groups from all of a feed's relations. The result is cached for each version.

    It works on bare columns: building Relations for `groups_of` takes several times as long.
    """
    rows = StoredRelation.objects.filter(feed=feed_id, current=True).values_list(
        Cast("outcomes", TextField()), "basis", ExpressionWrapper(TRUSTED, BooleanField())
    )
    homes: dict[str, Cluster] = {}
    for outcomes, basis, trusted in rows:
        cluster = _join(homes, [text.rpartition(":")[0] for text in msgspec.json.decode(outcomes)])
        cluster.relations += 1
        cluster.untrusted += not trusted
        cluster.bases.add(basis)
    return sorted(set(homes.values()), key=lambda cluster: (-len(cluster.markets), min(cluster.markets)))


def _join(homes: dict[str, Cluster], markets: list[str]) -> Cluster:
    cluster = homes.get(markets[0]) or Cluster()
    for market in markets:
        other = homes.get(market)
        if other is None:
            homes[market] = cluster
            cluster.markets.append(market)
        elif other is not cluster:
            if len(other.markets) > len(cluster.markets):
                cluster, other = other, cluster
            homes.update(dict.fromkeys(other.markets, cluster))
            cluster.markets += other.markets
            cluster.relations += other.relations
            cluster.untrusted += other.untrusted
            cluster.bases |= other.bases
    return cluster
