"""A person's confirmation of a relation, and the preview that they are shown first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction

from agents import messages
from agents.access import permissions
from agents.access.permissions import Role
from agents.arbitrage.basket import Basket
from agents.arbitrage.solver import best_basket
from agents.arbitrage.verifier import verify
from agents.errors import DutchbookError, Refused
from agents.guard.steps import digest
from agents.marketdata import (
    catalogue,
    contradictions,
    earlier_decisions,
    relations,
    trust,
    verification,
    wording,
)
from agents.markets.book import Book
from agents.markets.market import Market
from agents.messages.markets import Trust
from agents.models import StoredFeed, StoredRelation
from agents.models.relations import Grounds
from agents.money import ZERO
from agents.platform import clock, events, locks, venues
from agents.relations.groups import groups_of
from agents.relations.relation import Basis, Relation

LONGEST_REASON = 1_000


@dataclass(frozen=True, slots=True)
class Preview:
    """What trusting a relation would come to, at today's prices."""

    # The relation's markets, and any that trusted relations connect them to.
    markets: dict[str, Market]
    books: dict[str, Book]
    # Why it cannot be trusted.
    refusal: str = ""
    # Why there are no prices.
    feed_problem: str = ""
    # The best basket before any rule or limit, where its proof rests on the relation.
    basket: Basket | None = None
    # The most that this basket loses if the relation does not hold.
    loss_if_wrong: Decimal = ZERO


def fingerprint(relation: Relation, markets: Mapping[str, Market], earlier: Sequence[str] = ()) -> str:
    """Identify what a person is shown: the relation, its markets' text, and the decisions it overrules."""
    texts = (markets[key].text_hash for key in sorted(relation.markets))
    return digest([relation.key, *texts, *map(messages.in_english, earlier)])


def preview(
    actor: User, feed: StoredFeed, relation: Relation, *, replacing: StoredRelation | None = None
) -> Preview:
    """Check the relation and price the basket that would follow. It changes nothing."""
    trust.require_on_feed(actor, feed, Role.VIEWER, "read a relation")
    relation, refusal, others = replace(relation, trusted=True), "", []
    try:
        others = _check(feed, relation, replacing)
    except Refused as error:
        refusal = str(error)
    group = groups_of([relation, *others])[0]
    markets = catalogue.markets(feed, group.markets)
    try:
        books = venues.feed_of(feed).books([market for market in markets.values() if market.tradable])
    except DutchbookError as error:
        return Preview(markets, {}, refusal, feed_problem=str(error))
    basket = None if refusal else best_basket(group, markets, books)
    if basket is None or relation not in basket.relations:
        return Preview(markets, books, refusal)
    loss = max(-verify(basket.legs, others, markets).worst_case_profit, ZERO)
    return Preview(markets, books, basket=basket, loss_if_wrong=loss)


@transaction.atomic
def confirm(
    actor: User,
    feed: StoredFeed,
    relation: Relation,
    *,
    seen: str | None = None,
    replacing: StoredRelation | None = None,
) -> StoredRelation:
    """Trust and verify a new or stored relation on the actor's word, which lifts any distrust or suspension.

    `seen` is the `fingerprint` that a page showed. An edit distrusts the row that it is `replacing`.
    """
    trust.require_on_feed(actor, feed, Role.APPROVER, "confirm a relation")
    permissions.require_verified_if_live(actor, "confirm a relation", feed.agents.all())
    # First, because it locks the feed: two relations that contradict each other cannot both pass the check.
    trust.changed(feed)
    _check(feed, relation, replacing)
    if seen is not None:
        markets = catalogue.markets(feed, relation.markets)
        if seen != fingerprint(relation, markets, earlier_decisions.against(feed, relation)):
            raise Refused(Trust.CHANGED_SINCE_SEEN())
    earlier_decisions.lift_dismissals(feed, relation)
    if replacing and replacing.key != relation.key:
        trust.distrust(actor, replacing)
    stored = feed.relations.filter(key=relation.key).first()
    row = stored or relations.insert(feed, replace(relation, basis=Basis.PERSON))
    if row.basis not in relations.DISCOVERED:
        locks.update(row, reason=relation.reason)
    for old in trust.predecessors(row):
        if old.distrusted_at == row.distrusted_at:
            locks.update(old, distrusted_by=None, distrusted_at=None)
    # A suspended relation's markets may have been reworded since its template was worked out.
    if not row.suspension:
        verification.confirm_template(actor, row)
    locks.update(
        row,
        verified_by=Grounds.PERSON,
        confirmed_by=actor,
        confirmed_at=clock.now(),
        distrusted_by=None,
        distrusted_at=None,
        suspension="",
    )
    kind, code = ("relation.confirmed", Trust.CONFIRMED) if stored else ("relation.added", Trust.ADDED)
    events.record(None, kind, code(actor=actor, relation=wording.on_feed(feed, relation)), actor=actor)
    return row


def _check(feed: StoredFeed, relation: Relation, replacing: StoredRelation | None) -> list[Relation]:
    others = contradictions.check(feed, relation, replacing=replacing.relation if replacing else None)
    is_stated = relation.basis not in relations.DISCOVERED
    if is_stated and not 0 < len(relation.reason.strip()) <= LONGEST_REASON:
        raise Refused(Trust.REASON_NEEDED())
    return others
