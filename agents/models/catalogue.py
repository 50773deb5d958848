from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import msgspec
from django.db import models
from django.utils.translation import gettext_lazy as _

from agents.markets.market import Market
from agents.models.fields import MessageField, OneLineField
from agents.models.folding import fold

# In characters. PostgreSQL refuses an index entry of over 2,700 bytes.
LONGEST_SLUG = 280
_LONGEST_WORDS = 600


def words_to_search(title: str, question: str) -> str:
    """The folded words of an event's title and, on a second line, those that a market's question adds."""
    known = dict.fromkeys(fold(title).split())
    added = dict.fromkeys(word for word in fold(question).split() if word not in known)
    return f"{' '.join(known)[: _LONGEST_WORDS // 2]}\n{' '.join(added)}"[:_LONGEST_WORDS]


def slug_in(address: str) -> str:
    """The slug that ends a Polymarket address. A bare slug or id comes back as it is."""
    try:
        return urlsplit(address.strip()).path.rstrip("/").rpartition("/")[2].lower()
    except ValueError:
        return ""


class Feeds(models.QuerySet["StoredFeed"]):
    def in_use(self) -> Self:
        """Those that have an agent which is not stopped."""
        active = models.Count("agents", filter=~models.Q(agents__lifecycle="stopped"))
        return self.alias(active=active).filter(active__gt=0)


class StoredFeed(models.Model):
    """A source of markets. Nothing that belongs to one feed is ever mixed with another's."""

    class Kind(models.TextChoices):
        DEMO = "demo", _("Demo")
        RECORDING = "recording", _("Recording")
        POLYMARKET = "polymarket", _("Polymarket")

    # "demo", "polymarket", or a recording's absolute path.
    key = models.CharField(max_length=1000, unique=True)
    kind = models.CharField(max_length=12, choices=Kind)
    seed = models.IntegerField(default=0)
    created_at = models.DateTimeField()

    catalogue_read_at = models.DateTimeField(null=True)
    books_read_at = models.DateTimeField(null=True)
    problem = MessageField(blank=True)
    # Counts of what is watched, and the groups that are nearest to being out of line.
    coverage = models.JSONField(default=dict)
    # Goes up whenever trust changes, which tells the watcher to form its groups again.
    relations_version = models.PositiveIntegerField(default=0)
    # Goes up whenever the stored groups change, which tells each watcher to read them again.
    groups_version = models.PositiveIntegerField(default=0, editable=False)
    # The ids of events that the stream says have new markets, until the catalogue has them.
    announced = models.JSONField(default=list, editable=False)
    # Whether its waiting trades and positions have yet to be checked against a change.
    recheck_due = models.BooleanField(default=False)

    objects = Feeds.as_manager()

    class Meta:
        verbose_name = "feed"

    def __str__(self) -> str:
        return Path(self.key).name

    @property
    def prices_label(self) -> str:
        labels = {"demo": "simulated prices", "recording": "recorded prices", "polymarket": "live prices"}
        return labels[self.kind]


class StoredMarket(models.Model):
    """A market as its feed last listed it. The columns beside `data` exist to be searched."""

    feed = models.ForeignKey(StoredFeed, models.PROTECT, related_name="markets")
    venue_id = models.CharField("market id", max_length=100)
    event_id = models.CharField(max_length=100)
    slug = models.TextField(blank=True)
    event_slug = models.TextField(blank=True)
    question = OneLineField()
    words = models.TextField(blank=True, editable=False)
    # False once it has left the feed's catalogue.
    listed = models.BooleanField(default=True)
    settled = models.BooleanField(default=False)
    # In whole dollars, as of the last time that it had moved by a tenth.
    volume = models.BigIntegerField(default=0)
    text_hash = models.CharField(max_length=24)
    digest = models.CharField(max_length=24)
    data = models.TextField()
    updated_at = models.DateTimeField()

    class Meta:
        verbose_name = "market"
        constraints = [models.UniqueConstraint(fields=["feed", "venue_id"], name="one_market_per_feed")]
        indexes = [
            models.Index(fields=["feed", "event_id"]),
            models.Index(fields=["feed", "id", "listed"]),
            models.Index(fields=["feed", "volume"]),
            # A search scans these in place of the wide rows. In the order of `id`, they cost a crawl little.
            models.Index(fields=["feed", "id", "listed", "words"]),
            models.Index(fields=["feed", "id", "venue_id", "slug", "event_slug"]),
        ]

    def __str__(self) -> str:
        return f"{self.venue_id}: {self.question}"

    @cached_property
    def market(self) -> Market:
        return msgspec.json.decode(self.data, type=Market)


class StoredGroup(models.Model):
    """A group as a watcher needs it. It follows from the markets and relations, but is quicker to read."""

    feed = models.ForeignKey(StoredFeed, models.CASCADE, related_name="groups")
    key = models.CharField(max_length=24)
    digest = models.CharField(max_length=24)
    # In dollars, roughly. It only ranks the group.
    volume = models.FloatField()
    data = models.BinaryField()

    class Meta:
        verbose_name = "group"
        constraints = [models.UniqueConstraint(fields=["feed", "key"], name="one_group_per_feed")]

    def __str__(self) -> str:
        return self.key
