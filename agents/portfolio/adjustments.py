"""Booking, on a person's word, what happened to a wallet outside the desk. None of it is profit or loss."""

from collections.abc import Mapping
from decimal import ROUND_FLOOR, Decimal

from agents.errors import Refused
from agents.messages.portfolio import PositionNews, Reconciliation
from agents.models import CASH, Account, Agent, Fill, Holding, LedgerEntry, Position, StoredMarket
from agents.money import MILLIONTH, ZERO, total
from agents.platform import locks
from agents.portfolio import ledger, positions
from agents.portfolio.ledger import Move

Kind = LedgerEntry.Kind


def book(agent: Agent, gaps: Mapping[str, Decimal], memo: str) -> tuple[set[StoredMarket], list[Position]]:
    """Bring the ledger into line with the venue. Call it under the account's lock.

    Returns the markets whose shares the agent has lost, and the positions that this closed.
    """
    sold, closed = set[StoredMarket](), list[Position]()
    for asset, gap in gaps.items():
        short = _book_as_external(agent, asset, gap, memo)
        if asset == CASH:
            _withdraw_cash(agent, short, memo)
        elif short:
            sold |= {holding.market for holding in Holding.objects.held_by(agent).filter(token=asset)}
            closed += _withdraw_shares(agent, asset, short, memo)
    capital = -ledger.cash(agent)[Account.CAPITAL]
    locks.update(agent, differences={}, capital=capital if capital > 0 else agent.capital)
    return sold, closed


def _book_as_external(agent: Agent, asset: str, gap: Decimal, memo: str) -> Decimal:
    """Book a surplus as external, or take a shortfall from it first. Return what is still short."""
    external = total(each.amount for each in agent.balances.filter(account=Account.EXTERNAL, asset=asset))
    change = max(gap, -external)
    ledger.post(agent, Kind.ADJUSTMENT, [Move(Account.VENUE, Account.EXTERNAL, change, asset)], memo=memo)
    return change - gap


def _withdraw_cash(agent: Agent, amount: Decimal, memo: str) -> None:
    if amount and amount > ledger.cash(agent)[Account.FREE]:
        raise Refused(Reconciliation.RESERVED(amount=amount))
    ledger.deposit(agent, -amount, memo)


def _withdraw_shares(agent: Agent, token: str, amount: Decimal, memo: str) -> list[Position]:
    """Withdraw shares at cost, newest position first, and return the positions that this closed."""
    closed = []
    for holding in Holding.objects.held_by(agent).filter(token=token).order_by("-pk"):
        if shares := min(amount, holding.shares):
            amount -= shares
            position = Position.objects.get(pk=holding.position_id)
            is_last = shares == total(positions.shares_of(position).values())
            cost = position.invested if is_last else min(_cost(holding, shares), position.invested)
            moves = [
                Move(Account.HELD, Account.VENUE, shares, token),
                Move(Account.INVESTED, Account.CAPITAL, cost),
            ]
            ledger.post(agent, Kind.WITHDRAWAL, moves, position=position, memo=memo)
            if not position.closed_at:
                warning = PositionNews.SHARES_LEFT(shares=shares)
                locks.update(position, warning=warning)
            closed += positions.conclude(position, traded=False)
    return closed


def _cost(holding: Holding, shares: Decimal) -> Decimal:
    fills = Fill.objects.filter(order__trade__position=holding.position_id, order__token=holding.token)
    bought = [fill for fill in fills.filter(order__is_buy=True) if fill.stands]
    if not bought:
        return ZERO
    price = total(fill.amount + fill.fee for fill in bought) / total(fill.shares for fill in bought)
    return (shares * price).quantize(MILLIONTH, ROUND_FLOOR)
