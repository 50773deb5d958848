"""Tells the desk of its processes' deaths, from a thread of its own, as the database may be slow or away."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from django.db import Error, connection

from agents.desk.operating import incidents
from project.launcher.supervisor import Child

logger = logging.getLogger(__name__)


class DeathReporter(ThreadPoolExecutor):
    def __init__(self) -> None:
        super().__init__(max_workers=1)

    def __exit__(self, *exception: object) -> None:
        self.shutdown(cancel_futures=True)

    def died(self, child: Child, status: int) -> None:
        how = f"{child.cause_of_death(status)} It is being restarted."
        logger.warning("%s", how)
        self.submit(_store, lambda: incidents.process_died(child.name, how))

    def stayed_up(self, child: Child) -> None:
        self.submit(_store, lambda: incidents.process_stayed_up(child.name))


def _store(write: Callable[[], None]) -> None:
    try:
        write()
    except Error as error:
        logger.warning("Could not store the state of a process: %s", error)
    finally:
        connection.close()
