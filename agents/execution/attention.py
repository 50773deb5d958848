"""Trades that the desk has stopped on, and a person's choice of what to do about them."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal

from django.contrib.auth.models import User

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.execution import orders, statuses, transitions
from agents.execution.choices import Choice, Progress
from agents.markets.market import Outcome
from agents.messages.orders import Repair
from agents.messages.trades import TradeEvent, Undecidable
from agents.models import Trade, TradeStatus
from agents.models.fields import from_json, to_json
from agents.models.trades import UNDER_WAY
from agents.money import CENT
from agents.platform import clock, events, locks
from agents.platform.leases import Lease
from agents.risk import outages
from agents.venues.feed import FeedError

REFRESH = timedelta(seconds=10)
# A choice is still carried out if it comes to this share of its cash less than was shown.
TOLERANCE = Decimal("0.005")


@dataclass(frozen=True, slots=True)
class Situation:
    held: tuple[tuple[Outcome, Decimal], ...]
    # The worst-case profit if nothing is done. Whatever is unsettled counts at its worst.
    worst_case: Decimal
    # There are none while an order is unsettled, because what is held is then not known.
    choices: tuple[Choice, ...]
    unsettled_orders: tuple[int, ...]
    at: datetime
    # Whether what stopped the trade can pass by itself, after which the desk goes on without a person.
    resumes: bool = False


def situation_of(trade: Trade) -> Situation:
    return from_json(trade.situation, Situation)


def escalate(trade: Trade, lease: Lease, reason: str, *, resumes: bool = False) -> None:
    """Stop the trade for a person, with its choices priced. If it `resumes`, it may go on by itself."""
    situation = replace(_assess(trade)[0], resumes=resumes)
    with locks.trade(trade) as trade:
        lease.renew()
        locks.update(trade, situation=to_json(situation), instruction={})
        transitions.escalate(trade, reason)


def refresh(trade: Trade, lease: Lease) -> None:
    """Price the choices again, and resume the trade if what stopped it has passed."""
    orders.look_up_all(trade)
    situation, priced = _assess(trade)
    with locks.trade(trade) as trade:
        lease.renew()
        if trade.status != TradeStatus.NEEDS_ATTENTION:
            return
        resumes, outage = situation_of(trade).resumes, outages.remaining(trade.agent)
        if resumes and priced and not outage:
            transitions.resume(trade, Repair.OBSTACLE_PASSED())
        locks.update(trade, situation=to_json(replace(situation, resumes=resumes)))
        events.announce(trade.agent, "trade.surveyed", trade=trade)
    statuses.look_again(trade, min(outage or REFRESH, REFRESH))


def choose(actor: User, trade: Trade, name: str, *, seen: Decimal | None = None) -> Trade:
    """Record a person's choice to complete, unwind or keep. `seen` is the result that they were shown."""
    permissions.require(actor, Role.APPROVER, "repair a trade", trade.agent)
    with locks.trade(trade) as trade:
        if trade.status != TradeStatus.NEEDS_ATTENTION:
            raise Refused(Undecidable.NEEDS_NO_ATTENTION(state=statuses.describe(trade)))
        situation = situation_of(trade)
        if situation.unsettled_orders:
            raise Refused(Repair.ORDER_UNSETTLED())
        choice = next((choice for choice in situation.choices if choice.name == name), None)
        if choice is None:
            names = ", ".join(choice.name for choice in situation.choices)
            raise Refused(Repair.CHOICES(names=names))
        least = (choice.result if seen is None else seen) - abs(choice.cash) * TOLERANCE - CENT
        locks.update(trade, instruction={"choice": name, "least": str(least)})
        transitions.resume(trade, Repair.CHOSEN(actor=actor, repair=choice.name), actor=actor)
    return trade


def report_fault(trade: Trade) -> None:
    """Raise an alarm, once, that the desk's own code is failing on a trade that may be half built."""
    if trade.status in UNDER_WAY and not trade.events.filter(kind="trade.fault").exists():
        message = TradeEvent.FAULT(trade=trade)
        events.record(trade.agent, "trade.fault", message, level=events.Level.ALARM, trade=trade)


def _assess(trade: Trade) -> tuple[Situation, bool]:
    """The trade's situation, and whether its repairs could be priced."""
    progress = Progress(Trade.objects.get(pk=trade.pk))
    unsettled = tuple(trade.orders.unsettled().values_list("pk", flat=True))
    situation = Situation(tuple(progress.held.items()), progress.at_worst(), (), unsettled, clock.now())
    if unsettled:
        return situation, False
    try:
        return replace(situation, choices=tuple(progress.choices())), True
    except FeedError:
        return replace(situation, choices=(progress.price_keeping(),)), False
