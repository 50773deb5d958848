"""What code can say against a relation, so that no person has to."""

from dataclasses import replace

from agents.arbitrage.solver import best_basket
from agents.arbitrage.worlds import ImpossibleRelations
from agents.desk.errors import Refused
from agents.desk.watching import catalogue, relations
from agents.markets.market import Outcome, Side
from agents.models import StoredFeed
from agents.relations.checking import contradicted
from agents.relations.groups import Group
from agents.relations.relation import Kind, Relation


def check(feed: StoredFeed, relation: Relation) -> None:
    if contradicted(relation, catalogue.markets(feed, relation.markets)):
        raise Refused("Its markets have settled in a way that contradicts it.")
    known = relations.group_around(feed, relation.markets)
    extended = replace(known, relations=(*known.relations, replace(relation, trusted=True)))
    # With nothing for sale, all that the solver can do is refuse relations that no outcome satisfies.
    best_basket(extended, {}, {})
    # An implication that points the wrong way often leaves some outcomes possible, yet "proves" a bargain.
    for outcome in (Outcome(market, side) for market in relation.markets for side in Side):
        if not _allows(extended, outcome) and _allows(known, outcome):
            raise Refused(f"Together with the trusted relations, it would make {outcome} impossible.")


def _allows(group: Group, outcome: Outcome) -> bool:
    happens = Relation(Kind.AT_LEAST_ONE, (outcome,))
    try:
        best_basket(replace(group, relations=(*group.relations, happens)), {}, {})
    except ImpossibleRelations:
        return False
    return True
