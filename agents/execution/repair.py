"""Once every order has settled: finish the trade, repair it, or call a person."""

from datetime import datetime, timedelta
from decimal import ROUND_CEILING, Decimal

from agents import messages
from agents.arbitrage.pricing import SHARE_STEP
from agents.execution import attention, finishing, late_fills, orders, placing, statuses
from agents.execution.choices import KEEP, Choice, Progress
from agents.messages.orders import Repair
from agents.messages.rehearsals import Rehearsing
from agents.models import Account, Order, Rehearsal, Trade, Trouble
from agents.models.orders import IN_FLIGHT
from agents.money import CENT, MILLIONTH, ZERO
from agents.platform import clock, events, locks
from agents.platform.leases import Lease
from agents.portfolio import ledger
from agents.risk import halts, outages
from agents.venues.feed import FeedError

# How often the desk tries one choice: before it turns to the other, and in all.
TRIES_IN_A_ROW, MOST_TRIES = 2, 3
# The wait after a first repair. It doubles with each further one.
BACK_OFF = timedelta(seconds=1)
# How long a failed fill is given to be confirmed after all, before the desk trades around it.
FAILURE_GRACE = timedelta(seconds=10)
# How long a trade that needs no more orders waits for the receipts of its fills, and how often it asks.
RECEIPT_PATIENCE, RECEIPT_POLL = timedelta(minutes=1), timedelta(seconds=1)


def reflect(trade: Trade, lease: Lease) -> bool:
    """Take the trade's next step. False if that step must wait, in which case the sweep comes back to it."""
    progress = Progress(trade)
    try:
        if trade.restored:
            return _finish(trade, lease, progress)
        if trade.instruction:
            return _follow_instruction(trade, lease, progress)
        if progress.untouched or progress.is_balanced or (progress.least == 1 and not progress.filled_late):
            return _finish(trade, lease, progress)
        return _repair(trade, lease, progress)
    except FeedError as error:
        reason = Repair.NO_PRICES(reason=error)
        attention.escalate(trade, lease, reason, resumes=not trade.instruction)
        return True


def _finish(trade: Trade, lease: Lease, progress: Progress) -> bool:
    """End the trade on exact amounts or, if the node does not give them in time, on the estimates."""
    confirmed = [fill.settled_at for fill in progress.fills if fill.estimated and fill.settled_at]
    if confirmed and clock.now() < max(confirmed) + RECEIPT_PATIENCE:
        if orders.read_receipts(trade):
            return reflect(lease.row.select_related("agent__feed").get(), lease)
        statuses.look_again(trade, RECEIPT_POLL)
        return False
    finishing.finish(trade, lease, progress)
    return True


def _repair(trade: Trade, lease: Lease, progress: Progress) -> bool:
    """Take the better repair, if it helps and is allowed. Else keep what cannot lose, or call a person."""
    chance = late_fills.chance(trade.agent) if progress.failed else ZERO
    *repairs, keep = progress.choices()
    helpful = [choice for choice in repairs if choice.expected(chance) >= keep.expected(chance) + CENT]
    allowed = [choice for choice in helpful if _within_allowance(trade, progress, choice)]
    tries = trade.repairs_tried.count
    left = [choice for choice in allowed if tries(choice.name) < MOST_TRIES]
    obstacle = halts.why_not_hedging(trade.agent) or ("" if left else _why_none(trade, helpful, allowed))
    if (
        not obstacle
        and Rehearsal.objects.unfinished().filter(trade=trade, trouble=Trouble.FAILED_LEG).exists()
    ):
        obstacle = Rehearsing.LEFT_TO_YOU(repair_allowance=trade.repair_allowance)
    outage = "" if obstacle else outages.describe(trade.agent)
    if not obstacle and not outage:
        if (wait := _not_before(trade, progress) - clock.now()) > timedelta():
            statuses.look_again(trade, wait)
            return False
        best = min(left, key=lambda choice: (tries(choice.name) // TRIES_IN_A_ROW, -choice.expected(chance)))
        _carry_out(trade, lease, progress, best)
    elif keep.result >= progress.baseline - (0 if progress.is_unbalanced else trade.repair_allowance):
        return _finish(trade, lease, progress)
    else:
        cause = orders.why_unproved(trade) or Repair.LEG_FAILED()
        attention.escalate(trade, lease, messages.join(cause, obstacle or outage), resumes=not obstacle)
    return True


def _within_allowance(trade: Trade, progress: Progress, choice: Choice) -> bool:
    return choice.worst >= progress.baseline - trade.repair_allowance and -choice.cash <= trade.reserved


def _why_none(trade: Trade, helpful: list[Choice], allowed: list[Choice]) -> str:
    if allowed:
        return Repair.EXHAUSTED(repairs=trade.repairs)
    if not helpful:
        return Repair.NONE_HELPS()
    return Repair.OVER_ALLOWANCE(repair_allowance=trade.repair_allowance)


def _not_before(trade: Trade, progress: Progress) -> datetime:
    """When the next automatic repair may go. A person who declared an order void has waited already."""
    failures = (fill.settled_at for fill in progress.failed if fill.order.status != Order.Status.VOID)
    times = [failed_at + FAILURE_GRACE for failed_at in failures if failed_at]
    if trade.repaired_at:
        times.append(trade.repaired_at + BACK_OFF * 2 ** (min(trade.repairs, 2 * MOST_TRIES) - 1))
    return max(times, default=clock.now())


def _follow_instruction(trade: Trade, lease: Lease, progress: Progress) -> bool:
    """Carry out a person's choice, if it still comes to about what they saw."""
    repair, least = trade.instruction["choice"], Decimal(trade.instruction["least"])
    choices = [progress.price_keeping()] if repair == KEEP else progress.choices()
    choice = next((choice for choice in choices if choice.name == repair), None)
    if choice is None or choice.result < least:
        cause = orders.why_unproved(trade) or Repair.PRICES_MOVED(repair=repair)
        attention.escalate(trade, lease, Repair.CHOOSE_AGAIN(cause=cause))
    elif repair == KEEP:
        return _finish(trade, lease, progress)
    elif not _carry_out(trade, lease, progress, choice, by_person=True):
        attention.escalate(trade, lease, Repair.NO_CASH(repair=repair))
    return True


def _carry_out(
    trade: Trade, lease: Lease, progress: Progress, choice: Choice, *, by_person: bool = False
) -> bool:
    """Send a repair. False, with nothing done, if it needs more than is reserved and free."""
    with locks.trade(trade) as trade:
        lease.renew()
        more = max(-choice.cash - trade.reserved, ZERO).quantize(MILLIONTH, ROUND_CEILING)
        if more and more > ledger.cash(trade.agent)[Account.FREE]:
            return False
        ledger.reserve(trade, more)
        tried = [*trade.repairs_tried, choice.name]
        locks.update(
            trade, repairs=trade.repairs + 1, repairs_tried=tried, repaired_at=clock.now(), instruction={}
        )
        if by_person:
            # They have accepted this result, so the trade may end on it without asking again.
            accepted = (progress.baseline - choice.worst + CENT).quantize(MILLIONTH, ROUND_CEILING)
            locks.update(trade, repair_allowance=max(trade.repair_allowance, accepted))
        message = Repair.STARTED(trade=trade, repair=choice.name, result=choice.result)
        events.record(trade.agent, "trade.repairing", message, level=events.Level.WARNING, trade=trade)
    for leg in choice.legs:
        placed = placing.place(trade, lease, [leg], is_buy=choice.is_buy, by_person=by_person)
        if any(order.status == Order.Status.UNKNOWN for order in placed):
            break
        # Selling one spare leg needs no other. Buying on after a leg fell short would only add to the risk.
        goes_on = any(order.status in IN_FLIGHT or order.filled > leg.shares - SHARE_STEP for order in placed)
        if choice.is_buy and not goes_on:
            break
    return True
