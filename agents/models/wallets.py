from decimal import Decimal

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from agents.messages.trades import Name
from agents.models.agents import Agent
from agents.models.catalogue import StoredMarket
from agents.models.fields import Leased, MessageField, MillionthsField
from agents.models.trades import Trade


class StoredWallet(models.Model):
    """What an admin has chosen for a live agent's wallet, and how the chain last showed it."""

    class Kind(models.TextChoices):
        PLAIN = "EOA", _("Plain wallet")
        PROXY = "POLY_PROXY", _("Proxy wallet")
        SAFE = "GNOSIS_SAFE", _("Safe")
        DEPOSIT = "DEPOSIT_WALLET", _("Deposit wallet")

    agent = models.OneToOneField(Agent, models.CASCADE, related_name="wallet")
    # Empty until the key has been checked.
    kind = models.CharField(max_length=14, choices=Kind, blank=True)
    approval_amount = MillionthsField(default=Decimal(1000))
    # Where allowances cannot be bounded: what purchases may cost in all, counted from after this fill's id.
    spending_cap = MillionthsField(null=True)
    spending_after = models.BigIntegerField(default=0)

    # By the name of each grant: dollars for pUSD, and 1 or 0 for shares.
    levels = models.JSONField(default=dict)
    cash = MillionthsField(null=True)
    checked_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = "wallet"

    def __str__(self) -> str:
        return self.agent.wallet_address

    @property
    def is_relayed(self) -> bool:
        """Whether its transactions go through the relayer, which refuses a bounded allowance."""
        return self.kind not in ("", StoredWallet.Kind.PLAIN)


class WalletRequestQuerySet(models.QuerySet["WalletRequest"]):
    def open(self) -> "WalletRequestQuerySet":
        return self.filter(status__in=[WalletRequest.Status.WAITING, WalletRequest.Status.QUEUED])


class WalletRequest(Leased):
    """Something for the process that holds the key to do. The row, not the task message, is the request."""

    class Kind(models.TextChoices):
        CHECK_KEY = "check_key"
        APPROVE = "approve"

    class Status(models.TextChoices):
        # For a person to sign it, or to tell the server to.
        WAITING = "waiting"
        QUEUED = "queued"
        DONE = "done"
        FAILED = "failed"
        CANCELED = "canceled"

    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="wallet_requests")
    address = models.CharField(max_length=42)
    kind = models.CharField(max_length=9, choices=Kind)
    status = models.CharField(max_length=8, choices=Status)
    status_reason = MessageField(blank=True)
    asked_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField()
    due_at = models.DateTimeField(null=True, db_index=True)

    # An approval: its amount, the names of the grants still to give, and the transaction under way.
    amount = MillionthsField(default=Decimal(0))
    # Whether the allowances have no bound, so that the amount is the desk's own spending cap.
    unlimited = models.BooleanField(default=False)
    grants = models.JSONField(default=list)
    sent_grants = models.JSONField(default=list)
    reference = models.CharField(max_length=80, blank=True)
    sent_at = models.DateTimeField(null=True)
    # What a key check found, which is never a secret, or the needs that a withdrawal declined.
    findings = models.JSONField(default=dict)

    objects = WalletRequestQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["agent", "kind"],
                condition=Q(status__in=["waiting", "queued"]),
                name="one_open_request_of_a_kind",
            )
        ]

    def __str__(self) -> str:
        return Name.REQUEST(id=self.id)


class OperationQuerySet(models.QuerySet["Operation"]):
    def failed(self) -> "OperationQuerySet":
        return self.filter(status=Operation.Status.FAILED)


class Operation(models.Model):
    """One transaction that turns shares into cash. The row is committed before it is sent."""

    class Kind(models.TextChoices):
        REDEEM = "redeem"
        MERGE = "merge"
        CONVERT = "convert"

    class Status(models.TextChoices):
        # It may or may not have reached the chain, and is not sent again.
        UNKNOWN = "unknown"
        BOOKED = "booked"
        FAILED = "failed"

    trade = models.ForeignKey(Trade, models.PROTECT, related_name="operations")
    market = models.ForeignKey(StoredMarket, models.PROTECT, related_name="operations")
    kind = models.CharField(max_length=7, choices=Kind)
    # What it does to the wallet: shares by token, and cash.
    shares = models.JSONField()
    cash = MillionthsField()
    status = models.CharField(max_length=7, choices=Status, default=Status.UNKNOWN)
    status_reason = MessageField(blank=True)
    reference = models.CharField(max_length=80, blank=True)
    created_at = models.DateTimeField()

    objects = OperationQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["trade"], condition=Q(status="unknown"), name="one_operation_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return Name.OPERATION(kind=self.kind, question=self.market.question)

    @property
    def changes(self) -> dict[str, Decimal]:
        return {token: Decimal(shares) for token, shares in self.shares.items()}
