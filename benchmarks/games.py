"""How many two-way winners are related to the spreads on their own game."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from agents.markets.market import Market
from agents.relations.groups import groups_of
from agents.relations.relation import Relation
from agents.relations.text import is_yes_no

SPREADS = ("spreads", "map_handicap", "tennis_set_handicap")


def winners_related(markets: Mapping[str, Market], relations: Iterable[Relation]) -> dict[str, bool]:
    """For each two-way winner whose event has spreads, whether pairs of markets connect it to them all.

    Markets are picked by the venue's own types, and not by what a reader makes of them.
    """
    pairs = (relation for relation in relations if len(relation.outcomes) == 2)
    group_of = {id: number for number, group in enumerate(groups_of(pairs)) for id in group.markets}
    spreads: defaultdict[str, list[str]] = defaultdict(list)
    for market in markets.values():
        if market.sports_type in SPREADS:
            spreads[market.event.id].append(market.id)
    return {
        market.id: all(group_of.get(id, -1) == group_of.get(market.id) for id in spreads[market.event.id])
        for market in markets.values()
        if market.sports_type == "moneyline" and not is_yes_no(market) and market.event.id in spreads
    }
