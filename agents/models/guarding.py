from django.db import models

from agents.models.agents import Agent
from agents.models.trades import Trade


class AgentGuard(models.Model):
    """The loop guard's memory of one agent's attempts. Deleting it resets the guard."""

    agent = models.OneToOneField(Agent, models.CASCADE, related_name="guard")
    memory = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"The guard of {self.agent}"


class Attempt(models.Model):
    """A trade that an agent tried, and what the guard made of it."""

    guard = models.ForeignKey(AgentGuard, models.CASCADE, related_name="attempts")
    trade = models.OneToOneField(Trade, models.CASCADE, related_name="+")
    # Empty until it has been judged.
    action = models.CharField(max_length=7, blank=True, db_index=True)
    loop_score = models.FloatField(default=0)
    detectors = models.JSONField(default=list)

    def __str__(self) -> str:
        return str(self.trade)
