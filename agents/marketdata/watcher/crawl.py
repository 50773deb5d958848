"""Runs the slow pass over every feed that has an agent. However many watchers there are, one does this."""

import logging
from contextlib import suppress
from threading import Event

from django.db import DatabaseError, connection

from agents.marketdata.watcher import passes
from agents.marketdata.watcher.shares import LEASE
from agents.marketdata.watcher.slow import SlowPass
from agents.marketdata.watcher.stored_groups import GroupWriter
from agents.models import StoredFeed
from agents.platform import failures, periodic
from agents.platform.leases import Lease, LeaseLost

logger = logging.getLogger(__name__)

# In seconds.
TICK = 0.5


class CatalogueWatch(passes.RunningPass):
    def __init__(self, stored: StoredFeed) -> None:
        self._slow: SlowPass | None = None
        self._groups = GroupWriter(stored)
        super().__init__(stored, failures.Kind.CATALOGUE, self._crawl)

    def _crawl(self) -> None:
        slow = self._slow = self._slow or SlowPass(self.stored)
        if slow.index:
            self._groups.write(slow.index)  # The last attempt may have failed.
        for index in slow.indexes():
            if self.stopped.is_set():
                return
            self._groups.write(index)
        self.stopped.wait(TICK)


def watch_catalogues(stop: Event) -> None:
    watches: dict[StoredFeed, CatalogueWatch] = {}
    lease: Lease | None = None
    while not stop.is_set():
        try:
            if lease := lease or periodic.claim("catalogue", length=LEASE):
                lease.renew()
                passes.follow(watches, StoredFeed.objects.in_use(), CatalogueWatch)
        except LeaseLost:
            lease = None
            passes.follow(watches, (), CatalogueWatch)
        except DatabaseError as error:
            logger.warning("The catalogue's reader cannot reach the database: %s", error)
            connection.close()
        stop.wait(1)
    passes.stop_all(watches)
    if lease:
        with suppress(DatabaseError):
            lease.release()
