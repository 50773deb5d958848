"""Finishing an opening, a close or a roll, once all its orders have settled."""

from agents import messages
from agents.execution import fill_rate, orders, transitions
from agents.execution.choices import Progress
from agents.messages.trades import Ended
from agents.models import Order, Position, Trade, TradeStatus
from agents.platform import clock, locks
from agents.platform.leases import Lease
from agents.portfolio import ledger, positions
from agents.risk import overrides, pauses


def finish(trade: Trade, lease: Lease, progress: Progress) -> None:
    status, reason = _final_status(progress)
    with locks.trade(trade) as trade:
        lease.renew()
        # Evidence needs no lease, so a worker that lost its own may just have booked a void order's fill.
        if positions.shares_of(trade.position) != progress.held:
            return
        if position := trade.position:
            _update_position(trade, position, progress)
        transitions.end(trade, status, reason)
        if status == TradeStatus.FILLED:
            overrides.protect(trade)
        if progress.orders:
            fill_rate.check(trade.agent)


def _final_status(progress: Progress) -> tuple[TradeStatus, str]:
    if not progress.planned:
        return TradeStatus.FILLED, Ended.RENEWED()
    if progress.untouched:
        return TradeStatus.FAILED, _why_unfilled(progress)
    if progress.least == 1 and not progress.trade.repairs:
        return TradeStatus.FILLED, ""
    result = progress.price_keeping().result
    spare = Ended.SPARE_SHARES() if progress.least < progress.most else ""
    if progress.least <= 0:
        return TradeStatus.FAILED, messages.join(Ended.LEG_FAILED(result=result), spare)
    filled = Ended.PARTLY_FILLED(part=progress.least, result=result)
    return TradeStatus.FILLED, messages.join(filled, spare)


def _why_unfilled(progress: Progress) -> str:
    """The reason for a trade with no fills. It says that nothing was filled only where that is known."""
    trade = progress.trade
    if void := next((order for order in progress.orders if order.status == Order.Status.VOID), None):
        return Ended.ORDER_UNKNOWN(reason=void.status_reason)
    if progress.failed:
        return Ended.MATCH_FAILED()
    if trade.restored:
        return Ended.NO_FILL_BOOKED(reason=orders.why_not_sending(trade))
    reasons = (order.status_reason for order in progress.orders)
    unsent = orders.why_not_sending(trade) or (trade.is_opening and orders.why_unproved(trade))
    reason = next(filter(None, reasons), unsent or Ended.NOT_SENT())
    return Ended.UNFILLED(reason=reason)


def _update_position(trade: Trade, position: Position, progress: Progress) -> None:
    """Book the trade's result to its position, and pause or warn if that can now lose."""
    if trade.kind == Trade.Kind.ROLL:
        locks.update(position, renewed_at=clock.now())
    if progress.untouched and not trade.is_opening and trade.actual_profit is None:
        positions.recheck_proof(position)
        return
    realised_before = position.realised
    if not trade.is_opening:
        ledger.realise_sale(trade, position)
    pauses.after_closing(positions.conclude(position, trade))
    profit = position.realised - realised_before + position.guaranteed - position.invested
    if profit < 0 and not position.closed_at:
        pauses.after_loss(position, -profit)
        if not progress.is_balanced:
            locks.update(position, warning=Ended.UNHEDGED(trade=trade, loss=-profit))
    elif position.warning and position.is_sure:
        locks.update(position, warning="")
