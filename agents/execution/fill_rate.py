"""Raises an alarm when few recent orders fill: the first sign of a signing fault or a change at the venue."""

from datetime import timedelta

from agents.messages.orders import OrderEvent
from agents.models import Agent, Order
from agents.platform import clock, events

RECENT = 10
FEWEST_FILLED = 3
QUIET = timedelta(hours=1)
KIND = "agent.fill_rate"


def check(agent: Agent) -> None:
    recent = Order.objects.filter(trade__agent=agent).order_by("-pk").prefetch_related("fills")[:RECENT]
    missed = [order for order in recent if not order.filled]
    filled = len(recent) - len(missed)
    if len(recent) < RECENT or filled >= FEWEST_FILLED:
        return
    if not agent.events.filter(kind=KIND, created_at__gt=clock.now() - QUIET).exists():
        reason = missed[0].status_reason
        message = OrderEvent.LOW_FILL_RATE(filled=filled, recent=RECENT, reason=reason)
        events.record(agent, KIND, message, level=events.Level.ALARM)
