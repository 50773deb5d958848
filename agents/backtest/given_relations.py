"""Carries what people have said of relations from a desk into a replay."""

from dataclasses import replace

from django.db.models import Q

from agents.backtest.results import GivenRelations
from agents.marketdata import catalogue, relations, trust
from agents.models import StoredFeed
from agents.models.relations import Grounds
from agents.platform import clock
from agents.relations.relation import Basis


def of_desk(feed: StoredFeed) -> GivenRelations:
    """The relations that a desk trusts beyond its readers', and those of theirs that it does not."""
    found = Q(basis__in=relations.DISCOVERED)
    rows = feed.relations.order_by("pk")
    unanswered = Q(basis=Basis.MODEL, distrusted_at=None)
    # An event that has gained a market has a new relation, whose standing is the one that counts.
    listed = feed.markets.filter(relations__basis=Basis.VENUE, relations__current=True)
    replaced = rows.filter(basis=Basis.VENUE, current=False, markets__in=listed).values("pk")
    return GivenRelations(
        added=tuple(row.relation for row in rows.trusted().exclude(found).filter(current=True)),
        confirmed=tuple(row.relation for row in rows.trusted().filter(found, confirmed_at__isnull=False)),
        distrusted=tuple(row.relation for row in rows.untrusted().exclude(unanswered | Q(pk__in=replaced))),
    )


class Overlay:
    """Lays given relations over a replay's own, each as soon as the tape has shown its markets."""

    def __init__(self, feed: StoredFeed, given: GivenRelations) -> None:
        self._feed = feed
        self._to_add = {relation.key: relation for relation in given.added}
        self._confirmed = [relation.key for relation in given.confirmed]
        self._distrusted = [relation.key for relation in given.distrusted]
        # A neg-risk event may have other markets on the tape than it has now, and so another key.
        self._distrusted_events = [
            market for each in given.distrusted if each.basis is Basis.VENUE for market in each.markets
        ]

    def apply(self) -> bool:
        """Returns whether anything has changed. Call it after each reading of the catalogue."""
        changed = self._add() + self._confirm() + self._distrust()
        if changed:
            trust.changed(self._feed)
        return bool(changed)

    def _add(self) -> int:
        known = catalogue.rows(self._feed, (key for each in self._to_add.values() for key in each.markets))
        ready = {key: each for key, each in self._to_add.items() if all(map(known.get, each.markets))}
        for key, relation in ready.items():
            del self._to_add[key]
            if not self._feed.relations.filter(key=key).exists():
                # The readers would retire one that claims to be theirs.
                basis = Basis.PERSON if relation.basis in relations.DISCOVERED else relation.basis
                relations.insert(self._feed, replace(relation, basis=basis))
            self._confirmed.append(key)
        return len(ready)

    def _confirm(self) -> int:
        waiting = self._feed.relations.filter(confirmed_at=None)
        return sum(
            waiting.filter(key__in=keys).update(confirmed_at=clock.now(), verified_by=Grounds.PERSON)
            for keys in catalogue.batches(self._confirmed)
        )

    def _distrust(self) -> int:
        matches = [Q(key__in=keys) for keys in catalogue.batches(self._distrusted)] + [
            Q(basis=Basis.VENUE, markets__venue_id__in=ids)
            for ids in catalogue.batches(self._distrusted_events)
        ]
        waiting = self._feed.relations.filter(distrusted_at=None)
        return sum(waiting.filter(match).update(distrusted_at=clock.now()) for match in matches)
