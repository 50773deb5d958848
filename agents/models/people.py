"""The secrets that let people in. Only their hashes are stored."""

from django.conf import settings
from django.db import models


class Invitation(models.Model):
    """A link that lets its holder choose one account's password, once."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="invitation")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation of {self.user}"


class ApiToken(models.Model):
    """A program's way to act as a person. It never allows more than that person's role."""

    class Scope(models.TextChoices):
        READ = "read"
        # All that the person may do without a second factor.
        WRITE = "write"
        # The token itself counts as a second factor.
        LIVE = "live"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=60)
    scope = models.CharField(max_length=5, choices=Scope)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField()
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name
