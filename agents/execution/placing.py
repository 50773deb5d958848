"""Placing a batch of orders: signed, then committed, then sent once."""

from collections.abc import Sequence

from django.db.models import prefetch_related_objects

from agents.arbitrage.basket import Leg
from agents.execution import orders
from agents.execution.orders import Replies
from agents.markets.market import Market
from agents.messages.orders import OrderEvent
from agents.models import Order, Trade
from agents.money import MILLIONTH
from agents.platform import clock, events, locks, venues
from agents.platform.leases import Lease
from agents.venues.broker import BrokerError, OrderRequest, SignedOrder


def request_for(market: Market, leg: Leg, *, is_buy: bool) -> OrderRequest:
    return OrderRequest(market, leg.side, is_buy, leg.shares, leg.limit, leg.cost.quantize(MILLIONTH))


def place(
    trade: Trade, lease: Lease, legs: Sequence[Leg], *, is_buy: bool, by_person: bool = False
) -> list[Order]:
    """Sign, commit and send these legs as one batch. Nothing goes if one cannot be signed, or may not go."""
    prefetch_related_objects([trade], "markets")
    broker, rows = venues.broker_of(trade.agent), {row.venue_id: row for row in trade.markets.all()}
    try:
        signed = [broker.prepare(request_for(rows[leg.market].market, leg, is_buy=is_buy)) for leg in legs]
    except BrokerError as error:
        message = OrderEvent.UNSIGNED(trade=trade, reason=error)
        events.record(trade.agent, "trade.unsigned", message, level=events.Level.WARNING, trade=trade)
        return []
    with locks.trade(trade) as trade:
        lease.renew()
        if trade.restored or (not by_person and orders.why_not_sending(trade)):
            return []
        if is_buy and orders.why_unproved(trade):
            return []
        batch = store(trade, signed)
    return send(trade, batch)


def store(trade: Trade, signed: Sequence[SignedOrder]) -> list[Order]:
    """Write signed orders, under the account's lock. They may be sent once that has committed."""
    rows = {row.venue_id: row for row in trade.markets.all()}
    return Order.objects.bulk_create(
        Order(
            trade=trade,
            repair=trade.repairs,
            market=rows[order.request.market.id],
            side=order.request.side,
            token=order.request.token,
            is_buy=order.request.is_buy,
            shares=order.request.shares,
            limit=order.request.limit,
            amount=order.request.amount,
            hash=order.hash,
            signed=order.payload,
            created_at=clock.now(),
        )
        for order in signed
    )


def send(trade: Trade, batch: Sequence[Order]) -> list[Order]:
    """Send orders that were just committed, and book the replies."""
    return orders.record_replies(trade, post(trade, batch)) if batch else []


def post(trade: Trade, batch: Sequence[Order]) -> Replies:
    """Send orders that were just committed. They stay unknown until the replies are booked."""
    broker, signed = venues.broker_of(trade.agent), [orders.as_signed(order) for order in batch]
    sent_at = clock.now()
    reports = broker.send_batch(signed) if len(signed) > 1 else [broker.send(signed[0])]
    return Replies(dict(zip(batch, reports, strict=True)), sent_at, clock.now())
