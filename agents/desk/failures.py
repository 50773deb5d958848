"""Counts the failures in a row of recurring work. Health reads them, and a success ends the count."""

from django.db.models import F

from agents.desk import clock
from agents.models import Failure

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
