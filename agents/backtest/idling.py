"""Skips the cycles of a replay that can change nothing. On a quiet tape, that is nearly all of them."""

from datetime import datetime, timedelta

from django.db.models import F, Min

from agents.markets.market import Market
from agents.models import Agent, Rule
from agents.portfolio import positions
from agents.strategy.schedule import REDEEM_EVERY
from agents.venues.paper import GONE_AFTER
from agents.venues.replay import ReplayFeed


class Idling:
    """Tells when an agent is idle: it has no opportunity, no unfinished trade and nothing to do for holdings.

    Holdings need nothing once a full round of upkeep has seen the same markets and books, and left them be.
    """

    def __init__(self, agent: Agent, feed: ReplayFeed) -> None:
        self._agent, self._feed = agent, feed
        self._is_idle = False
        self._held: list[Market] = []
        self._view: object = None
        self._state: object = None
        self._unchanged_since = feed.now()

    @property
    def holds_nothing(self) -> bool:
        """Whether it is idle, and has no holdings either."""
        return self._is_idle and not self._held

    def next_cycle_that_matters(self) -> datetime | None:
        """When the agent must next run if nothing disturbs it. Call it after each round of work."""
        agent, now = self._agent, self._feed.now()
        is_busy = agent.feed.opportunities.current().exists() or agent.trades.unfinished().exists()
        self._held = list(positions.markets_held(agent).values())
        self._view, deadline = self._look(), self._next_deadline() if self._held else None
        state = (self._view, deadline, agent.trades.count(), agent.feed.relations.untrusted().count())
        if is_busy or state != self._state:
            self._state, self._unchanged_since = None if is_busy else state, now
        settled_at = (
            self._unchanged_since + max(REDEEM_EVERY * agent.interval, GONE_AFTER) + 2 * agent.interval
        )
        is_settled = now >= settled_at and not self._feed.is_down and (deadline is None or now < deadline)
        self._is_idle = not is_busy and (is_settled or not self._held)
        return deadline if self._is_idle else agent.next_cycle_at

    def is_disturbed(self) -> bool:
        """Whether the tape has changed what an idle agent holds. A new opportunity wakes it by itself."""
        return self._is_idle and self._look() != self._view

    def count_skipped_cycles(self) -> None:
        """Leave the agent's schedule as it would be had it run them, as its upkeep goes by their number."""
        agent, now = self._agent, self._feed.now()
        if self._is_idle and agent.next_cycle_at and agent.next_cycle_at < now:
            skipped = -((agent.next_cycle_at - now) // agent.interval)
            next_at = agent.next_cycle_at + skipped * agent.interval
            Agent.objects.filter(pk=agent.pk).update(
                cycles=F("cycles") + skipped, last_poll_at=next_at - agent.interval, next_cycle_at=next_at
            )
        self._is_idle = False

    def _look(self) -> object:
        """All that a cycle would read of the held markets."""
        if not self._held:
            return None
        books = [] if self._feed.is_down else self._feed.books(self._held).values()
        return self._feed.is_down, self._feed.refresh(self._held), [(each.bids, each.asks) for each in books]

    def _next_deadline(self) -> datetime | None:
        """When time alone could give a holding work: a cool-down ends, or a position is due to roll."""
        pauses = self._agent.pauses.filter(ends_at__gt=self._feed.now())
        oldest = self._agent.positions.open().aggregate(at=Min("renewed_at"))["at"]
        days = Rule.objects.aggregate(days=Min("position_days"))["days"]
        moments = (pauses.aggregate(at=Min("ends_at"))["at"], oldest and days and oldest + timedelta(days))
        return min(filter(None, moments), default=None)
