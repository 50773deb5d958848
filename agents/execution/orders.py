"""Settling an order that has been placed, by the evidence of the venue or the word of a person."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from agents.access import permissions
from agents.access.permissions import Role
from agents.arbitrage.pricing import SHARE_STEP
from agents.errors import Refused
from agents.execution import fills, late_fills, statuses
from agents.marketdata import trust
from agents.markets.market import Side
from agents.messages.orders import OrderEvent
from agents.models import Fill, Order, Trade, TradeStatus
from agents.models.orders import IN_FLIGHT, UNSETTLED
from agents.money import total
from agents.platform import clock, events, locks, venues
from agents.risk import halts, outages
from agents.venues.broker import BrokerError, FillReport, OrderReport, OrderRequest, SignedOrder
from agents.venues.polymarket.broker import PolymarketBroker

# How long an order may stay unknown, or one that the venue has stay unsettled, before a person is called.
UNKNOWN_PATIENCE = timedelta(seconds=15)
SETTLEMENT_PATIENCE = timedelta(minutes=3)


@dataclass(frozen=True, slots=True)
class Replies:
    """What the venue answered to a batch."""

    reports: Mapping[Order, OrderReport]
    sent_at: datetime
    answered_at: datetime

    @property
    def have_all_matched(self) -> bool:
        return all(
            report.status == "done"
            and total(fill.shares for fill in report.fills) > order.shares - SHARE_STEP
            for order, report in self.reports.items()
        )


def of(trade: Trade) -> list[Order]:
    return list(trade.orders.select_related("market").prefetch_related("fills"))


def overdue() -> QuerySet[Order]:
    """The orders that a person is called for, and may declare void."""
    now = clock.now()
    unknown = Q(status=Order.Status.UNKNOWN, created_at__lt=now - UNKNOWN_PATIENCE)
    stuck = UNSETTLED & Q(created_at__lt=now - SETTLEMENT_PATIENCE)
    return Order.objects.filter(unknown | stuck).select_related("market").defer("signed").distinct()


def why_not_sending(trade: Trade) -> str:
    return halts.stops(trade) or outages.describe(trade.agent)


def why_unproved(trade: Trade) -> str:
    """Which relation of the trade's proof is no longer trusted, or nothing. It then buys nothing more."""
    relations = trade.position.relations if trade.position else trade.basket.relations
    return trust.why_untrusted(trade.agent.feed, relations)


def look_up(order: Order) -> Order:
    try:
        report = venues.broker_of(order.trade.agent).lookup(as_signed(order))
    except BrokerError as error:
        report = OrderReport("unknown", reason=str(error))
    return record(order, report) if _adds_anything(order, report) else order


def take_news(order: Order) -> None:
    """Book what the venue's user stream has said of an order, and wake its trade if that is new."""
    broker = venues.broker_of(order.trade.agent)
    report = broker.heard(as_signed(order)) if isinstance(broker, PolymarketBroker) else None
    if report and _adds_anything(order, report):
        statuses.wake(record(order, report).trade)


def look_up_all(trade: Trade) -> None:
    for order in trade.orders.in_doubt():
        look_up(order)


def read_receipts(trade: Trade) -> bool:
    """Correct the trade's estimated fills to the chain's amounts. False if the node cannot yet give them."""
    for fill in Fill.objects.filter(order__trade=trade, estimated=True).select_related("order__market"):
        estimate = FillReport(
            fill.venue_id, fill.shares, fill.amount, fill.fee, "confirmed", fill.transaction, estimated=True
        )
        fill.order.trade = trade
        try:
            exact = venues.broker_of(trade.agent).receipt(as_signed(fill.order), estimate)
        except BrokerError:
            return False
        if exact is None:
            # It may have been confirmed again, in another transaction.
            moved = look_up(fill.order).fills.get(pk=fill.pk).transaction != fill.transaction
            return moved and read_receipts(trade)
        record(fill.order, OrderReport("unknown", (exact,)))
    return True


def record(order: Order, report: OrderReport) -> Order:
    """Book the venue's report of an order. It needs no lease, as a report is true whoever fetched it."""
    with locks.trade(order.trade) as trade:
        return _book(trade, trade.orders.select_related("market").get(pk=order.pk), report)


def record_replies(trade: Trade, replies: Replies) -> list[Order]:
    """Book the replies to a batch, in one commit."""
    with locks.trade(trade) as trade:
        batch = trade.orders.filter(pk__in=[order.pk for order in replies.reports])
        batch.update(sent_at=replies.sent_at)
        booked = [_book(trade, order, replies.reports[order]) for order in batch.select_related("market")]
        Fill.objects.filter(order__in=booked, matched_at__gt=replies.answered_at).update(
            matched_at=replies.answered_at
        )
        return booked


def _book(trade: Trade, order: Order, report: OrderReport) -> Order:
    if report.pause:
        outages.begin(trade.agent, report.pause, report.reason)
    was_void = order.status == Order.Status.VOID
    before = dict(order.fills.values_list("venue_id", "status"))
    if was_void and _overrules_void(trade, report, before):
        _reopen(trade, order, report)
    elif was_void or trade.is_finished:
        for fill in report.fills:
            if fill.status == "confirmed":
                fills.record(trade, order, fill)
    else:
        _apply(trade, order, report)
    if was_void or trade.is_finished or Fill.Status.FAILED in before.values():
        late_fills.note(trade, order, before, was_void=was_void)
    return order


def declare_void(actor: User, order: Order) -> None:
    """Take a person's word that an order will fill no further, and that its unsettled matches never will.

    The desk goes on asking the venue, and books whatever proves them wrong.
    """
    permissions.require(actor, Role.APPROVER, "settle an unknown order", order.trade.agent)
    with locks.trade(order.trade) as trade:
        order = trade.orders.get(pk=order.pk)
        if (
            trade.status != TradeStatus.NEEDS_ATTENTION
            or not trade.orders.unsettled().filter(pk=order.pk).exists()
        ):
            raise Refused(
                OrderEvent.NOTHING_TO_SETTLE(
                    order=order, order_status=order.status, trade=trade, trade_status=trade.status
                )
            )
        if not overdue().filter(pk=order.pk).exists():
            raise Refused(OrderEvent.TOO_RECENT(order=order))
        reason = OrderEvent.DECLARED_VOID(actor=actor, reason=order.status_reason)
        locks.update(order, status=Order.Status.VOID, status_reason=reason, signed="")
        events.record(
            trade.agent,
            "trade.voided",
            OrderEvent.VOIDED(order=order, reason=reason),
            trade=trade,
            actor=actor,
        )
        for fill in order.fills.filter(status=Fill.Status.MATCHED):
            fills.reverse(trade, fill, OrderEvent.FILL_UNSETTLED(question=order.market.question))
        statuses.wake(trade)


def as_signed(order: Order) -> SignedOrder:
    market, side = order.market.market, Side(order.side)
    request = OrderRequest(market, side, order.is_buy, order.shares, order.limit, order.amount)
    return SignedOrder(request, order.hash, order.signed, order.created_at)


def _adds_anything(order: Order, report: OrderReport) -> bool:
    """Whether recording a look-up could change anything. Most repeat the last, and need take no lock."""
    if report.status == "unknown":
        return order.status == Order.Status.UNKNOWN and report.reason != order.status_reason
    if order.status != Order.Status.DONE:
        return True
    known = set(order.fills.values_list("venue_id", "status", "transaction"))
    seen = {
        (fill.id, fill.status, fill.transaction if fill.status == "confirmed" else "")
        for fill in report.fills
    }
    return not seen <= known


def _apply(trade: Trade, order: Order, report: OrderReport) -> None:
    # What is known of an order never shrinks: a failed look-up does not make it unknown again.
    if order.status == Order.Status.UNKNOWN or (order.status in IN_FLIGHT and report.status != "unknown"):
        # A signature never expires, so it is kept only while the order may be in flight.
        signed = order.signed if report.status in IN_FLIGHT else ""
        locks.update(order, status=report.status, status_reason=report.reason, signed=signed)
    for fill in report.fills:
        fills.record(trade, order, fill)


def _overrules_void(trade: Trade, report: OrderReport, known: Collection[str]) -> bool:
    """Whether a report overrules a void: it is settled, or names a fill that the person never saw."""
    unseen = any(fill.id not in known for fill in report.fills)
    return report.is_settled or (unseen and report.status != "unknown" and not trade.is_finished)


def _reopen(trade: Trade, order: Order, report: OrderReport) -> None:
    """Take back a void, with the reversals that it made of matches which the venue still has."""
    matched = [fill.id for fill in report.fills if fill.status == "matched"]
    for fill in order.fills.filter(venue_id__in=matched, status=Fill.Status.FAILED):
        fills.reinstate(trade, fill)
    order.status = Order.Status.UNKNOWN
    _apply(trade, order, report)
