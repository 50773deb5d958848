from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, Protocol

from agents.errors import DutchbookError
from agents.markets.book import Book
from agents.markets.market import Market, Side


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


@dataclass(frozen=True, slots=True)
class SignedOrder:
    request: OrderRequest
    hash: str
    payload: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class FillReport:
    id: str
    shares: Decimal
    # Paid or received for the shares, before the fee.
    amount: Decimal
    fee: Decimal
    status: Literal["matched", "confirmed", "failed"]
    transaction: str = ""


@dataclass(frozen=True, slots=True)
class OrderReport:
    """What the venue says of an order.

    `done` promises that `fills` is complete, and `rejected` that the order can never match.
    Anything short of evidence is `unknown`.
    """

    status: Literal["unknown", "working", "done", "rejected"]
    fills: tuple[FillReport, ...] = ()
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Readiness:
    # What stands in the way of trading, and how to put it right. Empty when nothing does.
    problem: str = ""
    # What the venue's contracts may still spend, or None where nothing bounds it.
    allowance: Decimal | None = None


class Broker(Protocol):
    """One agent's account at a venue. Only `prepare`, `send`, `lookup` and `redeem` may need the key."""

    def available(self, books: Mapping[str, Book]) -> dict[str, Book]:
        """The books as this account's orders would meet them."""

    def prepare(self, request: OrderRequest) -> SignedOrder:
        """Sign an order without sending it."""

    def send(self, order: SignedOrder) -> OrderReport:
        """Send it, once. A lost reply is reported as `unknown`, not raised."""

    def lookup(self, order: SignedOrder) -> OrderReport: ...

    def readiness(self) -> Readiness: ...

    def balances(self, markets: Mapping[str, Market]) -> dict[str, Decimal]:
        """Cash, and shares by token id, including every token of `markets` that is held."""

    def payouts(self, market: Market) -> tuple[Decimal, Decimal] | None:
        """What the venue pays for a YES and a NO share, once the market has resolved."""

    def redeem(self, market: Market) -> str:
        """Turn the market's shares into cash and return the transaction. Harmless if none are left."""
