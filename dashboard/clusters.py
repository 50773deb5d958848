"""Groups as people see them: an untrusted tie still joins its markets, so that it can be judged."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache

from agents.markets.market import Outcome
from agents.models import StoredFeed, StoredRelation
from agents.models.relations import TRUSTED
from agents.relations.groups import groups_of
from agents.relations.relation import Basis, Kind, Relation


@dataclass(frozen=True, slots=True)
class Cluster:
    markets: tuple[str, ...]
    ties: int = 0
    untrusted: int = 0
    bases: frozenset[Basis] = frozenset()


@dataclass(frozen=True)
class Clusters:
    # The largest first.
    all: list[Cluster]

    @cached_property
    def by_market(self) -> dict[str, Cluster]:
        return {market: cluster for cluster in self.all for market in cluster.markets}

    def around(self, market: str) -> Cluster:
        return self.by_market.get(market) or Cluster((market,))


def of(feed: StoredFeed) -> Clusters:
    return _read(feed.pk, (feed.seed, feed.relations_version))


@lru_cache(maxsize=4)
def _read(feed_id: int, version: tuple[int, int]) -> Clusters:
    """Groups are not stored, and forming them reads every relation, so it is done once for each version."""
    rows = StoredRelation.objects.filter(feed=feed_id, current=True)
    ties = [_bare(*row) for row in rows.values_list("outcomes", "basis")]
    untrusted = [_bare(*row) for row in rows.exclude(TRUSTED).values_list("outcomes", "basis")]
    doubts = Counter(tie.markets[0] for tie in untrusted)
    clusters = [
        Cluster(
            markets=group.markets,
            ties=len(group.relations),
            untrusted=sum(doubts[market] for market in group.markets) if doubts else 0,
            bases=frozenset(tie.basis for tie in group.relations),
        )
        for group in groups_of(ties)
    ]
    return Clusters(sorted(clusters, key=lambda cluster: (-len(cluster.markets), cluster.markets)))


def _bare(outcomes: list[str], basis: str) -> Relation:
    """Only which markets it joins matters here, not how."""
    return Relation(
        Kind.AT_MOST_ONE, tuple(Outcome(text.rpartition(":")[0]) for text in outcomes), Basis(basis)
    )
