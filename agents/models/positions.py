from decimal import Decimal
from typing import Self

from django.db import models

from agents.markets.market import Outcome, Side
from agents.models.agents import Agent
from agents.models.catalogue import StoredMarket
from agents.models.fields import MessageField, MillionthsField, OneLineField, from_json
from agents.relations.relation import Relation

SIDES = [(side.value, side.value) for side in Side]


class Positions(models.QuerySet["Position"]):
    def open(self) -> Self:
        return self.filter(closed_at=None)

    def with_holdings(self) -> Self:
        """Prefetch the holdings that have shares, and their markets."""
        return self.prefetch_related(models.Prefetch("holdings", Holding.objects.held()))


class Position(models.Model):
    """A basket that is held."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="positions")
    title = OneLineField()
    # The relations that its proof rested on when it was opened, each marked as trusted now or not.
    proof = models.JSONField(default=list)
    # Since when one of them has not been trusted.
    proof_lost_at = models.DateTimeField(null=True)
    # Cost and fees that have not yet come back, and the profit taken. Only the ledger writes these two.
    invested = MillionthsField(default=Decimal(0))
    realised = MillionthsField(default=Decimal(0))
    # Realised and unrealised together. Only `valuation.restate` writes it.
    profit = MillionthsField(default=Decimal(0))
    # The least that its remaining shares pay, by the relations that are still trusted.
    guaranteed = MillionthsField(default=Decimal(0))
    # What selling them would bring after fees, or None where the books could not take them.
    sale_value = MillionthsField(null=True)
    valued_at = models.DateTimeField(null=True)
    warning = MessageField(blank=True)

    opened_at = models.DateTimeField()
    renewed_at = models.DateTimeField()
    returns_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)

    objects = Positions.as_manager()

    class Meta:
        indexes = [models.Index(fields=["agent", "closed_at"])]

    def __str__(self) -> str:
        return self.title

    @property
    def relations(self) -> tuple[Relation, ...]:
        return from_json(self.proof, tuple[Relation, ...])

    @property
    def is_sure(self) -> bool:
        """Whether a trusted proof says that it pays back its cost."""
        return self.proof_lost_at is None and self.guaranteed >= self.invested

    @property
    def unrealised(self) -> Decimal:
        return self.profit - self.realised

    @property
    def value(self) -> Decimal:
        """Its guaranteed payout while it is sure, and otherwise what it would sell for."""
        return self.invested + self.unrealised


class Holdings(models.QuerySet["Holding"]):
    def held(self) -> Self:
        """Those that have shares, with their markets. The leftovers of closed positions count."""
        return self.filter(shares__gt=0).select_related("market")

    def held_by(self, agent: Agent) -> Self:
        return self.held().filter(position__agent=agent)


class Holding(models.Model):
    """A position's shares of one outcome: a running total that only the ledger writes."""

    position = models.ForeignKey(Position, models.PROTECT, related_name="holdings")
    market = models.ForeignKey(StoredMarket, models.PROTECT, related_name="holdings")
    side = models.CharField(max_length=3, choices=SIDES)
    token = models.CharField(max_length=100)
    shares = MillionthsField(default=Decimal(0), db_index=True)
    # What the bids would pay for these shares after fees, as far as they reached when last read.
    sale_value = MillionthsField(default=Decimal(0))

    objects = Holdings.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["position", "token"], name="one_holding_per_token")]

    def __str__(self) -> str:
        return f"{self.shares} {self.side} of {self.market}"

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.market.venue_id, Side(self.side))
