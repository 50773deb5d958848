"""The times when the venue has said that it takes no orders. No basket opens then: none could be repaired."""

from datetime import timedelta
from math import ceil

from agents import messages
from agents.messages.risk import Blocked
from agents.models import Agent
from agents.platform import clock, events, locks


def begin(agent: Agent, length: timedelta, reason: str) -> None:
    """Record that the venue takes no orders for this long. Call it under the account's lock."""
    if length <= remaining(agent):
        return
    is_news = not remaining(agent)
    locks.update(agent, venue_reopens_at=clock.now() + length)
    if is_news:
        events.record(
            agent, "agent.outage", messages.join(describe(agent), reason), level=events.Level.WARNING
        )


def remaining(agent: Agent) -> timedelta:
    return max(agent.venue_reopens_at - clock.now(), timedelta()) if agent.venue_reopens_at else timedelta()


def describe(agent: Agent) -> str:
    seconds = ceil(remaining(agent).total_seconds())
    return Blocked.OUTAGE(seconds=seconds) if seconds else ""
