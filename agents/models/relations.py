from collections.abc import Iterable
from decimal import Decimal
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q

from agents.markets.market import Market, Outcome, Side
from agents.messages.markets import Trust
from agents.models.catalogue import StoredFeed, StoredMarket
from agents.models.fields import FreeTextField, MessageField, from_json
from agents.relations.relation import Basis, Kind, Relation, Unread

TRUSTED = Q(distrusted_at=None, suspension="") & (~Q(basis=Basis.MODEL.value) | Q(confirmed_at__isnull=False))
VERIFIED = TRUSTED & ~Q(basis=Basis.STRUCTURE.value, verified_by="")


class Grounds(models.TextChoices):
    """What verifies a relation that was read from the rules."""

    RULES = "rules", "all of its markets' text is accounted for"
    PERSON = "person", "a person confirmed it"
    TEMPLATE = "template", "a person confirmed one that is worded like it"


class Relations(models.QuerySet["StoredRelation"]):
    def trusted(self) -> Self:
        return self.filter(TRUSTED)

    def naming(self, markets: Iterable[StoredMarket]) -> Self:
        """Those that name any of these markets. In a join, SQLite would try every relation."""
        members = StoredRelation.markets.through.objects.filter(storedmarket__in=markets)
        return self.filter(pk__in=members.values("storedrelation"))

    def untrusted(self) -> Self:
        return self.exclude(TRUSTED)

    def verified(self) -> Self:
        return self.filter(VERIFIED)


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
    # What its reader made of the markets' text. See `Relation`.
    accounted = models.BooleanField(default=False)
    unread = models.JSONField(default=list, blank=True)
    template = models.CharField(max_length=24, blank=True, db_index=True)
    verified_by = models.CharField(max_length=8, choices=Grounds, blank=True)
    # The panel's settings under which its reviews were requested, for its markets' text as it is now.
    reviewed_with = models.CharField(max_length=40, blank=True, editable=False)
    # False once discovery stops finding it, as when its markets close or a new rung replaces it.
    current = models.BooleanField(default=True)
    created_at = models.DateTimeField()

    confirmed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    confirmed_at = models.DateTimeField(null=True)
    distrusted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    distrusted_at = models.DateTimeField(null=True)
    # Why the desk has set it aside until a person decides.
    suspension = MessageField(blank=True)

    objects = Relations.as_manager()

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
    def verified(self) -> bool:
        return self.trusted and (self.basis != Basis.STRUCTURE or bool(self.verified_by))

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
            accounted=bool(self.verified_by) if self.basis == Basis.STRUCTURE else None,
            unread=from_json(self.unread, tuple[Unread, ...]),
            template=self.template,
        )

    def markets_by_id(self) -> dict[str, Market]:
        return {row.venue_id: row.market for row in self.markets.all()}


class RelationTemplate(models.Model):
    """What a person or a settlement has said of the relations that are worded alike."""

    feed = models.ForeignKey(StoredFeed, models.PROTECT, related_name="templates")
    key = models.CharField(max_length=24)
    # The reason of the relation that was judged.
    example = FreeTextField()
    confirmed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    confirmed_at = models.DateTimeField(null=True)
    contradicted_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["feed", "key"], name="one_template_per_feed")]

    def __str__(self) -> str:
        return self.example


class ReaderScore(models.Model):
    """How a reader's relations have fared against the settlements that the desk has seen. See `Score`."""

    feed = models.ForeignKey(StoredFeed, models.PROTECT, related_name="reader_scores")
    reader = models.CharField(max_length=40)
    tested = models.IntegerField(default=0)
    could_contradict = models.IntegerField(default=0)
    contradicted = models.IntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["feed", "reader"], name="one_score_per_reader")]

    def __str__(self) -> str:
        return self.reader


class SuspendedReader(models.Model):
    """A reader that a settlement has proved wrong. Its relations wait until an admin lifts this."""

    feed = models.ForeignKey(StoredFeed, models.PROTECT, related_name="suspended_readers")
    reader = models.CharField(max_length=40)
    evidence = MessageField()
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["feed", "reader"], name="one_suspension_per_reader")]

    def __str__(self) -> str:
        return Trust.READER_SUSPENDED(reader=self.reader)
