"""Raises one alarm for each health problem, however many processes see it, and says once that it is over."""

import fcntl
import logging
import os
from collections.abc import Collection
from contextlib import suppress

from django.conf import settings
from django.db import transaction

from agents.models import AgentEvent, Failure, Heartbeat, Incident
from agents.ops import alerts
from agents.ops.health import Problem
from agents.platform import events, failures
from agents.platform.failures import Kind

logger = logging.getLogger(__name__)


def raise_alarm(problem: Problem) -> None:
    if Incident.objects.filter(problem=problem.key).exists():
        return
    with transaction.atomic():
        if Incident.objects.get_or_create(problem=problem.key)[1]:
            message = f"{problem.summary} {problem.detail}".strip()
            logger.error("%s", message)
            events.record(problem.agent, "desk.unhealthy", message, level=events.Level.ALARM)


def resolve_all(*, but: Collection[str]) -> None:
    """End every incident but these. That of a process which died lasts until it has stayed up."""
    unsteady = Failure.objects.filter(kind=Kind.PROCESS).values("subject")
    over = Incident.objects.exclude(problem__in=list(but)).exclude(problem__in=unsteady)
    if over.exists():
        with transaction.atomic():
            # While another problem lasts, it may only be hiding these.
            if over.delete()[0] and not but and not Incident.objects.exists():
                events.record(None, "desk.recovered", "Every process and feed is at work again.")


@transaction.atomic
def process_died(name: str, how: str) -> None:
    """For whoever supervises the process, and so knows at once."""
    Heartbeat.objects.filter(name=name).delete()
    failures.note(Kind.PROCESS, name, how)
    raise_alarm(Problem(name, how))


def process_stayed_up(name: str) -> None:
    failures.note(Kind.PROCESS, name, "")


class Outage:
    """The incident of a database that cannot be used, and so cannot hold its own alarm.

    Of the processes that share a home, the one that locks the folder speaks. That takes no room on the disk.
    """

    def __init__(self) -> None:
        self._lock: int | None = None
        self._cause = ""
        self._untold: list[str] = []

    def tell(self, problem: Problem) -> None:
        """Alert each channel that has yet to hear of it."""
        if self._lock is None:
            self._lock = os.open(settings.DUTCHBOOK_HOME, os.O_RDONLY)
            with suppress(BlockingIOError):
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._cause, self._untold = problem.summary, list(settings.ALERT_URLS)
                logger.error("%s", problem.summary)
        alarm = AgentEvent(kind="desk.unhealthy", level=events.Level.ALARM, message=self._cause)
        self._untold = [url for url in self._untold if not alerts.deliver(url, [alarm])]

    def end(self) -> None:
        if self._cause:
            message = f"The database can be used again. What had stopped the desk: {self._cause}"
            events.record(None, "desk.recovered", message, level=events.Level.WARNING)
        if self._lock is not None:
            os.close(self._lock)
        self._lock, self._cause, self._untold = None, "", []
