"""Booking what the venue says of a fill. Call everything here under the account's lock."""

from agents.messages.orders import OrderEvent
from agents.models import Fill, Order, Position, Trade
from agents.models.fields import to_json
from agents.money import ZERO
from agents.platform import clock, events, locks
from agents.portfolio import ledger
from agents.venues.broker import FillReport


def record(trade: Trade, order: Order, report: FillReport) -> None:
    """Book a fill when it is first seen, and then each change of its status. A repeat changes nothing."""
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
        _book(trade, fill)
    if report.status == "failed" and fill.status == Fill.Status.MATCHED:
        reverse(trade, fill, OrderEvent.FILL_FAILED(question=order.market.question))
    elif report.status == "confirmed" and (fill.status != Fill.Status.CONFIRMED or fill.estimated):
        if not fill.stands:
            reinstate(trade, fill)
        _confirm(trade, fill, report)


def reverse(trade: Trade, fill: Fill, reason: str) -> None:
    locks.update(fill, status=Fill.Status.FAILED, settled_at=clock.now())
    reinstated = fill.entries.filter(kind=ledger.Kind.REVERSAL).exists()
    ledger.book_fill(trade, _position(trade), fill, reverse=True, correct=reinstated)
    events.record(trade.agent, "trade.reversed", reason, level=events.Level.WARNING, trade=trade)


def reinstate(trade: Trade, fill: Fill) -> None:
    """Undo the reversal of a fill that had failed, or that a person had given up on."""
    locks.update(fill, status=Fill.Status.MATCHED, settled_at=None)
    _book(trade, fill, correct=True)


def _confirm(trade: Trade, fill: Fill, report: FillReport) -> None:
    """Mark the fill confirmed and, once its exact amounts are known, book what the estimate was out by."""
    exact = {} if report.estimated else {"shares": report.shares, "amount": report.amount, "fee": report.fee}
    error = {name: value - getattr(fill, name) for name, value in exact.items()}
    if any(error.values()):
        _book(trade, Fill(pk=fill.pk, order=fill.order, **error), correct=True)
    locks.update(
        fill,
        status=Fill.Status.CONFIRMED,
        estimated=report.estimated,
        transaction=report.transaction,
        settled_at=fill.settled_at or clock.now(),
        **exact,
    )


def _book(trade: Trade, fill: Fill, *, correct: bool = False) -> None:
    ledger.book_fill(trade, _position(trade), fill, correct=correct)
    # The next basket may start before the chain is read again, so the allowance is counted down here.
    if fill.order.is_buy and trade.agent.allowance is not None:
        locks.update(trade.agent, allowance=max(trade.agent.allowance + fill.cash, ZERO))


def _position(trade: Trade) -> Position:
    """The trade's position. An opening's first fill creates it."""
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
