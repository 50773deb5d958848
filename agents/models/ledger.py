from decimal import Decimal
from typing import Any, NoReturn, TypeVar

from django.db import models
from django.utils.translation import gettext_lazy as _

from agents.models.agents import Agent
from agents.models.fields import FreeTextField, MillionthsField
from agents.models.orders import Fill
from agents.models.positions import Position
from agents.models.trades import Trade

# The asset of a cash posting. Every other asset is a token id.
CASH = "cash"

Row = TypeVar("Row", bound=models.Model)


class Account(models.TextChoices):
    FREE = "free", _("Free")
    RESERVED = "reserved", _("Reserved")
    INVESTED = "invested", _("Invested")
    # In the wallet, but not the desk's to use: cash beyond the allocation, shares bought elsewhere.
    EXTERNAL = "external", _("External")
    HELD = "held", _("Held")
    # The other side of deposits, of profit, and of shares. Their balances have the opposite sign.
    CAPITAL = "capital", _("Capital")
    PROFIT = "profit", _("Profit")
    VENUE = "venue", _("Venue")


def _refuse(*args: Any, **kwargs: Any) -> NoReturn:
    raise TypeError("The ledger is only ever appended to. Post a correcting entry instead.")


class AppendOnlyQuerySet(models.QuerySet[Row]):
    update = delete = _refuse


class AppendOnly(models.Model):
    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            _refuse()
        super().save(*args, **kwargs)

    delete = _refuse


class LedgerEntry(AppendOnly):
    """Postings that add up to nothing in each asset."""

    class Kind(models.TextChoices):
        DEPOSIT = "deposit", _("Deposit")
        WITHDRAWAL = "withdrawal", _("Withdrawal")
        RESERVATION = "reservation", _("Reservation")
        RELEASE = "release", _("Release")
        FILL = "fill", _("Fill")
        REVERSAL = "reversal", _("Reversal")
        # A fill settled otherwise than it was booked.
        CORRECTION = "correction", _("Correction")
        REDEMPTION = "redemption", _("Redemption")
        REALISATION = "realisation", _("Realisation")
        ADJUSTMENT = "adjustment", _("Adjustment")
        # Income that the venue paid, apart from any trade.
        REWARD = "reward", _("Reward")

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="entries")
    kind = models.CharField(max_length=12, choices=Kind)
    memo = FreeTextField(blank=True)
    trade = models.ForeignKey(Trade, models.PROTECT, null=True, related_name="entries")
    position = models.ForeignKey(Position, models.PROTECT, null=True, related_name="entries")
    fill = models.ForeignKey(Fill, models.PROTECT, null=True, related_name="entries")
    transaction = models.CharField(max_length=80, blank=True)
    created_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "ledger entries"
        indexes = [models.Index(fields=["agent", "kind", "created_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["fill", "kind"], condition=~models.Q(kind="correction"), name="a_fill_is_booked_once"
            )
        ]

    def __str__(self) -> str:
        return f"Entry {self.pk} ({self.kind})"


class Posting(AppendOnly):
    entry = models.ForeignKey(LedgerEntry, models.PROTECT, related_name="postings")
    account = models.CharField(max_length=10, choices=Account)
    asset = models.CharField(max_length=100, default=CASH)
    amount = MillionthsField()

    def __str__(self) -> str:
        return f"{self.account} {self.amount} {self.asset}"


class Balance(models.Model):
    """A running total of postings. `audit` checks it against them."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="balances")
    account = models.CharField(max_length=10, choices=Account)
    asset = models.CharField(max_length=100, default=CASH)
    amount = MillionthsField(default=Decimal(0))

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "asset", "account"], name="one_balance")]

    def __str__(self) -> str:
        return f"{self.account} {self.amount} {self.asset}"


class Valuation(models.Model):
    """A point on an agent's equity curve."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="valuations")
    portfolio_value = MillionthsField()
    profit = MillionthsField()
    created_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["agent", "created_at"])]

    def __str__(self) -> str:
        return f"{self.portfolio_value} at {self.created_at}"
