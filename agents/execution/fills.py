"""Booking what the venue says of a fill. Call everything here under the account's lock."""

from agents.models import Fill, Order, Position, Trade
from agents.models.fields import to_json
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
        ledger.book_fill(trade, _position(trade), fill)
    if report.status == "failed" and fill.status == Fill.Status.MATCHED:
        reverse(trade, fill, "matched and then failed")
    elif report.status == "confirmed" and (fill.status != Fill.Status.CONFIRMED or fill.estimated):
        if not fill.stands:
            reinstate(trade, fill)
        _confirm(trade, fill, report)


def reverse(trade: Trade, fill: Fill, why: str) -> None:
    locks.update(fill, status=Fill.Status.FAILED, settled_at=clock.now())
    reinstated = fill.entries.filter(kind=ledger.Kind.REVERSAL).exists()
    ledger.book_fill(trade, _position(trade), fill, reverse=True, correct=reinstated)
    message = f'A fill in "{fill.order.market.question}" {why}. It has been reversed.'
    events.record(trade.agent, "trade.reversed", message, level=events.Level.WARNING, trade=trade)


def reinstate(trade: Trade, fill: Fill) -> None:
    """Undo the reversal of a fill that had failed, or that a person had given up on."""
    locks.update(fill, status=Fill.Status.MATCHED, settled_at=None)
    ledger.book_fill(trade, _position(trade), fill, correct=True)


def _confirm(trade: Trade, fill: Fill, report: FillReport) -> None:
    """Mark the fill confirmed and, once its exact amounts are known, book what the estimate was out by."""
    exact = {} if report.estimated else {"shares": report.shares, "amount": report.amount, "fee": report.fee}
    error = {name: value - getattr(fill, name) for name, value in exact.items()}
    if any(error.values()):
        ledger.book_fill(trade, _position(trade), Fill(pk=fill.pk, order=fill.order, **error), correct=True)
    locks.update(
        fill,
        status=Fill.Status.CONFIRMED,
        estimated=report.estimated,
        transaction=report.transaction,
        settled_at=fill.settled_at or clock.now(),
        **exact,
    )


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
