"""Moves a trade from one status to the next, with all that follows. Call it under the account's lock."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Case, Q, QuerySet, When

from agents.errors import Refused
from agents.models import Trade, TradeStatus
from agents.models.trades import MOVES, UNFINISHED
from agents.platform import clock, dispatch, events, leases, locks
from agents.platform.labels import in_english
from agents.portfolio import ledger
from agents.risk import attempts, pauses

_LEVELS: dict[str, events.Level] = {
    TradeStatus.FAILED: events.Level.WARNING,
    TradeStatus.NEEDS_ATTENTION: events.Level.ALARM,
}


def move(
    trade: Trade, status: TradeStatus, reason: str = "", *, actor: User | None = None, **also_set: Any
) -> None:
    if status not in MOVES.get(trade.status, ()):
        raise Refused(f"{describe(trade)} It cannot become {status}.")
    before = trade.status
    locks.update(trade, status=status, status_reason=reason, due_at=clock.now(), **also_set)
    if trade.is_finished:
        ledger.release(trade)
        locks.update(trade, finished_at=clock.now())
        attempts.note(trade, before)
    if status in (TradeStatus.REJECTED, TradeStatus.FAILED):
        _cool_down(trade)
    # Only the worker that holds a trade starts it, and that one needs no message.
    if (before, status) != (TradeStatus.APPROVED, TradeStatus.EXECUTING):
        dispatch.after_commit("run_trade", trade_id=trade.pk)
    by = f" by {actor}" if actor else ""
    events.record(
        trade.agent,
        f"trade.{status}",
        f"{trade} ({trade.kind} {trade.title}): {in_english(status)}{by}. {reason}".strip(),
        level=_LEVELS.get(status, events.Level.INFO),
        trade=trade,
        actor=actor,
    )


def describe(trade: Trade) -> str:
    return f"{trade} is {in_english(TradeStatus(trade.status))}. {trade.status_reason}".strip()


def wake(trade: Trade) -> None:
    """Have a worker run the trade's graph. One that holds it now sees `due_at`, and runs it again."""
    locks.update(trade, due_at=clock.now())
    dispatch.after_commit("run_trade", trade_id=trade.pk)


def look_again(trade: Trade, after: timedelta) -> None:
    """Leave the trade to the sweep, unless something has woken it meanwhile."""
    Trade.objects.filter(pk=trade.pk, due_at=None).update(due_at=clock.now() + after)


def is_due() -> Q:
    """Trades whose time has come, or whose worker has died."""
    return Q(due_at__lte=clock.now()) | (Q(status__in=UNFINISHED) & leases.abandoned())


def in_running_order(trades: QuerySet[Trade]) -> QuerySet[Trade]:
    """Those that free cash first, then by priority."""
    return trades.order_by(Case(When(kind=Trade.Kind.OPEN, then=1), default=0), "-priority", "pk")


def wake_due() -> None:
    due = Trade.objects.filter(is_due(), leases.unheld())
    for trade_id in in_running_order(due).values_list("pk", flat=True):
        dispatch.after_commit("run_trade", trade_id=trade_id)


def _cool_down(trade: Trade) -> None:
    if minutes := trade.rule_values["cool_down_minutes"]:
        reason = f"Cooling down, because {trade} was {trade.status}."
        pauses.pause(
            trade.agent, trade.markets.all(), reason, clock.now() + timedelta(minutes=minutes), trade.purpose
        )
