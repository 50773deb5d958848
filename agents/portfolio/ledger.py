"""The double-entry ledger of cash and shares. Call everything here under the account's lock."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import ROUND_FLOOR, Decimal
from typing import NamedTuple

from agents.models import CASH, Account, Agent, Balance, Fill, Holding, LedgerEntry, Position, Posting, Trade
from agents.money import MILLIONTH, ZERO, total
from agents.platform import clock, locks

Kind = LedgerEntry.Kind

# What the venue should show: the desk's own cash and shares, and the rest of the wallet.
AT_THE_VENUE = (Account.FREE, Account.RESERVED, Account.HELD, Account.EXTERNAL)


class Move(NamedTuple):
    """An amount of one asset, out of one account and into another. It cannot fail to balance."""

    source: Account
    destination: Account
    amount: Decimal
    asset: str = CASH


def cash(agent: Agent) -> defaultdict[str, Decimal]:
    """The agent's cash, by account."""
    rows = Balance.objects.filter(agent=agent, asset=CASH)
    return defaultdict(Decimal, rows.values_list("account", "amount"))


def at_the_venue(agent: Agent) -> dict[str, Decimal]:
    """What the venue should show, by asset."""
    expected: defaultdict[str, Decimal] = defaultdict(Decimal)
    for balance in Balance.objects.filter(agent=agent, account__in=AT_THE_VENUE).exclude(amount=ZERO):
        expected[balance.asset] += balance.amount
    return dict(expected)


def deposit(agent: Agent, amount: Decimal, memo: str) -> None:
    """Add capital, or with a negative amount take it out. Neither is profit or loss."""
    kind = Kind.DEPOSIT if amount > 0 else Kind.WITHDRAWAL
    post(agent, kind, [Move(Account.CAPITAL, Account.FREE, amount)], memo=memo)


def reserve(trade: Trade, amount: Decimal) -> None:
    post(trade.agent, Kind.RESERVATION, [Move(Account.FREE, Account.RESERVED, amount)], trade=trade)


def release(trade: Trade) -> None:
    post(trade.agent, Kind.RELEASE, [Move(Account.RESERVED, Account.FREE, trade.reserved)], trade=trade)


def book_fill(
    trade: Trade, position: Position, fill: Fill, *, reverse: bool = False, correct: bool = False
) -> None:
    """Book a fill. A sale's proceeds stay reserved until the trade ends, as its settlement may fail."""
    order, sign = fill.order, -1 if reverse else 1
    Holding.objects.get_or_create(
        position=position, token=order.token, defaults={"market": order.market, "side": order.side}
    )
    moves = [
        Move(Account.INVESTED, Account.RESERVED, sign * fill.cash),
        Move(
            Account.VENUE, Account.HELD, sign * (fill.shares if order.is_buy else -fill.shares), order.token
        ),
    ]
    kind = Kind.CORRECTION if correct else Kind.REVERSAL if reverse else Kind.FILL
    post(trade.agent, kind, moves, trade=trade, position=position, fill=fill)


def realise(position: Position, *, final: bool) -> None:
    """Book profit once a position has returned all its cost, and a loss only when it is over.

    Legs resolve at different times, so booking leg by leg would show losses that never happened.
    """
    if final or position.invested < 0:
        moves = [Move(Account.INVESTED, Account.PROFIT, position.invested)]
        post(position.agent, Kind.REALISATION, moves, position=position)


def realise_sale(trade: Trade, position: Position) -> None:
    """Book the profit on the whole baskets that a partial close sold, against their share of the cost."""
    sold: defaultdict[str, Decimal] = defaultdict(Decimal)
    proceeds: defaultdict[str, Decimal] = defaultdict(Decimal)
    for fill in Fill.objects.filter(order__trade=trade).select_related("order"):
        if fill.stands:
            sold[fill.order.token] += -fill.shares if fill.order.is_buy else fill.shares
            proceeds[fill.order.token] += fill.cash
    had = {
        each.token: shares for each in position.holdings.all() if (shares := each.shares + sold[each.token])
    }
    part = min((sold[token] / shares for token, shares in had.items()), default=ZERO)
    if 0 < part < 1:
        cost = part * (position.invested + total(proceeds.values()))
        brought = total(proceeds[token] * part * shares / sold[token] for token, shares in had.items())
        moves = [Move(Account.INVESTED, Account.PROFIT, (cost - brought).quantize(MILLIONTH))]
        post(position.agent, Kind.REALISATION, moves, position=position)


def post(
    agent: Agent,
    kind: LedgerEntry.Kind,
    moves: Iterable[Move],
    *,
    trade: Trade | None = None,
    position: Position | None = None,
    fill: Fill | None = None,
    memo: str = "",
    transaction: str = "",
) -> None:
    """Append an entry, and bring the running totals up to date with it."""
    postings = [
        Posting(account=account, asset=move.asset, amount=amount)
        for move in moves
        if move.amount
        for account, amount in ((move.source, -move.amount), (move.destination, move.amount))
    ]
    if not postings:
        return
    entry = LedgerEntry.objects.create(
        agent=agent,
        kind=kind,
        trade=trade,
        position=position,
        fill=fill,
        memo=memo,
        transaction=transaction,
        created_at=clock.now(),
    )
    for posting in postings:
        posting.entry = entry
    Posting.objects.bulk_create(postings)
    _add_to_balances(agent, postings)
    if trade and (reserved := _sum(postings, Account.RESERVED)):
        locks.update(trade, reserved=trade.reserved + reserved)
    if position:
        _add_to_position(position, postings)


def _sum(postings: Iterable[Posting], account: Account) -> Decimal:
    return total(posting.amount for posting in postings if posting.account == account)


def _add_to_balances(agent: Agent, postings: list[Posting]) -> None:
    rows = Balance.objects.filter(agent=agent, asset__in={posting.asset for posting in postings})
    before = {(row.account, row.asset): row.amount for row in rows}
    after: dict[tuple[str, str], Decimal] = {}
    for posting in postings:
        key = (posting.account, posting.asset)
        after[key] = after.get(key, before.get(key, ZERO)) + posting.amount
    Balance.objects.bulk_create(
        [Balance(agent=agent, account=key[0], asset=key[1], amount=amount) for key, amount in after.items()],
        update_conflicts=True,
        update_fields=["amount"],
        unique_fields=["agent", "asset", "account"],
    )


def _add_to_position(position: Position, postings: list[Posting]) -> None:
    position.refresh_from_db(fields=["invested", "realised"])
    locks.update(
        position,
        invested=position.invested + _sum(postings, Account.INVESTED),
        realised=position.realised - _sum(postings, Account.PROFIT),
    )
    for posting in postings:
        if posting.account == Account.HELD:
            holding = Holding.objects.get(position=position, token=posting.asset)
            shares = holding.shares + posting.amount
            # Shares that leave take their part of the sale value. New ones have none until they are priced.
            kept = max(shares, ZERO) / holding.shares if shares < holding.shares > 0 else 1
            sale_value = (holding.sale_value * kept).quantize(MILLIONTH, ROUND_FLOOR)
            locks.update(holding, shares=shares, sale_value=sale_value)
