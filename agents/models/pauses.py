from datetime import datetime
from typing import Self

from django.db import models

from agents.models.agents import Agent
from agents.models.catalogue import StoredMarket
from agents.models.fields import MessageField
from agents.models.trades import Trade


class Pauses(models.QuerySet["Pause"]):
    def in_force(self, now: datetime) -> Self:
        return self.filter(models.Q(ends_at=None) | models.Q(ends_at__gt=now))


class Pause(models.Model):
    """A market that an agent leaves alone: for a cool-down, or, after a loss, until a person clears it."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="pauses")
    market = models.ForeignKey(StoredMarket, models.CASCADE, related_name="+")
    reason = MessageField()
    ends_at = models.DateTimeField(null=True)
    # Every pause stops openings. A cool-down also stops trades like the one that caused it.
    purpose = models.CharField(max_length=7, choices=Trade.Purpose, default=Trade.Purpose.BUY)

    objects = Pauses.as_manager()

    def __str__(self) -> str:
        return self.reason
