"""Deleting what nobody will need again, so that a desk that does not trade does not grow.

A row that anything refers to stays, unless that referrer is named here as going with it. So orders,
people's decisions and the ledger keep all that they rest on, and so does any model that is added later.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Exists, ManyToOneRel, Max, Model, OuterRef, Q, QuerySet
from django.db.models.functions import Trunc

from agents.marketdata import catalogue, relations
from agents.models import (
    AgentEvent,
    Candidate,
    MarketVector,
    Objection,
    Opportunity,
    Pause,
    Review,
    StoredMarket,
    StoredRelation,
    TakenLiquidity,
    Trade,
    TradeStatus,
    Valuation,
    Verdict,
)
from agents.platform import clock

# Markets are most of the database, and the watcher stops asking for a delisted one's result by then.
LONGEST_FOR_MARKETS = timedelta(days=14)
# The equity curve has every point for this long, then one an hour, and in the end one a day.
EVERY_VALUATION = timedelta(days=2)
# The Opportunities page counts this far back.
SHORTEST_FOR_FUNNEL = timedelta(days=7)

ROUTINE = Q(actor=None) & ~Q(level=AgentEvent.Level.ALARM)
PARTS_OF_A_PROPOSAL = (AgentEvent, Trade.markets.through, Review.trades.through)

Rows = QuerySet[Any]


def prune() -> dict[str, int]:
    """Delete what is disposable, and return how many rows of each kind went."""
    return {name: _delete(rows) for name, rows in _disposable(clock.now())}


def _disposable(now: datetime) -> Iterator[tuple[str, Rows]]:
    """Yield each kind of disposable row, in an order in which each frees the next."""
    old = now - settings.KEEP_FOR
    gone = Q(listed=False, updated_at__lt=max(old, now - LONGEST_FOR_MARKETS))
    listed = StoredMarket.objects.filter(feed__agents=OuterRef("agent"), venue_id=OuterRef("market_id"))
    yield "events", AgentEvent.objects.filter(ROUTINE, trade=None, created_at__lt=old)
    past_the_funnel = min(old, now - SHORTEST_FOR_FUNNEL)
    yield "proposals", _unreferenced(_untouched_proposals(past_the_funnel), *PARTS_OF_A_PROPOSAL)
    yield "opportunities", _unreferenced(Opportunity.objects.filter(closed_at__lt=past_the_funnel), Verdict)
    yield "cool-downs", Pause.objects.filter(ends_at__lt=now)
    yield "paper liquidity", TakenLiquidity.objects.filter(~Exists(listed.filter(listed=True)))
    yield (
        "relations",
        _unreferenced(_dead_relations(gone), relations.Member, Objection, Review.relations.through),
    )
    left = StoredMarket.objects.filter(gone)
    moot = Candidate.objects.filter(Q(first__in=left) | Q(second__in=left), dismissed_by=None)
    yield "candidates", _unreferenced(moot)
    yield "markets", _unreferenced(left, MarketVector)
    yield "valuations within a day", _all_but_the_last("day", before=old)
    yield "valuations within an hour", _all_but_the_last("hour", before=now - EVERY_VALUATION)
    yield "sessions", Session.objects.filter(expire_date__lt=now)


def _untouched_proposals(before: datetime) -> Rows:
    """Select agents' proposals that expired without any action by a person.

    The last one for an opportunity stays while the funnel counts that opportunity as proposed.
    """
    expired = Trade.objects.filter(
        status=TradeStatus.EXPIRED, finished_at__lt=before, source=Trade.Source.AGENT, decided_at=None
    )
    notable = AgentEvent.objects.filter(trade=OuterRef("pk")).exclude(ROUTINE)
    later = Trade.objects.filter(
        agent=OuterRef("agent"), opportunity=OuterRef("opportunity"), pk__gt=OuterRef("pk")
    )
    uncounted = Q(opportunity=None) | Q(opportunity__closed_at__lt=before) | Exists(later)
    return expired.filter(uncounted, ~Exists(notable))


def _dead_relations(gone: Q) -> Rows:
    """Select discovered relations whose markets are long gone, and that no person has judged."""
    members = StoredMarket.objects.filter(relations=OuterRef("pk"))
    found = StoredRelation.objects.filter(
        current=False, basis__in=relations.DISCOVERED, confirmed_at=None, distrusted_at=None
    )
    # A market that has not settled can come back, and its relation must then still be suspended.
    beyond_doubt = Q(suspension="") | ~Exists(members.filter(settled=False))
    return found.filter(
        beyond_doubt, ~Exists(members.exclude(gone)), ~Exists(members.filter(holdings__shares__gt=0))
    )


def _all_but_the_last(period: str, *, before: datetime) -> Rows:
    old = Valuation.objects.filter(created_at__lt=before)
    last = old.values("agent", period=Trunc("created_at", period)).annotate(last=Max("pk")).values("last")
    return old.exclude(pk__in=last)


def _unreferenced(rows: Rows, *going_with_them: type[Model]) -> Rows:
    for link in rows.model._meta.get_fields(include_hidden=True):
        # A many-to-many link shows a second time, as the foreign key of its own table.
        if isinstance(link, ManyToOneRel) and link.related_model not in going_with_them:
            referrers = link.related_model._base_manager.filter(**{link.field.name: OuterRef("pk")})
            rows = rows.filter(~Exists(referrers))
    return rows


def _delete(rows: Rows) -> int:
    """Delete in short transactions. Each runs the query again, as a row may have found a use."""
    count = 0
    for batch in catalogue.batches(rows.values_list("pk", flat=True)):
        with transaction.atomic():
            going = rows.filter(pk__in=batch)
            if rows.model is Trade:  # Its events protect it from every other deletion.
                AgentEvent.objects.filter(trade__in=going).delete()
            count += going.delete()[1].get(rows.model._meta.label, 0)
    return count
