"""One order's life: committed, then sent once, then settled by evidence."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from agents.arbitrage.basket import Leg
from agents.desk import access, clock, events, locks, venues
from agents.desk.access import Role
from agents.desk.accounting import ledger, positions
from agents.desk.errors import Refused
from agents.desk.leases import Lease
from agents.desk.policy import halting, outages
from agents.desk.sending import fills
from agents.desk.trading import statuses
from agents.markets.market import Market, Side
from agents.models import Fill, Order, Trade, TradeStatus
from agents.money import MILLIONTH
from agents.venues.broker import BrokerError, OrderReport, OrderRequest, SignedOrder

IN_FLIGHT = (Order.Status.UNKNOWN, Order.Status.WORKING)
# Orders that may still match, or whose matches may still fail.
UNSETTLED = Q(status__in=IN_FLIGHT) | Q(fills__status=Fill.Status.MATCHED)
# How long an order may stay unknown, or one that the venue has stay unsettled, before a person is called.
UNKNOWN_PATIENCE = timedelta(seconds=15)
SETTLEMENT_PATIENCE = timedelta(minutes=3)


def of(trade: Trade) -> list[Order]:
    return list(trade.orders.select_related("market").prefetch_related("fills"))


def unsettled(trade: Trade) -> QuerySet[Order]:
    return trade.orders.filter(UNSETTLED).select_related("market").distinct()


def in_doubt(trade: Trade) -> QuerySet[Order]:
    """Those that the venue is asked about: a person's word is kept only until there is evidence."""
    return trade.orders.filter(UNSETTLED | Q(status=Order.Status.VOID)).select_related("market").distinct()


def overdue() -> QuerySet[Order]:
    """The orders that a person is called for, and may declare void."""
    now = clock.now()
    unknown = Q(status=Order.Status.UNKNOWN, created_at__lt=now - UNKNOWN_PATIENCE)
    stuck = UNSETTLED & Q(created_at__lt=now - SETTLEMENT_PATIENCE)
    return Order.objects.filter(unknown | stuck).select_related("market").defer("signed").distinct()


def request_for(market: Market, leg: Leg, *, is_buy: bool) -> OrderRequest:
    return OrderRequest(market, leg.side, is_buy, leg.shares, leg.limit, leg.cost.quantize(MILLIONTH))


def place(trade: Trade, lease: Lease, leg: Leg, *, is_buy: bool, by_person: bool = False) -> Order | None:
    """Sign, commit and send one leg. None, with nothing sent, if signing fails or no order may go now."""
    broker, row = venues.broker_of(trade.agent), trade.markets.get(venue_id=leg.market)
    request = request_for(row.market, leg, is_buy=is_buy)
    try:
        signed = broker.prepare(request)
    except BrokerError as error:
        message = f"An order of {trade} was not sent. {error}"
        events.record(trade.agent, "trade.unsigned", message, level=events.Level.WARNING, trade=trade)
        return None
    with locks.trade(trade) as trade:
        lease.renew()
        if trade.restored or (not by_person and why_not_sending(trade)):
            return None
        order = Order.objects.create(
            trade=trade,
            repair=trade.repairs,
            market=row,
            side=leg.side,
            token=request.token,
            is_buy=is_buy,
            shares=request.shares,
            limit=request.limit,
            amount=request.amount,
            hash=signed.hash,
            signed=signed.payload,
            created_at=clock.now(),
        )
    return record(order, broker.send(signed))


def why_not_sending(trade: Trade) -> str:
    return halting.stops(trade) or outages.describe(trade.agent)


def look_up(order: Order) -> Order:
    request = OrderRequest(
        order.market.market, Side(order.side), order.is_buy, order.shares, order.limit, order.amount
    )
    try:
        report = venues.broker_of(order.trade.agent).lookup(SignedOrder(request, order.hash, order.signed))
    except BrokerError as error:
        report = OrderReport("unknown", reason=str(error))
    is_news = report.status != "unknown" or (
        order.status == "unknown" and report.reason != order.status_reason
    )
    return record(order, report) if is_news else order


def record(order: Order, report: OrderReport) -> Order:
    """Book what the venue says. Evidence is true whoever brings it, so this needs no lease."""
    with locks.trade(order.trade) as trade:
        order = trade.orders.select_related("market").get(pk=order.pk)
        if report.pause:
            outages.begin(trade.agent, report.pause, report.reason)
        if order.status == Order.Status.VOID:
            _reconsider(trade, order, report)
        elif not trade.is_finished:
            _apply(trade, order, report)
    return order


def declare_void(actor: User, order: Order) -> None:
    """Take a person's word that an order will fill no further, and that its unsettled matches never will.

    The desk goes on asking the venue, and books whatever proves them wrong.
    """
    access.require(actor, Role.APPROVER, "settle an unknown order", order.trade.agent)
    with locks.trade(order.trade) as trade:
        order = trade.orders.get(pk=order.pk)
        if trade.status != TradeStatus.NEEDS_ATTENTION or not unsettled(trade).filter(pk=order.pk).exists():
            raise Refused(
                f"{order} is {order.status}, and {trade} is {trade.status}: there is nothing to settle."
            )
        if not overdue().filter(pk=order.pk).exists():
            raise Refused(f"{order} is recent, and may still settle by itself. Give it a few minutes.")
        reason = f"{actor} declared that it will never fill."
        locks.update(order, status=Order.Status.VOID, status_reason=reason)
        events.record(trade.agent, "trade.voided", f"{order}: {reason}", trade=trade, actor=actor)
        for fill in order.fills.filter(status=Fill.Status.MATCHED):
            fills.reverse(trade, fill, "never settled")
        statuses.wake(trade)


def _apply(trade: Trade, order: Order, report: OrderReport) -> None:
    # What is known of an order never shrinks: a failed look-up does not make it unknown again.
    if order.status == Order.Status.UNKNOWN or (order.status in IN_FLIGHT and report.status != "unknown"):
        locks.update(order, status=report.status, status_reason=report.reason)
    for fill in report.fills:
        fills.record(trade, order, fill)
    if report.is_final and not order.fills.filter(status=Fill.Status.MATCHED).exists():
        # A signature never expires, and nothing needs this one now.
        locks.update(order, signed="")


def _reconsider(trade: Trade, order: Order, report: OrderReport) -> None:
    """Put the venue's word in place of a person's, once it is final or names a fill that they never saw."""
    known = {fill.venue_id: fill for fill in order.fills.all()}
    unseen = any(fill.id not in known for fill in report.fills)
    if not report.is_final and (trade.is_finished or not unseen):
        return
    before = order.filled
    for fill in report.fills:
        if fill.status != "failed" and fill.id in known and not known[fill.id].stands:
            fills.reinstate(trade, known[fill.id])
    order.status = Order.Status.UNKNOWN
    _apply(trade, order, report)
    if order.filled != before:
        _own_up(trade, order)


def _own_up(trade: Trade, order: Order) -> None:
    message = f'{order} in "{order.market.question}" was declared void, but it filled. It is now booked.'
    events.record(trade.agent, "trade.late_fill", message, level=events.Level.ALARM, trade=trade)
    if trade.is_finished and trade.position:
        ledger.release(trade)
        locks.update(trade.position, closed_at=None, warning=f"{message} The position may be unhedged.")
        positions.conclude(trade.position, trade)
        reason = f"An order of {trade} filled after it had finished. Look at its position, and then resume."
        halting.halt_agent(trade.agent, reason)
