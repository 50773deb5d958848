"""Turning shares into cash without selling them: the work of a redeem trade."""

from agents import messages
from agents.errors import DutchbookError
from agents.execution import operations, statuses, transitions
from agents.execution.wallet import tracking
from agents.messages.orders import Redeeming
from agents.models import Account, Posting, Trade, TradeStatus
from agents.money import total
from agents.platform import clock, locks
from agents.platform.leases import Lease
from agents.venues.polymarket.transactions import Busy


def redeem(trade: Trade, lease: Lease) -> None:
    """Run a redeem trade as far as it can go. It is safe to repeat: only shares still held are redeemed."""
    problems = []
    try:
        if not operations.advance(trade, lease):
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
    problems += (each.status_reason for each in trade.operations.failed())
    paid = total(each.amount for each in Posting.objects.filter(entry__trade=trade, account=Account.FREE))
    reason = messages.join(Redeeming.PAID(paid=paid) if paid or not problems else "", *problems)
    with locks.trade(trade) as trade:
        lease.renew()
        transitions.end(trade, TradeStatus.FAILED if problems else TradeStatus.FILLED, reason)
