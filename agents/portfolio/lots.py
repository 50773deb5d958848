"""Realised gains by lot. Each purchase is a lot, and a position's shares leave it first in, first out."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC
from decimal import Decimal

from agents.models import Holding, LedgerEntry
from agents.money import MILLIONTH, ZERO
from agents.portfolio.disposals import Disposal, movements


@dataclass(frozen=True, slots=True)
class LotDisposal(Disposal):
    """The part of a sale or redemption that came out of one lot."""

    # The id of the ledger entry that acquired the lot.
    lot: int

    @property
    def term(self) -> str:
        """The holding period: "long" after the first anniversary of the purchase, by UTC, or else "short"."""
        bought, sold = (at.astimezone(UTC) for at in (self.acquired_at, self.entry.created_at))
        is_long = (sold.year - 1, sold.month, sold.day) > (bought.year, bought.month, bought.day)
        return "long" if is_long else "short"


@dataclass(slots=True)
class _Lot:
    entry: LedgerEntry
    shares: Decimal
    cost: Decimal


def among(entries: Iterable[LedgerEntry]) -> Iterator[LotDisposal]:
    """Yield the disposals in all of an agent's entries, oldest first, with one for each lot touched."""
    held: defaultdict[int, deque[_Lot]] = defaultdict(deque)
    for entry in entries:
        for holding, shares, cash in movements(entry):
            if shares > 0:
                held[holding.pk].append(_Lot(entry, shares, cash))
            else:
                yield from _take(held[holding.pk], entry, holding, -shares, -cash)
                if not held[holding.pk]:
                    del held[holding.pk]


def _take(
    lots: deque[_Lot], entry: LedgerEntry, holding: Holding, shares: Decimal, proceeds: Decimal
) -> Iterator[LotDisposal]:
    """Take shares from the oldest lots. Each part is a share of what is left, so no rounding is lost."""
    while shares:
        # With no lot left, these were sold before their purchase failed to settle, and so cost nothing.
        lot = lots.popleft() if lots else _Lot(entry, shares, ZERO)
        taken = min(shares, lot.shares)
        cost = (lot.cost * taken / lot.shares).quantize(MILLIONTH)
        brought = (proceeds * taken / shares).quantize(MILLIONTH)
        yield LotDisposal(entry, holding, taken, lot.entry.created_at, cost, brought, lot.entry.pk)
        if taken < lot.shares:
            lots.appendleft(_Lot(lot.entry, lot.shares - taken, lot.cost - cost))
        shares, proceeds = shares - taken, proceeds - brought
