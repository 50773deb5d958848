"""Records the deaths of child processes, on its own thread as the database may be slow or down."""

import logging
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from django.db import Error, connection
from tenacity import Retrying, retry_if_exception_type, stop_when_event_set, wait_fixed

from agents.ops import incidents
from project.launcher.supervisor import Child

logger = logging.getLogger(__name__)


class DeathReporter(ThreadPoolExecutor):
    def __init__(self) -> None:
        super().__init__(max_workers=1)
        self._closed = Event()
        self._until_stored = Retrying(
            retry=retry_if_exception_type(Error),
            wait=wait_fixed(2),
            stop=stop_when_event_set(self._closed),
            before=lambda _: connection.close(),  # It may have died since its last use.
        )

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self.shutdown(cancel_futures=True)

    def died(self, child: Child, status: int) -> None:
        how = f"{child.cause_of_death(status)} It is being restarted."
        logger.warning("%s", how)
        self.submit(self._until_stored, incidents.process_died, child.name, how)

    def stayed_up(self, child: Child) -> None:
        self.submit(self._until_stored, incidents.process_stayed_up, child.name)
