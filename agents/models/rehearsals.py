from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from agents.models.agents import Agent
from agents.models.trades import Trade


class Trouble(models.TextChoices):
    FAILED_LEG = "fail-leg", _("A failed leg")
    LOST_REPLY = "lose-reply", _("A lost reply")
    DISPUTE = "dispute", _("A disputed result")


class Rehearsals(models.QuerySet["Rehearsal"]):
    def unfinished(self) -> Self:
        return self.filter(ended_at=None)

    def waiting(self) -> Self:
        """Those that have yet to meet a trade or a position."""
        return self.unfinished().filter(began_at=None)


class Rehearsal(models.Model):
    """Trouble that the demo was told to make for one paper agent."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="rehearsals")
    trouble = models.CharField(max_length=10, choices=Trouble)
    # Once it has begun: the market that it struck and, unless it is a dispute, the trade.
    began_at = models.DateTimeField(null=True)
    market_id = models.CharField(max_length=100, blank=True)
    trade = models.OneToOneField(Trade, models.PROTECT, null=True, related_name="rehearsal")
    ended_at = models.DateTimeField(null=True)

    objects = Rehearsals.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["agent"], condition=Q(ended_at=None), name="one_rehearsal_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return self.get_trouble_display()

    @property
    def stage(self) -> str:
        return "over" if self.ended_at else "under_way" if self.began_at else "waiting"
