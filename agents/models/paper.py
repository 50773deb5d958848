"""The paper venue's own books. They are kept apart from the ledger so that each can check the other."""

from decimal import Decimal

from django.db import models

from agents.models.agents import Agent
from agents.models.fields import MillionthsField


class PaperBalance(models.Model):
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+")
    asset = models.CharField(max_length=100)
    amount = MillionthsField(default=Decimal(0))

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "asset"], name="one_paper_balance")]

    def __str__(self) -> str:
        return f"{self.amount} {self.asset}"


class PaperOrder(models.Model):
    hash = models.CharField(max_length=80, primary_key=True)
    report = models.JSONField()

    def __str__(self) -> str:
        return self.hash


class TakenLiquidity(models.Model):
    """Size that an agent's paper orders took from a level, which the real book goes on showing."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    market_id = models.CharField(max_length=100)
    is_bid = models.BooleanField()
    price = MillionthsField()
    size = MillionthsField(default=Decimal(0))
    # Since when no read of the book has shown the level, by the feed's clock.
    missing_since = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["agent", "market_id", "is_bid", "price"], name="one_taken_level")
        ]

    def __str__(self) -> str:
        return f"{self.size} at {self.price}"
