"""Once every order is final: finish the trade, repair it, or call a person."""

from decimal import ROUND_CEILING, Decimal

from agents.arbitrage.pricing import SHARE_STEP
from agents.desk import events, locks
from agents.desk.accounting import ledger
from agents.desk.leases import Lease
from agents.desk.policy import halting, outages
from agents.desk.sending import attention, endings, orders
from agents.desk.sending.choices import KEEP, Choice, Progress
from agents.models import Account, Trade
from agents.money import CENT, MILLIONTH, ZERO, dollars
from agents.venues.feed import FeedError

MOST_REPAIRS = 3


def reflect(trade: Trade, lease: Lease) -> None:
    progress = Progress(trade)
    try:
        if trade.restored:
            endings.finish(trade, lease, progress)
        elif trade.instruction:
            _obey(trade, lease, progress)
        elif progress.untouched or progress.least == 1 or progress.level:
            endings.finish(trade, lease, progress)
        else:
            _mend(trade, lease, progress)
    except FeedError as error:
        reason = f"It is half built, and its repairs cannot be priced. {error}"
        attention.call_for(trade, lease, reason, resumes=not trade.instruction)


def _mend(trade: Trade, lease: Lease, progress: Progress) -> None:
    """Take the better repair, if it helps and is allowed. Else keep what cannot lose, or call a person."""
    keep = progress.keeping()
    helpful = [choice for choice in progress.repairs() if choice.result >= keep.result + CENT]
    allowed = [choice for choice in helpful if _within_allowance(trade, choice)]
    obstacle = _why_not(trade, helpful, allowed)
    outage = "" if obstacle else outages.describe(trade.agent)
    if not obstacle and not outage:
        _carry_out(trade, lease, max(allowed, key=lambda choice: choice.result))
    elif keep.result >= 0 or (not progress.lopsided and keep.result >= -trade.repair_allowance):
        endings.finish(trade, lease, progress)
    else:
        reason = f"A leg failed, and what is held can lose. {obstacle or outage}"
        attention.call_for(trade, lease, reason, resumes=not obstacle)


def _within_allowance(trade: Trade, choice: Choice) -> bool:
    return choice.result >= -trade.repair_allowance and -choice.cash <= trade.reserved


def _why_not(trade: Trade, helpful: list[Choice], allowed: list[Choice]) -> str:
    if halt := halting.why_not_hedging(trade.agent):
        return halt
    if trade.repairs >= MOST_REPAIRS:
        return f"{trade.repairs} repairs have not mended it."
    if not helpful:
        return "No repair would help."
    return "" if allowed else f"The best repair is beyond the allowance of {dollars(trade.repair_allowance)}."


def _obey(trade: Trade, lease: Lease, progress: Progress) -> None:
    """Carry out a person's choice, if it still comes to about what they saw."""
    name, least = trade.instruction["choice"], Decimal(trade.instruction["least"])
    choices = [progress.keeping()] if name == KEEP else progress.repairs()
    choice = next((choice for choice in choices if choice.name == name), None)
    if choice is None or choice.result < least:
        attention.call_for(trade, lease, f"Prices moved before it could {name}. Choose again.")
    elif name == KEEP:
        endings.finish(trade, lease, progress)
    elif not _carry_out(trade, lease, choice, by_person=True):
        attention.call_for(trade, lease, f"There is not enough free cash to {name}.")


def _carry_out(trade: Trade, lease: Lease, choice: Choice, *, by_person: bool = False) -> bool:
    """False, with nothing done, if it needs more than the trade has reserved and the account has free."""
    with locks.trade(trade) as trade:
        lease.renew()
        more = max(-choice.cash - trade.reserved, ZERO).quantize(MILLIONTH, ROUND_CEILING)
        if more and more > ledger.cash(trade.agent)[Account.FREE]:
            return False
        ledger.reserve(trade, more)
        locks.update(trade, repairs=trade.repairs + 1, instruction={})
        if by_person:
            # They have accepted this result, so the trade may end on it without asking again.
            locks.update(trade, repair_allowance=max(trade.repair_allowance, CENT - choice.result))
        message = f"Repairing {trade}: {choice.name}, for a worst case of {dollars(choice.result)}."
        events.record(trade.agent, "trade.repairing", message, level=events.Level.WARNING, trade=trade)
    for leg in choice.legs:
        order = orders.place(trade, lease, leg, is_buy=choice.is_buy, by_person=by_person)
        if order is None or order.status == order.Status.UNKNOWN:
            break
        # Selling one spare leg needs no other. Buying on after a leg fell short would only add to the risk.
        if choice.is_buy and order.status not in orders.IN_FLIGHT and order.filled <= leg.shares - SHARE_STEP:
            break
    return True
