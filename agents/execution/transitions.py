"""Each step in a trade's life: its change of status, and what follows. Call under the account's lock."""

from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction

from agents.arbitrage.basket import Leg
from agents.arbitrage.batching import Batching
from agents.execution import statuses
from agents.marketdata import handover
from agents.marketdata.handover import Approved
from agents.messages.trades import TradeEvent
from agents.models import Trade, TradeStatus
from agents.models.fields import to_json
from agents.platform import clock, dispatch, events, locks
from agents.portfolio import ledger
from agents.risk import attempts, pauses

_LEVELS: dict[str, events.Level] = {
    TradeStatus.FAILED: events.Level.WARNING,
    TradeStatus.NEEDS_ATTENTION: events.Level.ALARM,
}


def approve(trade: Trade, actor: User | None) -> None:
    """Hand a trade whose cash is reserved to a worker. With no actor, the agent has approved it."""
    statuses.change(trade, TradeStatus.APPROVED, decided_by=actor, decided_at=clock.now())
    transaction.on_commit(lambda: _hand_over(trade), robust=True)
    _log(trade, actor)


def start(trade: Trade, legs: Sequence[Leg], batching: Batching) -> None:
    """Begin to execute these legs. No task is sent: only the worker that holds a trade starts it."""
    statuses.change(
        trade, TradeStatus.EXECUTING, plan=to_json(legs), batching=batching, started_at=clock.now()
    )
    _log(trade, None)


def escalate(trade: Trade, reason: str) -> None:
    """Stop an executing trade for a person."""
    statuses.change(trade, TradeStatus.NEEDS_ATTENTION, reason)
    _notify(trade, None)


def resume(trade: Trade, reason: str, actor: User | None = None) -> None:
    """Let a trade that needed attention go on."""
    statuses.change(trade, TradeStatus.EXECUTING, reason)
    _notify(trade, actor)


def reject(trade: Trade, reason: str, actor: User) -> None:
    locks.update(trade, decided_by=actor, decided_at=clock.now())
    end(trade, TradeStatus.REJECTED, reason, actor)


def cancel(trade: Trade, reason: str, actor: User | None = None) -> None:
    end(trade, TradeStatus.CANCELED, reason, actor)


def end(trade: Trade, status: TradeStatus, reason: str, actor: User | None = None) -> None:
    """Give a trade its final status, release its cash, and cool its markets down if it went wrong."""
    before = trade.status
    statuses.change(trade, status, reason, finished_at=clock.now())
    ledger.release(trade)
    attempts.note(trade, before)
    if status in (TradeStatus.REJECTED, TradeStatus.FAILED):
        _cool_down(trade)
    _notify(trade, actor)


def _hand_over(trade: Trade) -> None:
    """Tell the executor of an approved opening, or else a worker, unless it has started already."""
    if trade.status == TradeStatus.APPROVED and not (trade.is_opening and handover.send(Approved(trade.pk))):
        dispatch.after_commit("run_trade", trade_id=trade.pk)


def _cool_down(trade: Trade) -> None:
    if minutes := trade.rule_values["cool_down_minutes"]:
        reason = TradeEvent.COOLING_DOWN(trade=trade, status=trade.status)
        until = clock.now() + timedelta(minutes=minutes)
        pauses.pause(trade.agent, trade.markets.all(), reason, until, trade.purpose)


def _notify(trade: Trade, actor: User | None) -> None:
    """Tell a worker, and people, of the trade's new status."""
    dispatch.after_commit("run_trade", trade_id=trade.pk)
    _log(trade, actor)


def _log(trade: Trade, actor: User | None) -> None:
    code = TradeEvent.CHANGED_BY if actor else TradeEvent.CHANGED
    message = code(
        trade=trade,
        kind=trade.kind,
        title=trade.title,
        status=trade.status,
        actor=actor or "",
        reason=trade.status_reason,
    )
    level = _LEVELS.get(trade.status, events.Level.INFO)
    events.record(trade.agent, f"trade.{trade.status}", message, level=level, trade=trade, actor=actor)
