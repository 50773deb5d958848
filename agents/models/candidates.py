from typing import Self

from django.conf import settings
from django.db import models

from agents.models.catalogue import StoredFeed, StoredMarket
from agents.models.fields import Leased, MessageField
from agents.models.relations import StoredRelation


class CandidateSearch(Leased):
    """How far the search for similar markets has come on one feed."""

    feed = models.OneToOneField(StoredFeed, models.CASCADE, related_name="+")
    # What made this feed's vectors. Those of two embeddings cannot be compared.
    embedding = models.CharField(max_length=60, blank=True)
    remaining = models.PositiveIntegerField(default=0)
    problem = MessageField(blank=True)

    def __str__(self) -> str:
        return f"The search of {self.feed}"


class MarketVector(models.Model):
    """A market's question as a vector, one byte a dimension. Having one means that it has been searched."""

    market = models.OneToOneField(StoredMarket, models.CASCADE, primary_key=True, related_name="vector")
    text_hash = models.CharField(max_length=24)
    vector = models.BinaryField()

    def __str__(self) -> str:
        return str(self.market)


class Candidates(models.QuerySet["Candidate"]):
    def undecided(self, feed: StoredFeed) -> Self:
        """The feed's pairs that nobody has related or dismissed, the most similar first."""
        with_first = StoredRelation.objects.trusted().filter(markets=models.OuterRef("first"))
        related = models.Exists(with_first.filter(markets=models.OuterRef("second")))
        pairs = self.filter(first__feed=feed, first__listed=True, second__listed=True, dismissed_by=None)
        return pairs.filter(~related).select_related("first", "second").order_by("-similarity", "pk")

    def dismissed(self, feed: StoredFeed) -> Self:
        pairs = self.filter(first__feed=feed, dismissed_by__isnull=False)
        return pairs.select_related("first", "second", "dismissed_by").order_by("-pk")

    def with_distrust(self) -> Self:
        """Mark as `distrusted` each pair that has a relation which a person distrusted."""
        rows = StoredRelation.objects.exclude(distrusted_at=None).filter(markets=models.OuterRef("first"))
        return self.annotate(distrusted=models.Exists(rows.filter(markets=models.OuterRef("second"))))


class Candidate(models.Model):
    """Two markets that read alike and that no relation links. That proves nothing."""

    first = models.ForeignKey(StoredMarket, models.CASCADE, related_name="+")
    second = models.ForeignKey(StoredMarket, models.CASCADE, related_name="+")
    similarity = models.FloatField()
    created_at = models.DateTimeField()
    dismissed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    objects = Candidates.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_candidate_per_pair")]

    def __str__(self) -> str:
        return f"{self.first.venue_id} and {self.second.venue_id}"

    @property
    def markets(self) -> tuple[StoredMarket, StoredMarket]:
        return self.first, self.second
