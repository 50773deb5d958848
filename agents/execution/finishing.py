"""Finishing an opening, a close or a roll, once all its orders have settled."""

from agents.execution import fill_rate, orders, statuses
from agents.execution.choices import Progress
from agents.models import Order, Position, Trade, TradeStatus
from agents.money import at_least, dollars
from agents.platform import clock, locks
from agents.platform.leases import Lease
from agents.portfolio import ledger, positions
from agents.risk import overrides, pauses


def finish(trade: Trade, lease: Lease, progress: Progress) -> None:
    status, reason = _verdict(progress)
    with locks.trade(trade) as trade:
        lease.renew()
        # Evidence needs no lease, so a worker that lost its own may just have booked a void order's fill.
        if positions.shares_of(trade.position) != progress.held:
            return
        if position := trade.position:
            _take_stock(trade, position, progress)
        statuses.move(trade, status, reason)
        if status == TradeStatus.FILLED:
            overrides.protect(trade)
        if progress.orders:
            fill_rate.check(trade.agent)


def _verdict(progress: Progress) -> tuple[TradeStatus, str]:
    if not progress.planned:
        return TradeStatus.FILLED, "Holding is better than closing and reopening, so the position is renewed."
    if progress.untouched:
        return TradeStatus.FAILED, _why_unfilled(progress)
    if progress.least == 1 and not progress.trade.repairs:
        return TradeStatus.FILLED, ""
    result = at_least(progress.keeping().result)
    spare = " Spare shares are kept, and count for nothing." if progress.least < progress.most else ""
    if progress.least <= 0:
        return TradeStatus.FAILED, f"A leg failed. The worst case is {result}.{spare}"
    return TradeStatus.FILLED, f"{progress.least:.0%} of it was filled. The worst case is {result}.{spare}"


def _why_unfilled(progress: Progress) -> str:
    """Say that nothing was filled only where that is known."""
    trade = progress.trade
    if void := next((order for order in progress.orders if order.status == Order.Status.VOID), None):
        return f"Whether its order filled is not known, and the desk keeps asking. {void.status_reason}"
    if progress.failed:
        return "Its match failed. The venue may still confirm it, so the desk keeps asking."
    if trade.restored:
        return f"No fill is booked. {orders.why_not_sending(trade)}"
    reasons = (order.status_reason for order in progress.orders)
    unsent = orders.why_not_sending(trade) or (trade.is_opening and orders.why_unproved(trade))
    return f"Nothing was filled. {next(filter(None, reasons), unsent or 'No order was sent.')}"


def _take_stock(trade: Trade, position: Position, progress: Progress) -> None:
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
        if not progress.level:
            locks.update(position, warning=f"{trade} left it unhedged. It can lose {dollars(-profit)}.")
    elif position.warning and position.is_sure:
        locks.update(position, warning="")
