from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from agents.markets.market import Outcome, Side
from agents.relations.relation import Relation

# Cash is never counted as back sooner than this, so that a market past its end date ranks sanely.
SHORTEST_LOCK_UP = timedelta(days=1)
# Stands in where a market gives no end date.
UNKNOWN_LOCK_UP = timedelta(days=365)


@dataclass(frozen=True, slots=True)
class Leg:
    """Shares of one outcome, bought down the book as far as `limit`."""

    market: str
    side: Side
    shares: Decimal
    limit: Decimal
    # What the shares cost, before the fee.
    cost: Decimal
    fee: Decimal

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.market, self.side)


@dataclass(frozen=True, slots=True)
class Scenario:
    """One kind of outcome that the relations allow: the legs that win in it, and what they pay."""

    winners: tuple[Outcome, ...]
    payout: Decimal


@dataclass(frozen=True, slots=True)
class Basket:
    """Legs with a proved worst case. Only the verifier makes one."""

    legs: tuple[Leg, ...]
    # The proof, worst scenario first. A long one is cut short, but never at its worst end.
    scenarios: tuple[Scenario, ...]
    # The relations that the proof rests on.
    relations: tuple[Relation, ...]
    returns_at: datetime | None = None
    # The least that it pays if the event is cancelled, or None where the rules say nothing of that.
    cancelled_payout: Decimal | None = None

    @property
    def markets(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(leg.market for leg in self.legs))

    @property
    def cost(self) -> Decimal:
        return sum((leg.cost for leg in self.legs), Decimal(0))

    @property
    def fees(self) -> Decimal:
        return sum((leg.fee for leg in self.legs), Decimal(0))

    @property
    def outlay(self) -> Decimal:
        return self.cost + self.fees

    @property
    def worst_payout(self) -> Decimal:
        return self.scenarios[0].payout

    @property
    def worst_case_profit(self) -> Decimal:
        return self.worst_payout - self.outlay

    @property
    def rate_of_return(self) -> Decimal:
        return self.worst_case_profit / self.outlay

    @property
    def loses_if_cancelled(self) -> bool:
        return self.cancelled_payout is not None and self.cancelled_payout < self.outlay

    def days_locked(self, now: datetime) -> Decimal:
        return days_until(self.returns_at, now)

    def annualised_return(self, now: datetime) -> Decimal:
        """The return over a year. Simple, not compounded: nobody is promised the same trade again."""
        return self.rate_of_return * 365 / self.days_locked(now)


def days_until(cash_returns_at: datetime | None, now: datetime) -> Decimal:
    wait = cash_returns_at - now if cash_returns_at else UNKNOWN_LOCK_UP
    return Decimal(max(wait, SHORTEST_LOCK_UP) // timedelta(seconds=1)) / 86_400
