"""Counts the failures in a row of recurring work. Health reads them, and a success ends the count."""

from django.db.models import F

from agents.messages.health import Health
from agents.models import Failure
from agents.platform import clock, database

Kind = Failure.Kind


def note(kind: Kind, subject: int | str, cause: str) -> None:
    """Count a failure or, with no cause, a success."""
    row = Failure.objects.filter(kind=kind, subject=subject)
    if not cause:
        if row.exists():  # Reading first spares the usual case a write.
            row.delete()
    elif not row.update(cause=cause, count=F("count") + 1):
        Failure.objects.get_or_create(
            kind=kind, subject=subject, defaults={"cause": cause, "since": clock.now()}
        )


def describe(error: Exception) -> str:
    """What people are told of an error that nothing expected. Its own text may hold a secret."""
    if database.is_outage(error):
        return database.cause(error)
    return Health.UNEXPECTED(error=type(error).__name__)
