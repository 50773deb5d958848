"""Sending a plan's legs and waiting for them to settle.

Each step reads the database afresh, so recovery after a crash needs no code of its own.
"""

from collections.abc import Sequence
from datetime import timedelta
from decimal import ROUND_FLOOR, Decimal
from enum import StrEnum

from agents.arbitrage.basket import Leg
from agents.arbitrage.pricing import SHARE_STEP
from agents.arbitrage.signing import signed_buy, signed_sale
from agents.execution import attention, late_fills, orders, placing, statuses
from agents.markets.book import Book
from agents.markets.market import Market
from agents.messages.orders import OrderEvent
from agents.models import Fill, Order, Trade
from agents.models.orders import IN_FLIGHT
from agents.platform import clock, venues
from agents.platform.leases import Lease
from agents.portfolio.sales import WHOLE
from agents.venues.feed import FeedError

# After this the plan's prices are too old to send, and what is missing is priced as a repair.
PLAN_LIFE = timedelta(seconds=20)
POLL = timedelta(milliseconds=500)
# How long after its trade has finished the venue is asked about an order unprompted. The venue states no
# limit, so a difference at reconciliation prompts another look at any age.
WATCH = timedelta(days=30)


class Settlement(StrEnum):
    FINAL = "final"
    # An order that held up the rest has finished matching.
    MATCHED = "matched"
    WAITING = "waiting"
    OVERDUE = "overdue"


def send_next_batch(trade: Trade, lease: Lease) -> bool:
    """Send the next batch of planned legs. False when there is none, or it must not go."""
    legs = _next_batch(trade)
    return bool(legs and placing.place(trade, lease, legs, is_buy=trade.is_opening))


def has_all_matched(trade: Trade) -> bool:
    """Whether every planned leg has been sent and has matched in full, so that only settlement is left."""
    sent, plan = orders.of(trade), trade.planned_legs
    return 0 < len(sent) == len(plan) and all(
        order.filled > leg.shares - SHARE_STEP for order, leg in zip(sent, plan, strict=True)
    )


def settle(trade: Trade, lease: Lease) -> Settlement:
    """Ask the venue about every order that is not yet final."""
    was_in_flight = False
    for order in trade.orders.in_doubt():
        was_in_flight |= order.status in IN_FLIGHT
        orders.look_up(order)
    left = list(trade.orders.unsettled())
    if was_in_flight and not any(order.status in IN_FLIGHT for order in left):
        return Settlement.MATCHED
    if not left:
        return Settlement.FINAL
    if overdue := orders.overdue().filter(trade=trade).first():
        attention.escalate(trade, lease, _describe(overdue), resumes=True)
        return Settlement.OVERDUE
    statuses.look_again(trade, POLL)
    return Settlement.WAITING


def follow_up(trade: Trade) -> None:
    """Ask, ever more seldom, about those orders of a finished trade whose fills may still change."""
    if trade.due_at is None or trade.due_at > clock.now():
        return
    age = clock.now() - (trade.finished_at or trade.created_at)
    watched = trade.orders.watched().exists()
    again = clock.now() + max(attention.REFRESH, age / 10) if watched and age < WATCH else None
    if Trade.objects.due(clock.now()).filter(pk=trade.pk).update(due_at=again) and watched:
        known = list(Fill.objects.confirmed_late(trade).values_list("pk", flat=True))
        orders.look_up_all(trade)
        orders.read_receipts(trade)
        late_fills.sell_spare(trade, Fill.objects.confirmed_late(trade).exclude(pk__in=known))


def _next_batch(trade: Trade) -> Sequence[Leg]:
    if trade.repairs or trade.situation or not trade.started_at or clock.now() - trade.started_at > PLAN_LIFE:
        return ()
    sent, plan = orders.of(trade), trade.planned_legs
    # There are more orders than legs if this worker slept while another repaired the trade.
    if len(sent) >= len(plan) or any(order.status in IN_FLIGHT for order in sent):
        return ()
    legs = next(batch for batch in trade.batches if plan[len(sent)] in batch)
    fraction = min((order.filled / leg.shares for order, leg in zip(sent, plan, strict=False)), default=WHOLE)
    return legs if fraction >= 1 else _scaled(trade, legs, fraction)


def _scaled(trade: Trade, legs: Sequence[Leg], fraction: Decimal) -> Sequence[Leg]:
    """The legs cut to what the earlier ones really filled. There are none if one of them cannot be."""
    markets = {row.venue_id: row.market for row in trade.markets.all()}
    shares = {leg: (leg.shares * fraction).quantize(SHARE_STEP, ROUND_FLOOR) for leg in legs}
    if any(shares[leg] < markets[leg.market].minimum_shares for leg in legs):
        return ()
    try:
        books = venues.fresh_books(trade.agent, {leg.market: markets[leg.market] for leg in legs}.values())
    except FeedError:
        return ()
    cut = [
        smaller
        for leg in legs
        if leg.market in books
        and (smaller := _cut(leg, shares[leg], markets[leg.market], books[leg.market], trade.is_opening))
    ]
    return cut if len(cut) == len(legs) else ()


def _cut(leg: Leg, shares: Decimal, market: Market, book: Book, is_buy: bool) -> Leg | None:
    """The leg for fewer shares, if that is within its planned limit."""
    if is_buy:
        smaller = signed_buy(market, book, leg.side, shares)
        return smaller if smaller and smaller.limit <= leg.limit and smaller.cost <= leg.cost else None
    smaller = signed_sale(market, book, leg.side, shares)
    return smaller if smaller and smaller.limit >= leg.limit and smaller.shares == shares else None


def _describe(order: Order) -> str:
    question = order.market.question
    if order.status == Order.Status.UNKNOWN:
        return OrderEvent.UNKNOWN(question=question)
    if order.status == Order.Status.WORKING:
        return OrderEvent.RESULT_UNKNOWN(question=question, reason=order.status_reason)
    return OrderEvent.NOT_SETTLED(question=question)
