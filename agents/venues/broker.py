from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal, Protocol

from agents.errors import DutchbookError
from agents.markets.book import Book
from agents.markets.market import MINIMUM_BUY, Market, Side

NOTHING_OFFERED = "Nothing was offered within the limit."


class BrokerError(DutchbookError):
    """The venue or the chain could not be asked. It says nothing about any order."""


@dataclass(frozen=True, slots=True)
class OrderRequest:
    """A fill-and-kill order. The venue sizes a buy by `amount`, in dollars, and a sale by `shares`."""

    market: Market
    side: Side
    is_buy: bool
    shares: Decimal
    limit: Decimal
    amount: Decimal

    @property
    def token(self) -> str:
        return self.market.token(self.side)

    @property
    def size(self) -> Decimal:
        """The most that it gives: dollars for a buy, and shares for a sale."""
        return self.amount if self.is_buy else self.shares

    @property
    def outlay(self) -> Decimal:
        """What a buy costs with its fee, if it all fills at the limit."""
        return self.amount + self.market.fees.fee(self.amount / self.limit, self.limit)

    @property
    def too_small(self) -> bool:
        if self.is_buy:
            return self.amount < max(MINIMUM_BUY, self.market.minimum_shares * self.limit)
        return self.shares < self.market.minimum_shares


@dataclass(frozen=True, slots=True)
class SignedOrder:
    request: OrderRequest
    hash: str
    # Empty once it has been erased. A look-up does not need it.
    payload: str = field(repr=False)
    # When it was stored. A look-up reads no trades from long before.
    created_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class FillReport:
    """One match. Only `confirmed` is final: one that has failed may yet be confirmed."""

    id: str
    shares: Decimal
    # Paid or received for the shares, before the fee.
    amount: Decimal
    fee: Decimal
    status: Literal["matched", "confirmed", "failed"]
    transaction: str = ""
    # It is confirmed, and its exact amounts are in the receipt of that transaction.
    estimated: bool = False


@dataclass(frozen=True, slots=True)
class OrderReport:
    """What the venue says of an order.

    `done` promises that `fills` is complete, and `rejected` that the order can never match.
    Anything short of evidence is `unknown`.
    """

    status: Literal["unknown", "working", "done", "rejected"]
    fills: tuple[FillReport, ...] = ()
    reason: str = ""
    # How long the venue will take no more orders, where its reply says that it is closed or busy.
    pause: timedelta | None = None

    @property
    def is_settled(self) -> bool:
        return self.status in ("done", "rejected") and all(fill.status != "matched" for fill in self.fills)


class Broker(Protocol):
    """One agent's account at a venue. `available`, `balances` and `payouts` need no key."""

    def available(self, books: Mapping[str, Book]) -> dict[str, Book]:
        """The books as this account's orders would meet them."""

    def warm_up(self, markets: Collection[Market]) -> None:
        """Do now whatever would slow the first order in these markets."""

    def objection(self, requests: Sequence[OrderRequest]) -> str:
        """Why the venue would refuse one of these orders, or charge more than was priced. Or nothing."""

    def prepare(self, request: OrderRequest) -> SignedOrder:
        """Sign an order without sending it."""

    def send(self, order: SignedOrder) -> OrderReport:
        """Send it, once. A lost reply is reported as `unknown`, not raised."""

    def send_batch(self, orders: Sequence[SignedOrder]) -> list[OrderReport]:
        """Send several at once, and report on each in turn. Any of them may fail while the rest fill."""

    def lookup(self, order: SignedOrder) -> OrderReport:
        """What the venue now says of an order. It never waits for the chain."""

    def receipt(self, order: SignedOrder, fill: FillReport) -> FillReport | None:
        """An estimated fill with its exact amounts, or None while the chain cannot give them."""

    def balances(self, tokens: Collection[str]) -> dict[str, Decimal]:
        """Cash, and shares by token id. It covers at least those of `tokens` that are held."""

    def payouts(self, market: Market) -> tuple[Decimal, Decimal] | None:
        """What the venue pays for a YES and a NO share, once the market has resolved."""
