from datetime import timedelta
from decimal import Decimal
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from agents.models.catalogue import StoredFeed
from agents.models.fields import Leased, MessageField, MessageJSONField, MillionthsField, OneLineMessageField


class Agents(models.QuerySet["Agent"]):
    def running(self) -> Self:
        return self.filter(lifecycle=Agent.Lifecycle.RUNNING)

    def scheduled(self) -> Self:
        """Those that run cycles by themselves, and so act on what the watcher finds."""
        return self.running().filter(next_cycle_at__isnull=False).exclude(mode=Agent.Mode.MANUAL)

    def not_stopped(self) -> Self:
        return self.exclude(lifecycle=Agent.Lifecycle.STOPPED)


class Agent(Leased):
    """A hired trader with an account of its own. Its feed and its funds never change."""

    class Mode(models.TextChoices):
        AUTO = "auto", _("Auto")
        OVERSIGHT = "oversight", _("Oversight")
        MANUAL = "manual", _("Manual")

    class Funds(models.TextChoices):
        PAPER = "paper", _("Paper")
        LIVE = "live", _("Live")

    class Lifecycle(models.TextChoices):
        DISABLED = "disabled", _("Disabled")
        WAITING_FUNDS = "waiting-funds", _("Waiting Funds")
        RUNNING = "running", _("Running")
        STOPPING = "stopping", _("Stopping")
        STOPPED = "stopped", _("Stopped")

    name = models.CharField(max_length=60, unique=True)
    feed = models.ForeignKey(StoredFeed, models.PROTECT, related_name="agents")
    funds = models.CharField(max_length=5, choices=Funds, default=Funds.PAPER)
    mode = models.CharField(max_length=10, choices=Mode)
    # The paper bankroll, or the part of a live wallet that it may use.
    capital = MillionthsField()
    wallet_address = models.CharField(max_length=42, blank=True)
    # Where that wallet's account was opened: on Polygon, or in the venue's sandbox.
    chain_id = models.PositiveIntegerField(default=137, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="agents")
    shared_with = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="shared_agents", blank=True)
    hired_at = models.DateTimeField()

    lifecycle = models.CharField(max_length=15, choices=Lifecycle, default=Lifecycle.DISABLED)
    lifecycle_reason = MessageField(blank=True)
    # Not empty while a person, or the desk, has halted this agent.
    halt_reason = OneLineMessageField(blank=True)
    # Whether that halt is the desk's own, under which a half-built basket is still hedged.
    halted_itself = models.BooleanField(default=False)
    # Not empty while its wallet cannot trade; clears by itself once it can.
    wallet_problem = MessageField(blank=True)
    # What it may still spend, by the wallet's allowances and its spending cap. None where nothing bounds it.
    allowance = MillionthsField(null=True)
    # The venue's balance less the ledger's, by asset, while the two disagree.
    differences = models.JSONField(default=dict)
    # After a restore or a long sleep, until the two have been compared again.
    unreconciled = models.BooleanField(default=False)
    # The end of the venue's last outage, in which it took no orders.
    venue_reopens_at = models.DateTimeField(null=True)

    interval = models.DurationField(default=timedelta(seconds=60))
    continuous = models.BooleanField(default=True)
    max_iterations = models.PositiveIntegerField(default=0, help_text="0 means no maximum.")
    sync_positions = models.BooleanField(default=True)
    auto_redeem = models.BooleanField(default=True)
    # Whether it converts neg-risk baskets into cash before they resolve.
    converts = models.BooleanField(default=True)
    next_cycle_at = models.DateTimeField(null=True)

    cycles = models.PositiveIntegerField(default=0)
    last_poll_at = models.DateTimeField(null=True)
    opportunities_found = models.PositiveIntegerField(default=0)
    # The public state that the last run of its graph ended with.
    last_run = MessageJSONField(default=dict)

    objects = Agents.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["wallet_address"],
                condition=~Q(wallet_address="") & ~Q(lifecycle="stopped"),
                name="one_live_agent_per_wallet",
            ),
            models.CheckConstraint(condition=Q(capital__gt=Decimal(0)), name="capital_is_positive"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_live(self) -> bool:
        return self.funds == Agent.Funds.LIVE

    @property
    def can_rehearse(self) -> bool:
        return not self.is_live and self.feed.kind == StoredFeed.Kind.DEMO

    @property
    def is_short(self) -> bool:
        """Whether the venue holds less of anything than the ledger says."""
        return any(Decimal(gap) < 0 for gap in self.differences.values())

    @property
    def is_running(self) -> bool:
        return self.lifecycle == Agent.Lifecycle.RUNNING


class AgentCommand(models.Model):
    """A queued run of an agent's graph. The row, not the task message, is the request."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="commands")
    name = models.CharField(max_length=40)
    started = models.BooleanField(default=False)
    queued_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["agent", "name"], condition=Q(started=False), name="one_waiting_command_of_a_name"
            )
        ]

    def __str__(self) -> str:
        return self.name


class KillSwitch(models.Model):
    """While this one row exists, no agent sends an automatic order."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    reason = OneLineMessageField()
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_kill_switch")]

    def __str__(self) -> str:
        return self.reason


class Heartbeat(models.Model):
    """When one of the desk's processes last showed that it was alive."""

    name = models.CharField(max_length=40, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
