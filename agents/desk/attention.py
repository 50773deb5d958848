"""Trades that the desk has stopped on, and a person's choice of what to do about them."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from django.contrib.auth.models import User

from agents.arbitrage.basket import CENT
from agents.desk import access, clock, events, locks, orders, statuses
from agents.desk.access import Role
from agents.desk.choices import Choice, Progress
from agents.desk.errors import Refused
from agents.desk.leases import Lease
from agents.desk.money import total
from agents.markets.market import Outcome
from agents.models import Trade, TradeStatus
from agents.models.fields import from_json, to_json

REFRESH = timedelta(seconds=10)
# A choice is still carried out if it comes to this share of its cash less than was shown.
TOLERANCE = Decimal("0.005")


@dataclass(frozen=True, slots=True)
class Situation:
    held: tuple[tuple[Outcome, Decimal], ...]
    # The worst-case profit if nothing is done. An unsettled purchase counts as paid for and worthless.
    worst_case: Decimal
    # There are none while an order is unsettled, because what is held is then not known.
    choices: tuple[Choice, ...]
    unsettled_orders: tuple[int, ...]
    at: datetime


def situation_of(trade: Trade) -> Situation:
    return from_json(trade.situation, Situation)


def call_for(trade: Trade, lease: Lease, reason: str) -> None:
    situation = _survey(trade)
    with locks.trade(trade) as trade:
        lease.renew()
        locks.update(trade, situation=to_json(situation), instruction={})
        statuses.move(trade, TradeStatus.NEEDS_ATTENTION, reason)


def keep_watch(trade: Trade, lease: Lease) -> None:
    """Price the choices afresh. Once the orders that stopped the trade have settled, let it go on."""
    for order in orders.unsettled(trade):
        lease.renew()
        orders.look_up(order)
    situation = _survey(trade)
    with locks.trade(trade) as trade:
        lease.renew()
        if trade.status != TradeStatus.NEEDS_ATTENTION:
            return
        if situation_of(trade).unsettled_orders and not situation.unsettled_orders:
            statuses.move(trade, TradeStatus.EXECUTING, "Its orders have settled.")
        locks.update(trade, situation=to_json(situation))
        events.announce(trade.agent, "trade.surveyed", trade=trade)
    statuses.look_again(trade, REFRESH)


def choose(actor: User, trade: Trade, name: str, *, seen: Decimal | None = None) -> Trade:
    """Complete, unwind or keep. `seen` is the result that the person was shown for that choice."""
    access.require(actor, Role.APPROVER, "repair a trade", trade.agent)
    with locks.trade(trade) as trade:
        if trade.status != TradeStatus.NEEDS_ATTENTION:
            raise Refused(f"{statuses.describe(trade)} It needs no attention.")
        situation = situation_of(trade)
        if situation.unsettled_orders:
            raise Refused("An order is not settled, so what is held is not known. Settle it first.")
        choice = next((choice for choice in situation.choices if choice.name == name), None)
        if choice is None:
            raise Refused(f"The choices now are: {', '.join(choice.name for choice in situation.choices)}.")
        least = (choice.result if seen is None else seen) - abs(choice.cash) * TOLERANCE - CENT
        locks.update(trade, instruction={"choice": name, "least": str(least)})
        statuses.move(trade, TradeStatus.EXECUTING, f"{actor} chose to {name} it.", actor=actor)
    return trade


def _survey(trade: Trade) -> Situation:
    progress = Progress(Trade.objects.get(pk=trade.pk))
    unsettled, keep = list(orders.unsettled(trade)), progress.keeping()
    at_stake = total(order.amount for order in unsettled if order.is_buy and order.status in orders.IN_FLIGHT)
    return Situation(
        held=tuple(progress.held.items()),
        worst_case=keep.result - at_stake,
        choices=() if unsettled else (*progress.repairs(), keep),
        unsettled_orders=tuple(order.pk for order in unsettled),
        at=clock.now(),
    )
