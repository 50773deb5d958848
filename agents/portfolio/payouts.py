"""Booking redemptions: those that the desk asked for, and those that the venue made by itself."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal

from agents.markets.market import Market
from agents.models import Account, Agent, Holding, LedgerEntry, Position, Trade
from agents.money import MILLIONTH, ZERO, total
from agents.platform import venues
from agents.portfolio import ledger, positions
from agents.portfolio.ledger import Move


@dataclass(frozen=True, slots=True)
class Redeemed:
    """Shares of a resolved market that have left the wallet: all of the desk's, and perhaps the rest."""

    token: str
    rate: Decimal
    own: Decimal
    external: Decimal

    @property
    def cash(self) -> Decimal:
        return _paid(self.own + self.external, self.rate)


def own_shares(agent: Agent, market: Market) -> dict[str, Decimal]:
    shares: defaultdict[str, Decimal] = defaultdict(Decimal)
    for holding in Holding.objects.held_by(agent).filter(token__in=market.tokens):
        shares[holding.token] += holding.shares
    return dict(shares)


def find_redeemed(agent: Agent, market: Market, gaps: Mapping[str, Decimal]) -> list[Redeemed]:
    """Find the market's shares that the venue has redeemed. `gaps` is its balance less the ledger's."""
    gone = {token: own for token, own in own_shares(agent, market).items() if gaps.get(token, ZERO) <= -own}
    rates = venues.broker_of(agent).payouts(market) if gone else None
    if rates is None:
        return []
    return [
        Redeemed(token, rates[market.tokens.index(token)], own, -gaps[token] - own)
        for token, own in gone.items()
    ]


def book_redeemed(
    agent: Agent, found: Redeemed, *, trade: Trade | None = None, transaction: str = ""
) -> list[Position]:
    """Book redeemed shares, and return the positions that this closed. Call it under the account's lock."""
    closed = book(agent, {found.token: found.rate}, trade=trade, transaction=transaction)
    moves = [
        Move(Account.EXTERNAL, Account.VENUE, found.external, found.token),
        Move(Account.VENUE, Account.EXTERNAL, found.cash - _paid(found.own, found.rate)),
    ]
    ledger.post(agent, LedgerEntry.Kind.ADJUSTMENT, moves, memo="External shares were redeemed.")
    return closed


def book(
    agent: Agent, rates: Mapping[str, Decimal], *, trade: Trade | None = None, transaction: str = ""
) -> list[Position]:
    """Share a redemption among the positions that hold its tokens. Call it under the account's lock."""
    closed = []
    for token, rate in rates.items():
        shares, paid = [], ZERO
        for holding in Holding.objects.held_by(agent).filter(token=token):
            # The venue rounds the token's total once, so each position gets the step in that total.
            shares.append(holding.shares)
            proceeds = _paid(total(shares), rate) - paid
            paid += proceeds
            position = Position.objects.get(pk=holding.position_id)
            moves = [
                Move(Account.HELD, Account.VENUE, holding.shares, token),
                Move(Account.INVESTED, Account.FREE, proceeds),
            ]
            kind = LedgerEntry.Kind.REDEMPTION
            ledger.post(agent, kind, moves, trade=trade, position=position, transaction=transaction)
            left = position.guaranteed - proceeds
            closed += positions.conclude(position, trade, at_least=left, traded=False)
    return closed


def _paid(shares: Decimal, rate: Decimal) -> Decimal:
    return (shares * rate).quantize(MILLIONTH, ROUND_FLOOR)
