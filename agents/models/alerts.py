from django.db import models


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

    def __str__(self) -> str:
        return self.key
