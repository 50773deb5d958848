from decimal import Decimal
from functools import cached_property
from typing import Self

from django.db import models
from django.db.models import Q

from agents.arbitrage.basket import Basket
from agents.arbitrage.edge import Edge
from agents.models.agents import Agent
from agents.models.catalogue import StoredFeed
from agents.models.fields import MessageField, MillionthsField, OneLineField, from_json


class Opportunities(models.QuerySet["Opportunity"]):
    def current(self) -> Self:
        return self.filter(closed_at=None)


class Opportunity(models.Model):
    """One period in which a group's prices were out of line."""

    feed = models.ForeignKey(StoredFeed, models.PROTECT, related_name="opportunities")
    group_key = models.CharField(max_length=24)
    title = OneLineField()
    market_ids = models.JSONField()
    relation_keys = models.JSONField()
    # The best basket when last seen, before any rule or limit.
    best = models.JSONField()
    profit = MillionthsField()
    # The least profit seen since the feed's agents were last woken for it.
    lowest_profit = MillionthsField(default=Decimal(0))
    first_seen_at = models.DateTimeField(db_index=True)
    last_seen_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True)

    objects = Opportunities.as_manager()

    class Meta:
        verbose_name_plural = "opportunities"
        indexes = [models.Index(fields=["feed", "closed_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["feed", "group_key"], condition=Q(closed_at=None), name="one_open_spell_per_group"
            )
        ]

    def __str__(self) -> str:
        return self.title

    @cached_property
    def basket(self) -> Basket:
        return from_json(self.best, Basket)


class Verdict(models.Model):
    """What an agent last made of an opportunity. It is rewritten in place, not added to each cycle."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="verdicts")
    opportunity = models.ForeignKey(Opportunity, models.CASCADE, related_name="verdicts")
    # Stays true once a trade has come of it.
    proposed = models.BooleanField(default=False)
    reason = MessageField()
    # Of the basket that the agent sized, if it came as far as that.
    edge_parts = models.JSONField(null=True)
    updated_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "opportunity"], name="one_verdict_per_agent")]

    def __str__(self) -> str:
        return self.reason

    @property
    def edge(self) -> Edge | None:
        return from_json(self.edge_parts, Edge) if self.edge_parts else None
