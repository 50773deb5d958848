import hashlib
from collections.abc import Iterable

from django.db import models


class AlertChannels(models.QuerySet["AlertChannel"]):
    def working(self, urls: Iterable[str]) -> "AlertChannels":
        """Those of these addresses that took the last message that was sent to them."""
        return self.filter(key__in=[*map(AlertChannel.key_of, urls)], sent_at__isnull=False, failures=0)


class AlertChannel(models.Model):
    """How far through the log one Apprise address has been told. The address is a secret, and is not here."""

    key = models.CharField(max_length=24, primary_key=True)
    # Every event up to this id is dealt with.
    cursor = models.BigIntegerField()
    # The later ones that are too. Ids are not committed in order, so the cursor stays a little behind.
    told = models.JSONField(default=list)
    sent_at = models.DateTimeField(null=True)
    # Failures in a row.
    failures = models.PositiveIntegerField(default=0)
    # Nobody may send before then: a worker is sending, or the last try failed.
    busy_until = models.DateTimeField()

    objects = AlertChannels.as_manager()

    def __str__(self) -> str:
        return self.key

    @staticmethod
    def key_of(url: str) -> str:
        return hashlib.blake2b(url.encode(), digest_size=12).hexdigest()
