"""Trusting a relation on a person's word, for exactly the rules that they read."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from agents.desk import access
from agents.desk.access import Role
from agents.desk.errors import Refused
from agents.desk.investigator import refuting
from agents.desk.watching import relations, trust
from agents.guard.steps import digest
from agents.models import StoredMarket
from agents.relations.relation import Relation


def wording(markets: Sequence[StoredMarket]) -> str:
    """Stands for the rules that a person is shown."""
    return digest([row.text_hash for row in markets])


def require_unchanged(markets: Sequence[StoredMarket], seen: str) -> None:
    if seen != wording(markets):
        raise Refused("The rules of these markets have changed since you loaded them. Read them again.")


def vouch(actor: User, markets: Sequence[StoredMarket], seen: str, relation: Relation) -> None:
    feed = markets[0].feed
    trust.require_judge(actor, feed, Role.APPROVER, "add a relation")
    access.require_verified_if_live(actor, "add a relation", feed.agents.all())
    require_unchanged(markets, seen)
    refuting.check(feed, relation)
    if stored := feed.relations.filter(key=relation.key).first():
        trust.confirm(actor, stored)
    else:
        relations.add(actor, feed, relation)
