from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from agents.relations.relation import Relation


@dataclass(frozen=True, slots=True)
class Group:
    """Markets connected by trusted relations."""

    markets: tuple[str, ...]
    relations: tuple[Relation, ...]


def groups_of(relations: Iterable[Relation]) -> list[Group]:
    """The connected components of the trusted relations, each with its markets sorted."""
    trusted = [relation for relation in relations if relation.trusted]
    parents: dict[str, str] = {}

    def root(market: str) -> str:
        while (parent := parents.setdefault(market, market)) != market:
            parents[market] = parents[parent]
            market = parent
        return market

    for relation in trusted:
        first, *others = relation.markets
        for market in others:
            parents[root(market)] = root(first)

    components: defaultdict[str, list[Relation]] = defaultdict(list)
    for relation in trusted:
        components[root(relation.outcomes[0].market)].append(relation)
    return [
        Group(tuple(sorted({market for tie in ties for market in tie.markets})), tuple(ties))
        for ties in components.values()
    ]
