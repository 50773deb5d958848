"""Fills that come after the desk has gone on without them: failed and then confirmed, or declared void."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal

from django.db.models import Count, Q

from agents.arbitrage.signing import signed_sale
from agents.arbitrage.verifier import worst_payout
from agents.errors import DutchbookError
from agents.execution import kill_switch, queue
from agents.markets.market import Outcome
from agents.messages.orders import OrderEvent
from agents.messages.strategy import Halting
from agents.messages.trades import Proposed
from agents.models import Agent, Fill, Order, Position, Trade, TradeStatus
from agents.money import CENT, ZERO
from agents.platform import events, locks, venues
from agents.portfolio import ledger, positions, sales
from agents.portfolio.sales import Sale
from agents.risk import pauses

# Nobody publishes how often a failed fill is confirmed. An agent starts as if it had seen 1 in 5.
PRIOR_LATE, PRIOR_FAILED = 1, 5


def chance(agent: Agent) -> Decimal:
    """How likely a failed fill is to be confirmed after all, by the agent's own record."""
    given_up = Fill.objects.filter(Q(late=True) | Q(status=Fill.Status.FAILED), order__trade__agent=agent)
    seen = given_up.aggregate(failed=Count("pk"), confirmed=Count("pk", Q(status=Fill.Status.CONFIRMED)))
    return Decimal(seen["confirmed"] + PRIOR_LATE) / Decimal(seen["failed"] + PRIOR_FAILED)


def note(trade: Trade, order: Order, before: Mapping[str, str], *, was_void: bool) -> None:
    """Report the order's late fills, and restate the position of a finished trade.

    `before` has the status that each fill had, by the venue's id. Call it under the account's lock.
    """
    stood = [venue_id for venue_id, status in before.items() if status != Fill.Status.FAILED]
    late = order.fills.exclude(status=Fill.Status.FAILED).exclude(venue_id__in=stood)
    if not was_void and not trade.is_finished:
        late = late.filter(venue_id__in=before)
    is_late = bool(late.update(late=True))
    if was_void:
        message = OrderEvent.VOID_FILLED(order=order, question=order.market.question)
    else:
        message = OrderEvent.CONFIRMED_LATE(order=order, question=order.market.question)
    if is_late:
        events.record(trade.agent, "trade.late_fill", message, level=events.Level.ALARM, trade=trade)
    if is_late and trade.status == TradeStatus.NEEDS_ATTENTION:
        locks.update(trade, situation=trade.situation | {"resumes": True})
    elif trade.is_finished and trade.position and (is_late or trade.reserved):
        ledger.release(trade)
        if is_late:
            locks.update(trade.position, closed_at=None)
        pauses.after_closing(positions.conclude(trade.position, trade))
        if is_late:
            _flag(trade.position, message)
        if is_late and was_void:
            reason = Halting.LATE_FILL(trade=trade)
            kill_switch.halt_agent(trade.agent, reason)


def sell_spare(trade: Trade, late: Iterable[Fill]) -> None:
    """Queue a close of the shares that these fills bought, where the position is better off without them."""
    bought: defaultdict[Outcome, Decimal] = defaultdict(Decimal)
    for fill in late:
        if fill.order.is_buy:
            bought[fill.order.outcome] += fill.shares
    if not bought:
        return
    position = Position.objects.get(trades=trade)
    try:
        if sale := _price_spare(position, bought):
            queue.closing(position, sale, queue.Origin(Proposed.SPARE_SHARES(trade=trade)))
    except DutchbookError as error:
        message = OrderEvent.SPARE_KEPT(trade=trade, reason=error)
        events.record(trade.agent, "trade.spare_kept", message, level=events.Level.WARNING, trade=trade)


def _price_spare(position: Position, bought: Mapping[Outcome, Decimal]) -> Sale | None:
    rows = position.holdings.filter(market__venue_id__in=[outcome.market for outcome in bought])
    markets = {row.market.venue_id: row.market.market for row in rows.select_related("market")}
    books = venues.fresh_books(position.agent, (market for market in markets.values() if market.tradable))
    held, relations, spare = positions.shares_of(position), position.relations, {}
    for outcome, shares in bought.items():
        market, book = markets[outcome.market], books.get(outcome.market)
        leg = signed_sale(market, book, outcome.side, min(shares, held.get(outcome, ZERO))) if book else None
        if leg is None or leg.shares < market.minimum_shares:
            continue
        left = held | {outcome: held[outcome] - leg.shares}
        if leg.cost - leg.fee + worst_payout(left, relations) >= worst_payout(held, relations) + CENT:
            held, spare[outcome] = left, leg.shares
    # Spare shares stand for no part of the position's guaranteed payout.
    return replace(sales.price_shares(spare, markets, books), part=ZERO) if spare else None


def _flag(position: Position, cause: str) -> None:
    """Warn of a position that can now lose, or take back the warning of one that no longer can."""
    loss = position.invested - position.guaranteed
    if position.closed_at or loss <= 0:
        locks.update(position, warning="")
    else:
        locks.update(position, warning=OrderEvent.POSITION_CAN_LOSE(cause=cause, loss=loss))
        pauses.after_loss(position, loss)
