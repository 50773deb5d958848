"""Turning shares into cash without selling them: the work of a redeem trade."""

from agents.errors import DutchbookError
from agents.execution import operations, statuses
from agents.execution.wallet import tracking
from agents.models import Account, Operation, Posting, Trade, TradeStatus
from agents.money import dollars, total
from agents.platform import clock, locks
from agents.platform.leases import Lease
from agents.venues.polymarket.transactions import Busy


def redeem(trade: Trade, lease: Lease) -> None:
    """Safe to repeat after a crash: only shares that are still held are redeemed, and booked."""
    problems = []
    try:
        if not operations.carry_on(trade, lease):
            statuses.look_again(trade, tracking.POLL)
            return
    except Busy as busy:
        # An executing trade keeps the wallet from being reconciled, so after a while a later one takes over.
        if clock.now() + busy.wait - (trade.started_at or trade.created_at) < tracking.PATIENCE:
            locks.update(trade, due_at=clock.now() + busy.wait)
            return
        problems.append(str(busy))
    except DutchbookError as error:
        problems.append(str(error))
    problems += (each.status_reason for each in trade.operations.filter(status=Operation.Status.FAILED))
    paid = total(each.amount for each in Posting.objects.filter(entry__trade=trade, account=Account.FREE))
    reason = " ".join([f"It paid {dollars(paid)}."] * bool(paid or not problems) + problems)
    with locks.trade(trade) as trade:
        lease.renew()
        statuses.move(trade, TradeStatus.FAILED if problems else TradeStatus.FILLED, reason)
