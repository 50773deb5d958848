"""An agent's records as CSV, read in batches so that a long history never sits in memory."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from decimal import Decimal
from itertools import chain, islice, repeat
from typing import TypeVar

from django.db.models import Max, Model, Prefetch, QuerySet

from agents.errors import NotFound, Refused
from agents.messages.portfolio import Export
from agents.models import Account, Agent, Approval, Fill, Holding, LedgerEntry, Trade
from agents.money import ZERO, plain, total
from agents.portfolio import attribution, disposals, lots, statements
from agents.spreadsheets import as_text

BATCH = 500
EARLIEST, LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)

Row = Iterable[object]
Stored = TypeVar("Stored", bound=Model)
Disposed = TypeVar("Disposed", bound=disposals.Disposal)


@dataclass(frozen=True, slots=True)
class Period:
    start: datetime = EARLIEST
    end: datetime = LATEST
    name: str = ""

    @classmethod
    def named(cls, year: str | None, month: str | None) -> "Period":
        """A calendar year such as "2026", a month such as "2026-03", or with neither all time. In UTC."""
        if year is not None and month is not None:
            raise Refused(Export.YEAR_AND_MONTH())
        if year is not None:
            if not re.fullmatch("[12][0-9]{3}", year):
                raise Refused(Export.NOT_A_YEAR(text=year[:20]))
            start = datetime(int(year), 1, 1, tzinfo=UTC)
            return cls(start, start.replace(year=start.year + 1), year)
        if month is not None:
            if not re.fullmatch("[12][0-9]{3}-(0[1-9]|1[0-2])", month):
                raise Refused(Export.NOT_A_MONTH(text=month[:20]))
            start = datetime(int(month[:4]), int(month[5:]), 1, tzinfo=UTC)
            return cls(start, statements.month_after(start), month)
        return cls()

    def __contains__(self, moment: datetime) -> bool:
        return self.start <= moment < self.end

    @property
    def bounds(self) -> tuple[datetime, datetime]:
        """The first and last moments, as a `range` lookup takes them."""
        return self.start, self.end - datetime.resolution


def columns(name: str) -> list[str]:
    return [*EXPORTS[name][0].split(), "agent", "funds", "feed"]


def csv_chunks(name: str, agents: Sequence[Agent], period: Period) -> Iterator[str]:
    """One of EXPORTS as CSV, agent after agent. Any refusal comes at once, before a chunk is read."""
    if name not in EXPORTS:
        raise NotFound(Export.UNKNOWN(name=name, names=", ".join(EXPORTS)))
    if name == "gains" and len({agent.funds for agent in agents}) > 1:
        raise Refused(Export.MIXED_FUNDS(agents=", ".join(str(agent) for agent in agents if agent.is_live)))
    return _written(chain([columns(name)], *(_rows(name, agent, period) for agent in agents)))


def _rows(name: str, agent: Agent, period: Period) -> Iterator[Row]:
    """Yield an agent's rows. One that ends early is filled up with empty cells."""
    own_columns, rows_of = EXPORTS[name]
    width = len(own_columns.split())
    for row in rows_of(agent, period):
        yield (*islice(chain(row, repeat(None)), width), agent.name, agent.funds, agent.feed.kind)


def _written(rows: Iterator[Row]) -> Iterator[str]:
    while batch := list(islice(rows, BATCH)):
        text = io.StringIO()
        csv.writer(text).writerows(map(_cell, row) for row in batch)
        yield text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    if isinstance(value, Decimal):
        return plain(value + 0)  # Adding nothing turns -0 into 0.
    return "" if value is None else as_text(str(value))


def _batches(rows: QuerySet[Stored]) -> Iterator[list[Stored]]:
    """Read rows in batches by id, so that no cursor stays open during a slow download."""
    last = 0
    while batch := list(rows.filter(pk__gt=last).order_by("pk")[:BATCH]):
        yield batch
        last = batch[-1].pk


def _each(rows: QuerySet[Stored]) -> Iterator[Stored]:
    return chain.from_iterable(_batches(rows))


def _trades_at(path: str) -> "tuple[Prefetch[str], ...]":
    """Just enough of the trade at that path to name its approvers."""
    trades = Trade.objects.select_related("decided_by").only("version", "status", "decided_at", "decided_by")
    return Prefetch(path, trades), Prefetch(f"{path}__approvals", Approval.objects.select_related("user"))


def _approver(trade: Trade | None) -> str:
    if trade is None or trade.decided_at is None or trade.status == "rejected":
        return ""
    people = sorted(str(each.user) for each in trade.approvals.all() if each.version == trade.version)
    return " and ".join(people) or str(trade.decided_by or "(automatic)")


def _fills(agent: Agent, period: Period) -> Iterator[Row]:
    fills = Fill.objects.filter(order__trade__agent=agent, matched_at__range=period.bounds)
    fills = fills.select_related("order__market").defer("order__signed", "order__market__data")
    for fill in _each(fills.prefetch_related(*_trades_at("order__trade"))):
        order = fill.order
        yield (
            *(fill.matched_at, fill.settled_at, order.trade_id, order.market.venue_id, order.market.question),
            *(order.side, "buy" if order.is_buy else "sell", fill.shares, fill.price, fill.amount, fill.fee),
            *(fill.booked_cash, fill.status, order.repair),
            *(order.hash, fill.transaction, _approver(order.trade)),
        )


def _entries(agent: Agent) -> QuerySet[LedgerEntry]:
    entries = agent.entries.select_related("fill__order").defer("fill__order__signed")
    return entries.prefetch_related("postings", *_trades_at("trade"))


def _transaction(entry: LedgerEntry) -> str:
    return entry.transaction or (entry.fill.transaction if entry.fill else "")


def _ledger(agent: Agent, period: Period) -> Iterator[Row]:
    for entry in _each(_entries(agent).filter(created_at__range=period.bounds)):
        for posting in entry.postings.all():
            yield (
                *(entry.created_at, entry.pk, entry.kind, posting.account, posting.asset, posting.amount),
                *(entry.trade_id, entry.position_id, entry.memo, _transaction(entry), _approver(entry.trade)),
            )


def _realised(
    agent: Agent,
    period: Period,
    among: Callable[[Iterator[LedgerEntry]], Iterator[Disposed]],
    last_columns: Callable[[Disposed], Row],
) -> Iterator[Row]:
    """Yield the period's disposals, and then the timing rows that make them add up to the ledger.

    It reads from the first entry, to know what the shares cost.
    """
    holdings = Prefetch("position__holdings", Holding.objects.select_related("market").defer("market__data"))
    entries = _entries(agent).filter(position__isnull=False, created_at__lt=period.end)
    # Whatever is posted during the download is left out, or the rows would not add up.
    entries = entries.filter(pk__lte=entries.aggregate(last=Max("pk"))["last"] or 0)
    during = entries.filter(created_at__gte=period.start)
    gains: defaultdict[int | None, Decimal] = defaultdict(Decimal)
    for each in among(_each(entries.prefetch_related(holdings))):
        entry, market = each.entry, each.holding.market
        if entry.created_at >= period.start:
            gains[entry.position_id] += each.proceeds - each.cost
            yield (
                *(each.acquired_at, entry.created_at, "sale" if entry.fill else entry.kind, market.venue_id),
                *(market.question, each.holding.side, each.shares, each.cost, each.proceeds),
                *(each.proceeds - each.cost, entry.position_id, entry.trade_id),
                *(_transaction(entry), *last_columns(each)),
            )
    for position, at, gain in disposals.timing_differences(during, gains):
        yield (None, at, "timing", *[None] * 4, -gain, ZERO, gain, position)


def _disposals(agent: Agent, period: Period) -> Iterator[Row]:
    return _realised(agent, period, disposals.among, lambda each: [_approver(each.entry.trade)])


def _gains(agent: Agent, period: Period) -> Iterator[Row]:
    """Yield the period's disposals by lot, and its rewards: together, the ledger's realised profit."""
    yield from _realised(agent, period, lots.among, lambda each: (each.term, each.lot))
    rewards = agent.entries.filter(kind=LedgerEntry.Kind.REWARD, created_at__range=period.bounds)
    for entry in _each(rewards.prefetch_related("postings")):
        paid = -total(each.amount for each in entry.postings.all() if each.account == Account.PROFIT)
        yield (
            None,
            entry.created_at,
            entry.kind,
            *[None] * 4,
            ZERO,
            paid,
            paid,
            None,
            None,
            entry.transaction,
        )


def _trades(agent: Agent, period: Period) -> Iterator[Row]:
    trades = agent.trades.filter(created_at__range=period.bounds).select_related("decided_by")
    for batch in _batches(trades.prefetch_related("approvals__user")):
        splits = attribution.by_trade(batch)
        for trade in batch:
            split = astuple(splits[trade.pk]) if trade.pk in splits else (trade.expected_profit, *[None] * 6)
            *causes, revaluation, actual = split
            yield (
                *(trade.created_at, trade.decided_at, trade.finished_at, trade.pk, trade.kind, trade.title),
                *(trade.status, trade.status_reason, *causes, actual, _approver(trade), revaluation),
            )


def _statements(agent: Agent, period: Period) -> Iterator[Row]:
    for month in reversed(statements.months(agent)):
        if month in period:
            yield (f"{month:%Y-%m}", *astuple(statements.of(agent, month))[1:])


EXPORTS: dict[str, tuple[str, Callable[[Agent, Period], Iterator[Row]]]] = {
    "fills": (
        "matched_at settled_at trade market question side action shares price amount fee cash status repair "
        "order transaction approver",
        _fills,
    ),
    "ledger": ("posted_at entry kind account asset amount trade position memo transaction approver", _ledger),
    "disposals": (
        "acquired_at disposed_at kind market question side shares cost proceeds gain position trade "
        "transaction approver",
        _disposals,
    ),
    "gains": (
        "acquired_at disposed_at kind market question side shares cost proceeds gain position trade "
        "transaction term lot",
        _gains,
    ),
    "trades": (
        "proposed_at decided_at finished_at trade kind title status reason expected slippage fees repairs "
        "size actual approver revaluation",
        _trades,
    ),
    "statements": (
        "month opening deposits withdrawals gains losses adjustments closing fees_paid rewards",
        _statements,
    ),
}
