from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import Q

from agents.messages.reviews import ReviewEvent
from agents.models.catalogue import StoredFeed, StoredMarket
from agents.models.fields import FreeTextField, Leased, MessageField, OneLineField, from_json
from agents.models.relations import StoredRelation
from agents.models.trades import Trade
from agents.panel.findings import Finding


class Drill(models.Model):
    """Games with planted spies. Each game is a Review."""

    feed = models.ForeignKey(StoredFeed, models.PROTECT, related_name="drills")
    mode = models.CharField(max_length=10)
    bare_words = models.BooleanField()
    seats = models.PositiveSmallIntegerField()
    spies = models.PositiveSmallIntegerField()
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField()

    def __str__(self) -> str:
        return ReviewEvent.DRILL_NAME(id=self.pk)


class Review(Leased):
    """One review by the panel, with the texts and settings that it was asked for with."""

    feed = models.ForeignKey(StoredFeed, models.PROTECT, related_name="reviews")
    # A hash of those texts and settings.
    key = models.CharField(max_length=40)
    title = OneLineField()
    setup = models.JSONField()
    settings = models.JSONField()
    uses_model = models.BooleanField()
    # Whether it was requested before any trade needed it, so that no agent waits for it.
    in_advance = models.BooleanField(default=False)
    relations = models.ManyToManyField(StoredRelation, related_name="reviews")
    trades = models.ManyToManyField(Trade, related_name="reviews")
    drill = models.ForeignKey(Drill, models.CASCADE, null=True, related_name="games")

    # The graph's state, as of its last step.
    transcript = models.JSONField(default=dict)
    verdict = models.CharField(max_length=20, blank=True)
    ending = MessageField(blank=True)
    fallback = FreeTextField(blank=True)
    found = models.JSONField(default=list)

    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField()
    # When its task was last sent. None for a game that waits for the one before it.
    queued_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["feed", "key"], condition=Q(drill=None), name="one_review_per_text"
            )
        ]

    def __str__(self) -> str:
        return ReviewEvent.NAME(id=self.pk)

    @cached_property
    def findings(self) -> list[Finding]:
        return from_json(self.found, list[Finding])


class Objection(models.Model):
    """When the panel first held a market's text against a relation. A later confirmation overrules it."""

    relation = models.ForeignKey(StoredRelation, models.CASCADE, related_name="objections")
    market = models.ForeignKey(StoredMarket, models.CASCADE, related_name="+")
    text_hash = models.CharField(max_length=24)
    created_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["relation", "market", "text_hash"], name="one_objection_per_text")
        ]

    def __str__(self) -> str:
        return f"Against {self.market}"
