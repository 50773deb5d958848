from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from agents.models.agents import Agent
from agents.models.fields import MessageField
from agents.models.trades import Trade


class AgentEvent(models.Model):
    """A line in the log that people read. One without an agent concerns the whole desk."""

    class Level(models.TextChoices):
        INFO = "info", _("Info")
        WARNING = "warning", _("Warning")
        ALARM = "alarm", _("Alarm")

    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="events")
    # A dotted name such as "trade.filled". Its first part says which pages it touches.
    kind = models.CharField(max_length=40)
    level = models.CharField(max_length=7, choices=Level, default=Level.INFO)
    message = MessageField()
    trade = models.ForeignKey(Trade, models.PROTECT, null=True, related_name="events")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(db_index=True)

    class Meta:
        verbose_name = "event"
        indexes = [models.Index(fields=["agent", "-id"])]

    def __str__(self) -> str:
        return self.message
