"""Each sale or redemption of shares, beside what those shares cost."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db.models import Max, Q, QuerySet, Sum

from agents.models import Account, Holding, LedgerEntry
from agents.money import MILLIONTH, ZERO, total


@dataclass(frozen=True, slots=True)
class Disposal:
    """One sale or redemption. Fees are added to the cost and taken from the proceeds."""

    entry: LedgerEntry
    holding: Holding
    shares: Decimal
    acquired_at: datetime
    cost: Decimal
    proceeds: Decimal


@dataclass(slots=True)
class _Lot:
    acquired_at: datetime
    shares: Decimal = ZERO
    cost: Decimal = ZERO


def among(entries: Iterable[LedgerEntry]) -> Iterator[Disposal]:
    """Yield the disposals in all of an agent's entries, oldest first, at their position's average cost."""
    lots: dict[int, _Lot] = {}
    for entry in entries:
        for holding, shares, cash in movements(entry):
            lot = lots.setdefault(holding.pk, _Lot(entry.created_at))
            if shares < 0:
                cost = (lot.cost * -shares / lot.shares).quantize(MILLIONTH) if lot.shares else ZERO
                yield Disposal(entry, holding, -shares, lot.acquired_at, cost, ZERO - cash)
                cash = -cost
            lot.shares, lot.cost = lot.shares + shares, lot.cost + cash
            if lot.shares <= 0:
                del lots[holding.pk]


def timing_differences(
    entries: QuerySet[LedgerEntry], gains: Mapping[int | None, Decimal]
) -> Iterator[tuple[int, datetime, Decimal]]:
    """Each position on which these entries realise other than its `gains`: its id, when, and the gap.

    Disposals count leg by leg. The ledger waits for the whole basket, and writes off dust when it ends.
    """
    loss = Sum("postings__amount", filter=Q(postings__account=Account.PROFIT))
    by_position = (
        entries.prefetch_related(None).values_list("position").annotate(Max("created_at"), loss=loss)
    )
    for position, at, lost in by_position.order_by("position"):
        if difference := -(lost or ZERO) - gains.get(position, ZERO):
            yield position, at, difference


def movements(entry: LedgerEntry) -> Iterator[tuple[Holding, Decimal, Decimal]]:
    """The shares that an entry adds to each holding, and the cash paid for them."""
    if entry.position is None:
        return
    holdings = {holding.token: holding for holding in entry.position.holdings.all()}
    if fill := entry.fill:
        # The fill as it finally stands counts once, in place of its reversals and corrections.
        if fill.stands and entry.kind == LedgerEntry.Kind.FILL:
            yield holdings[fill.order.token], fill.shares if fill.order.is_buy else -fill.shares, -fill.cash
        return
    moved = [posting for posting in entry.postings.all() if posting.account == Account.HELD]
    cash = total(posting.amount for posting in entry.postings.all() if posting.account == Account.INVESTED)
    # A merge or a conversion pays for the shares that it takes. Those that it gives cost nothing.
    shares = total(posting.amount for posting in moved if posting.amount < 0)
    for posting in moved:
        part = ZERO
        if posting.amount < 0:
            part = (cash * posting.amount / shares).quantize(MILLIONTH)
            cash, shares = cash - part, shares - posting.amount
        yield holdings[posting.asset], posting.amount, part
