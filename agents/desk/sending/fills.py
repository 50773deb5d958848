"""Booking what the venue says of a fill. Call everything here under the account's lock."""

from agents.desk import clock, events, locks
from agents.desk.accounting import ledger
from agents.models import Fill, Order, Position, Trade
from agents.models.fields import to_json
from agents.venues.broker import FillReport


def record(trade: Trade, order: Order, report: FillReport) -> None:
    """Book a fill when it is first seen, and then its settlement. A repeated report changes nothing."""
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
    if fill.status != Fill.Status.MATCHED:
        return
    if report.status == "confirmed":
        _confirm(trade, fill, report)
    elif report.status == "failed":
        reverse(trade, fill, "matched and then failed")


def reverse(trade: Trade, fill: Fill, why: str) -> None:
    locks.update(fill, status=Fill.Status.FAILED, settled_at=clock.now())
    reinstated = fill.entries.filter(kind=ledger.Kind.REVERSAL).exists()
    ledger.book_fill(trade, _position(trade), fill, reverse=True, correct=reinstated)
    message = f'A fill in "{fill.order.market.question}" {why}. It has been reversed.'
    events.record(trade.agent, "trade.reversed", message, level=events.Level.WARNING, trade=trade)


def reinstate(trade: Trade, fill: Fill) -> None:
    """Undo the reversal of a fill that a person had given up on."""
    locks.update(fill, status=Fill.Status.MATCHED, settled_at=None)
    ledger.book_fill(trade, _position(trade), fill, correct=True)


def _confirm(trade: Trade, fill: Fill, report: FillReport) -> None:
    """What was booked at the match was an estimate, so book what it was out by."""
    settled = {"shares": report.shares, "amount": report.amount, "fee": report.fee}
    error = {name: value - getattr(fill, name) for name, value in settled.items()}
    if any(error.values()):
        ledger.book_fill(trade, _position(trade), Fill(pk=fill.pk, order=fill.order, **error), correct=True)
    locks.update(
        fill, status=Fill.Status.CONFIRMED, transaction=report.transaction, settled_at=clock.now(), **settled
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
