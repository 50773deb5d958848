"""Checks the ledger, orders and positions against each other and against the venue."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import QuerySet, Sum

from agents.errors import DutchbookError
from agents.models import CASH, Account, Agent, Fill, Holding, LedgerEntry, Order, Posting
from agents.models.orders import UNSETTLED
from agents.models.trades import UNDER_WAY, UNFINISHED
from agents.money import ZERO, plain
from agents.platform import locks
from agents.portfolio import reconciliation

Totals = Mapping[tuple[Any, ...], Decimal]


class Audit(NamedTuple):
    differences: list[str]
    # Why the ledger could not be compared with the venue. Empty if it was.
    not_compared: str = ""
    # Whether that is only because a trade is under way.
    is_moving: bool = False


def run(agent: Agent) -> Audit:
    # The lock keeps trades from moving the books while they are read.
    with locks.account(agent):
        found = [*_ledger(agent), *_fills(agent), *_trades(agent)]
    if not agent.entries.exists():
        return Audit(found)
    try:
        gaps = reconciliation.differences(agent)
    except DutchbookError as error:
        return Audit(found, f"The venue could not be asked: {error}")
    if gaps is None:
        under_way = ", ".join(map(str, agent.trades.filter(status__in=UNDER_WAY)))
        return Audit(found, f"Its balances are being moved by {under_way or 'a trade'}.", is_moving=True)
    return Audit(found + reconciliation.describe(gaps))


def _ledger(agent: Agent) -> Iterator[str]:
    postings = Posting.objects.filter(entry__agent=agent)
    yield from _compare("Entry {} in {}", _sums(postings, "entry", "asset"), {})
    yield from _compare(
        "The balance of {} in {}",
        _sums(postings, "account", "asset"),
        _sums(agent.balances.all(), "account", "asset"),
    )
    yield from _compare(
        "The reservation of trade {}",
        _sums(postings.filter(account=Account.RESERVED), "entry__trade"),
        _sums(agent.trades.all(), "pk", of="reserved"),
    )
    yield from _compare(
        "The cost of position {}",
        _sums(postings.filter(account=Account.INVESTED), "entry__position"),
        _sums(agent.positions.all(), "pk", of="invested"),
    )
    losses = postings.filter(account=Account.PROFIT).exclude(entry__kind=LedgerEntry.Kind.REWARD)
    yield from _compare(
        "The profit of position {}",
        {key: -loss for key, loss in _sums(losses, "entry__position").items()},
        _sums(agent.positions.all(), "pk", of="realised"),
    )
    holdings = Holding.objects.filter(position__agent=agent)
    yield from _compare(
        "Position {}, token {}",
        _sums(postings.filter(account=Account.HELD), "entry__position", "asset"),
        _sums(holdings, "position", "token", of="shares"),
    )
    for holding in holdings.filter(shares__lt=0):
        yield f"Position {holding.position_id} holds a negative number of shares of token {holding.token}."
    for balance in agent.balances.filter(asset=CASH, account=Account.FREE, amount__lt=0):
        yield f"The free cash is negative: {plain(balance.amount)}."


def _fills(agent: Agent) -> Iterator[str]:
    """Check that each fill is booked once, and that each failed one nets to nothing."""
    fills = Fill.objects.filter(order__trade__agent=agent).select_related("order")
    booked = [fill for fill in fills if fill.stands]
    postings = Posting.objects.filter(entry__agent=agent, entry__fill__isnull=False)
    yield from _compare(
        "The cash of fill {}",
        _sums(postings.filter(account=Account.RESERVED), "entry__fill"),
        {(fill.pk,): fill.cash for fill in booked},
    )
    yield from _compare(
        "The shares of fill {}",
        _sums(postings.filter(account=Account.HELD), "entry__fill"),
        {(fill.pk,): fill.shares if fill.order.is_buy else -fill.shares for fill in booked},
    )


def _trades(agent: Agent) -> Iterator[str]:
    traded = agent.trades.aggregate(sum=Sum("actual_profit"))["sum"] or ZERO
    if traded != (held := agent.positions.aggregate(sum=Sum("profit"))["sum"] or ZERO):
        yield f"The trades' profits add up to {plain(traded)}, and the positions' to {plain(held)}."
    finished = agent.trades.exclude(status__in=UNFINISHED)
    for trade in finished.exclude(reserved=ZERO):
        yield f"{trade} is {trade.status}, but still reserves {plain(trade.reserved)}."
    for order in Order.objects.filter(UNSETTLED, trade__in=finished).distinct():
        yield f"{order} is not settled, but trade {order.trade_id} has finished."
    for order in Order.objects.filter(trade__agent=agent, trade__decided_at=None):
        yield f"{order} was signed for trade {order.trade_id}, which was never approved."


def _sums(rows: QuerySet[Any], *keys: str, of: str = "amount") -> Totals:
    grouped = rows.order_by().values(*keys).annotate(sum=Sum(of))
    return {tuple(row[key] for key in keys): row["sum"] for row in grouped}


def _compare(subject: str, posted: Totals, expected: Totals) -> Iterator[str]:
    for key in posted.keys() | expected.keys():
        if (ours := posted.get(key, ZERO)) != (theirs := expected.get(key, ZERO)):
            yield f"{subject.format(*key)}: the postings add up to {plain(ours)}, not {plain(theirs)}."
