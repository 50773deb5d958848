"""Turning the shares of resolved markets into cash."""

from decimal import ROUND_FLOOR, Decimal

from agents.desk import ledger, locks, positions, statuses, venues
from agents.desk.leases import Lease
from agents.desk.ledger import Move
from agents.desk.money import ZERO, dollars, total
from agents.errors import DutchbookError
from agents.models import Account, Agent, LedgerEntry, Position, Posting, StoredMarket, Trade, TradeStatus
from agents.models.fields import MILLIONTH


def redeem(trade: Trade, lease: Lease) -> None:
    """Safe to repeat after a crash: redeeming twice pays once, and only shares still held are booked."""
    broker = venues.broker_of(trade.agent)
    try:
        for row in trade.markets.all():
            lease.renew()
            payouts = broker.payouts(row.market)
            if payouts is None:
                raise DutchbookError(f'The venue has not yet paid out "{row.question}".')
            transaction = broker.redeem(row.market)
            with locks.trade(trade) as locked:
                lease.renew()
                book(locked.agent, row, payouts, trade=locked, transaction=transaction)
    except DutchbookError as error:
        status, reason = TradeStatus.FAILED, str(error)
    else:
        paid = Posting.objects.filter(entry__trade=trade, account=Account.FREE)
        status, reason = TradeStatus.FILLED, f"It paid {dollars(total(each.amount for each in paid))}."
    with locks.trade(trade) as trade:
        lease.renew()
        statuses.move(trade, status, reason)


def book(
    agent: Agent,
    row: StoredMarket,
    payouts: tuple[Decimal, Decimal],
    *,
    trade: Trade | None = None,
    transaction: str = "",
) -> None:
    """Share one redemption among the positions that hold the market. Call it under the account's lock."""
    for token, payout in zip(row.market.tokens, payouts, strict=True):
        shares = paid = ZERO
        for holding in positions.held(agent).filter(token=token):
            # The venue rounds the token's total once, so each position gets the step in that total.
            shares += holding.shares
            proceeds = (shares * payout).quantize(MILLIONTH, ROUND_FLOOR) - paid
            paid += proceeds
            position = Position.objects.get(pk=holding.position_id)
            moves = [
                Move(Account.HELD, Account.VENUE, holding.shares, token),
                Move(Account.INVESTED, Account.FREE, proceeds),
            ]
            kind = LedgerEntry.Kind.REDEMPTION
            ledger.post(agent, kind, moves, trade=trade, position=position, transaction=transaction)
            positions.conclude(position, at_least=position.guaranteed - proceeds, traded=False)
