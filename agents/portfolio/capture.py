"""What came of each recent opportunity, and where the time went between seeing it and filling it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from math import ceil

from django.db.models import Max, Min

from agents import messages
from agents.messages.reviews import Reviewing
from agents.messages.strategy import Sizing
from agents.messages.trades import NotQueued
from agents.models import Agent, Order, Trade, TradeStatus

SAMPLE = 500
# The verdicts that say that the desk came too late, and not that it chose to pass.
TOO_LATE = (NotQueued.WINDOW_CLOSED, Sizing.NO_PROFIT, Reviewing.IN_PROGRESS)


class Outcome(StrEnum):
    CAUGHT = "caught"
    # It was approved, and its prices had gone when it was sent or was about to be.
    LOST = "lost"
    TOO_BRIEF = "too_brief"
    UNAPPROVED = "unapproved"
    # A rule, a limit or its net edge said no.
    PASSED = "passed"
    UNDECIDED = "undecided"


class Stage(StrEnum):
    PROPOSING = "proposing"
    APPROVING = "approving"
    SENDING = "sending"
    FILLING = "filling"


@dataclass(frozen=True, slots=True)
class Record:
    """One opportunity, as one agent met it."""

    title: str
    outcome: Outcome
    seen_at: datetime
    reason: str = ""
    trade: Trade | None = None
    sent_at: datetime | None = None
    filled_at: datetime | None = None

    @property
    def stages(self) -> dict[Stage, timedelta]:
        """How long each stage took, of those that it went through."""
        if (trade := self.trade) is None:
            return {}
        spans = {
            Stage.PROPOSING: (self.seen_at, trade.created_at),
            Stage.APPROVING: (trade.created_at, trade.decided_at if trade.decided_by_id else None),
            Stage.SENDING: (trade.decided_at if trade.decided_by_id else trade.created_at, self.sent_at),
            Stage.FILLING: (self.sent_at, self.filled_at),
        }
        return {stage: end - start for stage, (start, end) in spans.items() if start and end}


def recent(agent: Agent) -> list[Record]:
    """The latest opportunities since the agent was hired, newest first."""
    found = agent.feed.opportunities.exclude(closed_at__lt=agent.hired_at).order_by("-pk")[:SAMPLE]
    rows = list(found.values_list("pk", "title", "first_seen_at", "closed_at"))
    since = {"opportunity__gte": rows[-1][0] if rows else 0}
    reasons = dict(agent.verdicts.filter(**since).values_list("opportunity", "reason"))
    columns = ("agent", "opportunity", "status", "status_reason", "seen_at", "created_at")
    openings = agent.trades.filter(**since).only(*columns, "decided_at", "decided_by").order_by("pk")
    # Of an opportunity's trades, the first that filled counts, or else the last.
    trades: dict[int | None, Trade] = {}
    for trade in openings:
        if (known := trades.get(trade.opportunity_id)) is None or known.status != TradeStatus.FILLED:
            trades[trade.opportunity_id] = trade
    orders = Order.objects.filter(trade__in=openings.values("pk")).values_list("trade").order_by()
    times = {key: rest for key, *rest in orders.annotate(Min("sent_at"), Max("fills__matched_at"))}
    return [
        _traded(title, first_seen_at, traded, *times.get(traded.pk, (None, None)))
        if (traded := trades.get(key))
        else _untraded(title, first_seen_at, reasons.get(key, ""), has_closed=closed_at is not None)
        for key, title, first_seen_at, closed_at in rows
    ]


def outcomes(records: Sequence[Record]) -> Counter[Outcome]:
    return Counter(record.outcome for record in records)


def share_caught(records: Sequence[Record]) -> float | None:
    """The share that filled, of those that the agent did not choose to pass."""
    counts = outcomes(records)
    wanted = counts.total() - counts[Outcome.PASSED] - counts[Outcome.UNDECIDED]
    return counts[Outcome.CAUGHT] / wanted if wanted else None


def quantile(records: Sequence[Record], share: float) -> dict[Stage, timedelta]:
    """For each stage that any went through, the time within which this share of them did."""
    every = [record.stages for record in records]
    times = {stage: sorted(each[stage] for each in every if stage in each) for stage in Stage}
    return {stage: spans[ceil(share * len(spans)) - 1] for stage, spans in times.items() if spans}


def _traded(
    title: str, first_seen_at: datetime, trade: Trade, sent_at: datetime | None, matched_at: datetime | None
) -> Record:
    if trade.status == TradeStatus.FILLED:
        outcome = Outcome.CAUGHT
    elif not trade.is_finished:
        outcome = Outcome.UNDECIDED
    elif trade.status in (TradeStatus.REJECTED, TradeStatus.CANCELED):
        outcome = Outcome.PASSED
    else:
        outcome = Outcome.LOST if trade.decided_at else Outcome.UNAPPROVED
    filled_at = matched_at if outcome is Outcome.CAUGHT else None
    return Record(
        title, outcome, trade.seen_at or first_seen_at, trade.status_reason, trade, sent_at, filled_at
    )


def _untraded(title: str, seen_at: datetime, reason: str, *, has_closed: bool) -> Record:
    if reason and not any(messages.has(reason, code) for code in TOO_LATE):
        return Record(title, Outcome.PASSED, seen_at, reason)
    return Record(title, Outcome.TOO_BRIEF if has_closed else Outcome.UNDECIDED, seen_at, reason)
