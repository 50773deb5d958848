"""The contradiction check, which every relation passes before a person's word can make it trusted."""

from collections.abc import Sequence

from agents.arbitrage.worlds import ImpossibleRelations, TangledRelations, ruled_out
from agents.errors import NotFound, Refused
from agents.marketdata import catalogue, relations, trust, wording
from agents.messages.markets import Catalogue, Trust
from agents.models import StoredFeed
from agents.platform import events
from agents.relations.checking import contradicted
from agents.relations.files import validate
from agents.relations.groups import Group, groups_of
from agents.relations.relation import Basis, Relation

MOST_NAMED = 2


def check(feed: StoredFeed, relation: Relation, *, replacing: Relation | None = None) -> list[Relation]:
    """Raise an error if results or trusted relations contradict this one. Returns the rest of its group."""
    validate(relation.kind, relation.outcomes)
    markets = catalogue.markets(feed, relation.markets)
    if missing := set(relation.markets) - markets.keys():
        raise NotFound(Catalogue.UNKNOWN_MARKETS(feed=feed, ids=", ".join(sorted(missing))))
    if contradicted(relation, markets):
        raise Refused(Trust.SETTLED_AGAINST())
    left_out = {relation.key, (replacing or relation).key}
    group = relations.group_around(feed, relation.markets, most=None)
    others = [each for each in group.relations if each.key not in left_out]
    if contradiction := _contradiction(feed, relation, others):
        raise Refused(Trust.CORRECT_IT(contradiction=contradiction))
    return others


def suspend_contradicted(feed: StoredFeed, trusted: Sequence[Relation]) -> bool:
    """Suspend each relation of a person or a model that others have come to contradict, the newest first.

    Readers find new relations, and suspended readers come back. Returns whether any was suspended.
    """
    suspended = False
    for group in filter(_is_suspect, groups_of(trusted)):
        kept = list(group.relations)
        for relation in filter(_is_asserted, reversed(group.relations)):
            others = [each for each in kept if each is not relation]
            if contradiction := _contradiction(feed, relation, others):
                reason = Trust.IT_SAID(contradiction=contradiction, reason=relation.reason)
                trust.suspend(feed, feed.relations.filter(key=relation.key), reason, events.Level.ALARM)
                kept, suspended = others, True
    return suspended


def _is_asserted(relation: Relation) -> bool:
    return relation.basis in (Basis.PERSON, Basis.MODEL)


def _is_suspect(group: Group) -> bool:
    try:
        return any(map(_is_asserted, group.relations)) and bool(ruled_out(group.relations))
    except (ImpossibleRelations, TangledRelations):
        return False  # Neither can prove a basket, and the fast pass reports the first.


def _contradiction(feed: StoredFeed, relation: Relation, others: list[Relation]) -> str:
    """Why the relation cannot hold beside the others, or nothing."""
    try:
        impossible = ruled_out([*others, relation])
    except ImpossibleRelations as error:
        clashing = [each for each in error.relations if each is not relation][:MOST_NAMED]
        markets = catalogue.markets(feed, (market for each in clashing for market in each.markets))
        said = " ".join(wording.of_relation(each, markets) for each in clashing)
        return Trust.NO_OUTCOME(relations=said)
    # With one outcome impossible, a plain bet on its opposite would be "proved" a sure profit.
    if impossible and (newly := impossible - ruled_out(others)):
        outcome = min(newly, key=lambda each: (each.market not in relation.markets, each))
        said = wording.of_outcome(outcome, catalogue.markets(feed, [outcome.market]))
        return Trust.RULES_OUT(outcome=said)
    return ""
