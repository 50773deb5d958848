"""How many opportunities become trades, and whether they last long enough for a person to approve them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Exists, OuterRef, Q

from agents.models import Agent, Approval, Trade, TradeStatus

SAMPLE = 500


@dataclass(frozen=True, slots=True)
class Funnel:
    """Counts of opportunities, so that one which was proposed twice counts once."""

    seen: int
    proposed: int
    approved: int
    filled: int


def since(agent: Agent, start: datetime) -> Funnel:
    seen = agent.feed.opportunities.filter(Q(closed_at=None) | Q(closed_at__gte=max(start, agent.hired_at)))
    stages = {
        "proposed": None,
        "approved": Q(decided_at__isnull=False) & ~Q(status=TradeStatus.REJECTED),
        "filled": Q(status=TradeStatus.FILLED),
    }
    counts = agent.trades.filter(opportunity__in=seen).aggregate(
        **{name: Count("opportunity", filter=which, distinct=True) for name, which in stages.items()}
    )
    return Funnel(seen.count(), **counts)


def found_and_executed(agent: Agent) -> tuple[int, int]:
    """How many opportunities the agent has ever weighed or traded, and in how many of those it opened."""
    filled = Q(kind=Trade.Kind.OPEN, status=TradeStatus.FILLED)
    # The agent counts what it weighs. A person can trade one that it has not.
    weighed = Exists(agent.verdicts.filter(opportunity=OuterRef("opportunity")))
    counts = agent.trades.aggregate(
        unweighed=Count("opportunity", filter=~weighed, distinct=True),
        executed=Count("opportunity", filter=filled, distinct=True),
    )
    return agent.opportunities_found + counts["unweighed"], counts["executed"]


def lifetimes(agent: Agent) -> list[timedelta]:
    """How long each of the latest ended opportunities lasted."""
    ended = agent.feed.opportunities.filter(closed_at__isnull=False).order_by("-pk")[:SAMPLE]
    return [last - first for first, last in ended.values_list("first_seen_at", "last_seen_at")]


def approval_times(agent: Agent) -> list[timedelta]:
    """How long each of the latest openings waited for a person's approval."""
    approvals = Approval.objects.filter(
        trade__agent=agent, trade__kind=Trade.Kind.OPEN, trade__source=Trade.Source.AGENT
    )
    moments = approvals.order_by("-pk").values_list("trade__created_at", "created_at")[:SAMPLE]
    return [approved - proposed for proposed, approved in moments]
