"""An agent's account over one calendar month, in UTC, with positions at cost."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from django.db.models import Q, Sum
from django.utils import timezone

from agents.models import CASH, Account, Agent, Fill, LedgerEntry, Posting
from agents.money import ZERO
from agents.platform import clock

Kind = LedgerEntry.Kind

OWN = (Account.FREE, Account.RESERVED, Account.INVESTED)
# Nine entries in ten are of these kinds. They only move cash between the agent's own accounts.
INTERNAL = (Kind.RESERVATION, Kind.RELEASE, Kind.FILL, Kind.REVERSAL, Kind.CORRECTION, Kind.REDEMPTION)


@dataclass(frozen=True, slots=True)
class Statement:
    """One month's lines. Each amount has the sign of its effect on the balance."""

    month: datetime
    opening: Decimal
    deposits: Decimal
    withdrawals: Decimal
    gains: Decimal
    losses: Decimal
    # What was booked to agree with the venue.
    adjustments: Decimal
    closing: Decimal
    # They are part of positions' cost, so they reach the balance through gains and losses.
    fees_paid: Decimal
    # Income that the venue paid, apart from any trade.
    rewards: Decimal

    @property
    def profit(self) -> Decimal:
        return self.gains + self.losses + self.rewards


def month_of(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def month_after(month: datetime) -> datetime:
    return month_of(month + timedelta(days=32))


def months(agent: Agent) -> list[datetime]:
    """List the agent's months, from this one back to that in which it was hired."""
    found = [month_of(agent.hired_at)]
    while (following := month_after(found[-1])) <= clock.now():
        found.append(following)
    return found[::-1]


def of(agent: Agent, month: datetime) -> Statement:
    """Build a month's statement in one query, so that an entry posted meanwhile cannot unbalance it."""
    end = month_after(month)
    postings = Posting.objects.filter(
        entry__agent=agent,
        entry__kind__in=[kind for kind in Kind if kind not in INTERNAL],
        entry__created_at__lt=end,
        account__in=OWN,
        asset=CASH,
    )
    during = Q(entry__created_at__gte=month)
    lines = {
        "opening": Q(entry__created_at__lt=month),
        "deposits": during & Q(entry__kind=Kind.DEPOSIT),
        "withdrawals": during & Q(entry__kind=Kind.WITHDRAWAL),
        "gains": during & Q(entry__kind=Kind.REALISATION, amount__gt=0),
        "losses": during & Q(entry__kind=Kind.REALISATION, amount__lt=0),
        "rewards": during & Q(entry__kind=Kind.REWARD),
        "adjustments": during & Q(entry__kind=Kind.ADJUSTMENT),
        "closing": None,
    }
    sums = postings.aggregate(**{name: Sum("amount", filter=which) for name, which in lines.items()})
    fills = Fill.objects.filter(order__trade__agent=agent, matched_at__gte=month, matched_at__lt=end)
    sums |= fills.exclude(status=Fill.Status.FAILED).aggregate(fees_paid=Sum("fee"))
    return Statement(month, **{name: amount or ZERO for name, amount in sums.items()})


def profit_by_year(agent: Agent) -> dict[int, Decimal]:
    """The profit that the ledger realised in each of the agent's years, from this one back."""
    years = dict.fromkeys(month.year for month in months(agent))
    postings = Posting.objects.filter(
        entry__agent=agent, entry__kind__in=(Kind.REALISATION, Kind.REWARD), account=Account.PROFIT
    )
    with timezone.override(UTC):
        sums = postings.aggregate(
            **{f"in_{year}": Sum("amount", filter=Q(entry__created_at__year=year)) for year in years}
        )
    return {year: ZERO - (sums[f"in_{year}"] or ZERO) for year in years}
