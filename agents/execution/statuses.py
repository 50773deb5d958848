"""A trade's status, and when a worker next runs the trade."""

from datetime import timedelta
from typing import Any

from django.db.models import Q

from agents.errors import Refused
from agents.messages.trades import TradeEvent, Undecidable
from agents.models import Trade, TradeStatus
from agents.models.trades import MOVES, UNFINISHED, due_by
from agents.platform import clock, dispatch, leases, locks
from agents.platform.leases import Lease

# How long a half-built basket waits for another worker, if its own dies.
LEASE = timedelta(seconds=9)


def change(trade: Trade, status: TradeStatus, reason: str = "", **also_set: Any) -> None:
    """Write the new status, or refuse a move that MOVES does not list. What follows is in `transitions`."""
    if status not in MOVES.get(trade.status, ()):
        raise Refused(Undecidable.BAD_MOVE(state=describe(trade), status=status))
    locks.update(trade, status=status, status_reason=reason, due_at=clock.now(), **also_set)


def describe(trade: Trade) -> str:
    if trade.status == TradeStatus.NEEDS_ATTENTION:
        return TradeEvent.NEEDS_ATTENTION(trade=trade, reason=trade.status_reason)
    return TradeEvent.STATUS(trade=trade, status=trade.status, reason=trade.status_reason)


def wake(trade: Trade) -> None:
    """Have a worker run the trade's graph. One that holds it now sees `due_at`, and runs it again."""
    locks.update(trade, due_at=clock.now())
    dispatch.after_commit("run_trade", trade_id=trade.pk)


def claim(trade: Trade) -> Lease | None:
    """Take the lease of an unfinished trade that is due."""
    # Reading first spares a repeated task the write, which on SQLite would hold up every other.
    if not any(moment and moment <= clock.now() for moment in (trade.due_at, trade.lease_until)):
        return None
    row = Trade.objects.filter(pk=trade.pk)
    return leases.acquire(row, Q(status__in=UNFINISHED), due_by(clock.now()), length=LEASE, due_at=None)


def look_again(trade: Trade, after: timedelta) -> None:
    """Leave the trade to the sweep, unless something has woken it meanwhile."""
    Trade.objects.filter(pk=trade.pk, due_at=None).update(due_at=clock.now() + after)


def wake_due() -> None:
    due = Trade.objects.due(clock.now()).filter(leases.unheld())
    for trade_id in due.in_running_order().values_list("pk", flat=True):
        dispatch.after_commit("run_trade", trade_id=trade_id)
