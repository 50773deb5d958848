"""The chance that a leg of an agent's next basket fails, learned from its own orders."""

from decimal import Decimal

from django.db.models import Q, Sum

from agents.arbitrage.pricing import SHARE_STEP
from agents.models import Agent, Fill, Order, Trade, TradeStatus
from agents.money import ZERO

FIRST_GUESS = Decimal("0.2")
# The first guess counts for as much as this many baskets, and is never forgotten.
WEIGHT = 10
RECENT = 90


def of(agent: Agent) -> Decimal:
    """The share of its recent openings in which a planned order fell short. Rehearsals do not count."""
    ended = agent.trades.filter(kind=Trade.Kind.OPEN, status__in=(TradeStatus.FILLED, TradeStatus.FAILED))
    ended = ended.filter(rehearsal=None)
    orders = Order.objects.filter(trade__in=ended.order_by("-pk").values("pk")[:RECENT], repair=0)
    filled = Sum("fills__shares", filter=~Q(fills__status=Fill.Status.FAILED))
    tried, failed = set(), set()
    for trade_id, wanted, got in orders.annotate(got=filled).values_list("trade", "shares", "got"):
        tried.add(trade_id)
        if (got or ZERO) <= wanted - SHARE_STEP:
            failed.add(trade_id)
    return round((FIRST_GUESS * WEIGHT + len(failed)) / (WEIGHT + len(tried)), 4)
