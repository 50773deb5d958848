"""One order's life: committed, then sent once, then settled by evidence."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from agents.arbitrage.basket import Leg
from agents.desk import access, clock, events, halting, ledger, locks, statuses, venues
from agents.desk.access import Role
from agents.desk.errors import Refused
from agents.desk.leases import Lease
from agents.markets.market import Side
from agents.models import Fill, Order, Position, Trade, TradeStatus
from agents.models.fields import MILLIONTH, to_json
from agents.venues.broker import BrokerError, FillReport, OrderReport, OrderRequest, SignedOrder

IN_FLIGHT = (Order.Status.UNKNOWN, Order.Status.WORKING)
# Orders that may still match, or whose matches may still fail.
UNSETTLED = Q(status__in=IN_FLIGHT) | Q(fills__status=Fill.Status.MATCHED)


def of(trade: Trade) -> list[Order]:
    return list(trade.orders.select_related("market").prefetch_related("fills"))


def unsettled(trade: Trade) -> QuerySet[Order]:
    return trade.orders.filter(UNSETTLED).select_related("market").distinct()


def place(trade: Trade, lease: Lease, leg: Leg, *, is_buy: bool, by_person: bool = False) -> Order | None:
    """Sign, commit and send one leg. None, with nothing sent, if signing fails or the desk is halted."""
    broker, row = venues.broker_of(trade.agent), trade.markets.get(venue_id=leg.market)
    request = OrderRequest(row.market, leg.side, is_buy, leg.shares, leg.limit, leg.cost.quantize(MILLIONTH))
    try:
        signed = broker.prepare(request)
    except BrokerError as error:
        message = f"An order of {trade} could not be signed: {error}"
        events.record(trade.agent, "trade.unsigned", message, level=events.Level.WARNING, trade=trade)
        return None
    with locks.trade(trade) as trade:
        lease.renew()
        if not by_person and halting.stops(trade):
            return None
        order = Order.objects.create(
            trade=trade,
            repair=trade.repairs,
            market=row,
            side=leg.side,
            token=row.market.token(leg.side),
            is_buy=is_buy,
            shares=request.shares,
            limit=request.limit,
            amount=request.amount,
            hash=signed.hash,
            signed=signed.payload,
            created_at=clock.now(),
        )
    return record(order, broker.send(signed))


def look_up(order: Order) -> Order:
    request = OrderRequest(
        order.market.market, Side(order.side), order.is_buy, order.shares, order.limit, order.amount
    )
    try:
        report = venues.broker_of(order.trade.agent).lookup(SignedOrder(request, order.hash, order.signed))
    except BrokerError as error:
        report = OrderReport("unknown", reason=str(error))
    return record(order, report)


def record(order: Order, report: OrderReport) -> Order:
    """Book what the venue says. Evidence is true whoever brings it, so this needs no lease."""
    with locks.trade(order.trade) as trade:
        order = trade.orders.select_related("market").get(pk=order.pk)
        # What is known of an order never shrinks: a failed look-up does not make it unknown again.
        if order.status == Order.Status.UNKNOWN or (order.status in IN_FLIGHT and report.status != "unknown"):
            locks.update(order, status=report.status, status_reason=report.reason)
        for fill in report.fills:
            _record_fill(trade, order, fill)
    return order


def declare_void(actor: User, order: Order) -> None:
    """Take a person's word that an unknown order never reached the venue.

    If they are wrong, its shares turn up as a difference at the next reconciliation.
    """
    access.require(actor, Role.APPROVER, "settle an unknown order", order.trade.agent)
    with locks.trade(order.trade) as trade:
        order = trade.orders.get(pk=order.pk)
        if trade.status != TradeStatus.NEEDS_ATTENTION or order.status not in IN_FLIGHT:
            raise Refused(
                f"{order} is {order.status}, and {trade} is {trade.status}: there is nothing to settle."
            )
        locks.update(
            order, status=Order.Status.VOID, status_reason=f"{actor} declared that it will never fill."
        )
        events.record(
            trade.agent, "trade.voided", f"{order}: {order.status_reason}", trade=trade, actor=actor
        )
        statuses.wake(trade)


def _record_fill(trade: Trade, order: Order, report: FillReport) -> None:
    fill = order.fills.filter(venue_id=report.id).first()
    if fill is None:
        fill = order.fills.create(
            venue_id=report.id,
            shares=report.shares,
            amount=report.amount,
            fee=report.fee,
            status=Fill.Status.MATCHED,
            matched_at=clock.now(),
        )
        ledger.book_fill(trade, _position(trade), fill)
    if fill.status == Fill.Status.MATCHED and report.status != "matched":
        locks.update(fill, status=report.status, transaction=report.transaction, settled_at=clock.now())
        if not fill.stands:
            ledger.book_fill(trade, _position(trade), fill, reverse=True)
            message = f'A fill in "{order.market.question}" matched and then failed. It has been reversed.'
            events.record(trade.agent, "trade.reversed", message, level=events.Level.WARNING, trade=trade)


def _position(trade: Trade) -> Position:
    """An opening gets its position with its first fill."""
    if trade.position:
        return trade.position
    position = Position.objects.create(
        agent=trade.agent,
        title=trade.title,
        proof=to_json(trade.basket.relations),
        opened_at=clock.now(),
        renewed_at=clock.now(),
        returns_at=trade.basket.returns_at,
    )
    locks.update(trade, position=position)
    return position
