"""One worker at a time on an agent or a trade, even when a task is delivered twice."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet

from agents.desk import clock

# Longer than any one call to a venue, and short enough that a dead worker's work is soon taken up.
LENGTH = timedelta(seconds=30)


class LeaseLost(Exception):
    """Another worker has taken over. This one must stop without writing or sending."""


def unheld() -> Q:
    return Q(lease_until=None) | abandoned()


def abandoned() -> Q:
    return Q(lease_until__lte=clock.now())


@dataclass(frozen=True)
class Lease:
    row: QuerySet[Any]
    token: str

    def renew(self) -> None:
        """Inside a transaction, this also fences it: nobody can take over until it commits."""
        if not self.row.filter(lease_token=self.token).update(lease_until=clock.now() + LENGTH):
            raise LeaseLost

    def release(self) -> None:
        self.row.filter(lease_token=self.token).update(lease_token="", lease_until=None)


def acquire(row: QuerySet[Any], *only_if: Q, **also_set: Any) -> Lease | None:
    token = secrets.token_hex(16)
    taken = row.filter(unheld(), *only_if).update(
        lease_token=token, lease_until=clock.now() + LENGTH, **also_set
    )
    return Lease(row, token) if taken else None
