"""Once every order is final: finish the trade, repair it, or call a person."""

from decimal import Decimal

from agents.arbitrage.basket import CENT
from agents.desk import attention, endings, events, halting, ledger, locks, orders
from agents.desk.choices import KEEP, Choice, Progress
from agents.desk.leases import Lease
from agents.desk.money import dollars
from agents.models import Account, Trade
from agents.models.fields import MILLIONTH

MOST_REPAIRS = 3


def reflect(trade: Trade, lease: Lease) -> None:
    progress = Progress(trade)
    if trade.instruction:
        _obey(trade, lease, progress)
        return
    if progress.untouched or progress.least == 1:
        endings.finish(trade, lease, progress)
        return
    keep = progress.keeping()
    best = max(progress.repairs(), key=lambda choice: choice.result, default=None)
    obstacle = (
        _why_not(trade, best) if best and best.result >= keep.result + CENT else "No repair would help."
    )
    if best and not obstacle:
        _carry_out(trade, lease, best)
    elif keep.result >= 0 or (not progress.lopsided and keep.result >= -trade.repair_allowance):
        endings.finish(trade, lease, progress)
    else:
        attention.call_for(trade, lease, f"A leg failed, and what is held can lose. {obstacle}")


def _why_not(trade: Trade, choice: Choice) -> str:
    if halt := halting.stops(trade):
        return halt
    if trade.repairs >= MOST_REPAIRS:
        return f"{trade.repairs} repairs have not mended it."
    if choice.result < -trade.repair_allowance or -choice.cash > trade.reserved:
        return f"The best repair is beyond the allowance of {dollars(trade.repair_allowance)}."
    return ""


def _obey(trade: Trade, lease: Lease, progress: Progress) -> None:
    """Carry out a person's choice, if it still comes to about what they saw."""
    name, least = trade.instruction["choice"], Decimal(trade.instruction["least"])
    choice = (
        progress.keeping() if name == KEEP else next((c for c in progress.repairs() if c.name == name), None)
    )
    if choice is None or choice.result < least:
        attention.call_for(trade, lease, f"Prices moved before it could {name}. Choose again.")
    elif name == KEEP:
        endings.finish(trade, lease, progress)
    elif -choice.cash > trade.reserved + ledger.cash(trade.agent)[Account.FREE]:
        attention.call_for(trade, lease, f"There is not enough free cash to {name}.")
    else:
        _carry_out(trade, lease, choice, by_person=True)


def _carry_out(trade: Trade, lease: Lease, choice: Choice, *, by_person: bool = False) -> None:
    with locks.trade(trade) as trade:
        lease.renew()
        locks.update(trade, repairs=trade.repairs + 1, instruction={})
        if by_person:
            # They have accepted this result, so the trade may end on it without asking again.
            locks.update(trade, repair_allowance=max(trade.repair_allowance, CENT - choice.result))
            ledger.reserve(trade, max(-choice.cash - trade.reserved, Decimal(0)).quantize(MILLIONTH))
        message = f"Repairing {trade}: {choice.name}, for a worst case of {dollars(choice.result)}."
        events.record(trade.agent, "trade.repairing", message, level=events.Level.WARNING, trade=trade)
    for leg in choice.legs:
        order = orders.place(trade, lease, leg, is_buy=choice.is_buy, by_person=by_person)
        # Selling one spare leg needs no other. Buying on after a failed leg would only add to the risk.
        if order is None or order.status == order.Status.UNKNOWN:
            return
        if choice.is_buy and order.status not in orders.IN_FLIGHT and not order.filled:
            return
