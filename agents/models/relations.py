from decimal import Decimal

from django.conf import settings
from django.db import models
from django.db.models import Q

from agents.markets.market import Market, Outcome, Side
from agents.models.catalogue import StoredFeed, StoredMarket
from agents.models.fields import FreeTextField, MessageField
from agents.relations.relation import Basis, Kind, Relation

TRUSTED = Q(distrusted_at=None, suspension="") & (~Q(basis=Basis.MODEL.value) | Q(confirmed_at__isnull=False))


class StoredRelation(models.Model):
    feed = models.ForeignKey(StoredFeed, models.PROTECT, related_name="relations")
    key = models.CharField(max_length=24)
    kind = models.CharField(max_length=12, choices=[(kind.value, kind.replace("_", " ")) for kind in Kind])
    # Each written as "511525:yes".
    outcomes = models.JSONField()
    markets = models.ManyToManyField(StoredMarket, related_name="relations")
    basis = models.CharField(max_length=10, choices=[(basis.value, basis.value) for basis in Basis])
    reader = models.CharField(max_length=40, blank=True)
    reason = FreeTextField()
    if_cancelled = models.JSONField(default=list, blank=True)
    # False once discovery stops finding it, as when its markets close or a new rung replaces it.
    current = models.BooleanField(default=True)
    created_at = models.DateTimeField()

    confirmed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    confirmed_at = models.DateTimeField(null=True)
    distrusted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    distrusted_at = models.DateTimeField(null=True)
    # Why the desk has set it aside until a person decides.
    suspension = MessageField(blank=True)

    class Meta:
        verbose_name = "relation"
        constraints = [models.UniqueConstraint(fields=["feed", "key"], name="one_relation_per_feed")]

    def __str__(self) -> str:
        return self.reason or f"{self.kind} {' '.join(self.outcomes)}"

    @property
    def trusted(self) -> bool:
        vouched_for = self.basis != Basis.MODEL or self.confirmed_at is not None
        return vouched_for and not self.distrusted_at and not self.suspension

    @property
    def relation(self) -> Relation:
        pairs = (text.rpartition(":") for text in self.outcomes)
        return Relation(
            kind=Kind(self.kind),
            outcomes=tuple(Outcome(market, Side(side)) for market, _, side in pairs),
            basis=Basis(self.basis),
            reason=self.reason,
            trusted=self.trusted,
            reader=self.reader,
            if_cancelled=tuple(None if pays is None else Decimal(pays) for pays in self.if_cancelled),
        )

    def markets_by_id(self) -> dict[str, Market]:
        return {row.venue_id: row.market for row in self.markets.all()}


class SuspendedReader(models.Model):
    """A reader that a settlement has proved wrong. Its relations wait until an admin lifts this."""

    feed = models.ForeignKey(StoredFeed, models.PROTECT, related_name="suspended_readers")
    reader = models.CharField(max_length=40)
    evidence = FreeTextField()
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["feed", "reader"], name="one_suspension_per_reader")]

    def __str__(self) -> str:
        return f"The {self.reader} reader is suspended: a settlement contradicted it."
