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
    # Markets that are connected share one list. Two lists merge by moving the shorter.
    members: dict[str, list[str]] = {}
    for relation in trusted:
        first = relation.outcomes[0].market
        ours = members.setdefault(first, [first])
        for market, _ in relation.outcomes:
            theirs = members.get(market)
            if theirs is None:
                ours.append(market)
                members[market] = ours
            elif theirs is not ours:
                if len(theirs) > len(ours):
                    ours, theirs = theirs, ours
                ours += theirs
                members.update(dict.fromkeys(theirs, ours))

    components: defaultdict[str, list[Relation]] = defaultdict(list)
    for relation in trusted:
        components[members[relation.outcomes[0].market][0]].append(relation)
    return [Group(tuple(sorted(members[first])), tuple(ties)) for first, ties in components.items()]
