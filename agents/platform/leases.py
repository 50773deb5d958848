"""One worker at a time on an agent or a trade, even when a task is delivered twice."""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import Q, QuerySet

from agents.platform import clock

logger = logging.getLogger(__name__)

# Short enough that a dead worker's work is soon taken up.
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
    length: timedelta

    def renew(self) -> None:
        """Extend the lease, or raise LeaseLost. In a transaction, nobody can take over until it commits."""
        if not self.row.filter(lease_token=self.token).update(lease_until=clock.now() + self.length):
            raise LeaseLost

    def keep(self, token: str, until: datetime | None) -> None:
        """Renew it unless the row's columns, as just read, show that it is still fresh."""
        if token != self.token or until is None or until - clock.now() < self.length * 0.9:
            self.renew()

    def release(self) -> None:
        self.row.filter(lease_token=self.token).update(lease_token="", lease_until=None)

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        """Renew it from another thread, so that it outlasts a slow venue and still dies with its process."""
        over = threading.Event()
        threading.Thread(target=self._keep, args=[over], name="lease", daemon=True).start()
        try:
            yield
        finally:
            over.set()

    def _keep(self, over: threading.Event) -> None:
        while not over.wait(self.length.total_seconds() / 3):
            try:
                self.renew()
            except LeaseLost:
                return
            except DatabaseError as error:
                logger.warning("Could not renew a lease: %s", error)
            finally:
                connection.close()


def acquire(row: QuerySet[Any], *only_if: Q, length: timedelta = LENGTH, **also_set: Any) -> Lease | None:
    token = secrets.token_hex(16)
    taken = row.filter(unheld(), *only_if).update(
        lease_token=token, lease_until=clock.now() + length, **also_set
    )
    return Lease(row, token, length) if taken else None
