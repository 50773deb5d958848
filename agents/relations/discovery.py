"""Finds the relations among a set of markets."""

from collections import defaultdict
from collections.abc import Iterable

from agents.markets.market import Market, Outcome
from agents.relations.relation import Basis, Kind, Relation


class Discovery:
    """Finds relations again and again, for a catalogue that changes."""

    def relations(self, markets: Iterable[Market]) -> list[Relation]:
        groups: defaultdict[str, set[str]] = defaultdict(set)
        for market in markets:
            if market.neg_risk_group:
                groups[market.neg_risk_group].add(market.id)
        reason = "Polymarket lets at most one market of a neg-risk event resolve YES."
        return [
            Relation(Kind.AT_MOST_ONE, tuple(map(Outcome, sorted(ids))), Basis.VENUE, reason)
            for _, ids in sorted(groups.items())
            if len(ids) > 1
        ]


def discover(markets: Iterable[Market]) -> list[Relation]:
    return Discovery().relations(markets)
