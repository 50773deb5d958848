"""Raises one alarm for each health problem, however many processes see it, and says once that it is over."""

import fcntl
import logging
import os
from collections.abc import Collection
from contextlib import suppress

from django.conf import settings
from django.db import transaction
from django.utils import translation

from agents import messages
from agents.messages.health import Health
from agents.models import AgentEvent, AlertChannel, Failure, Heartbeat, Incident, Topic
from agents.ops.alerts import delivery, text
from agents.ops.alerts.delivery import Recipient
from agents.ops.health import Problem
from agents.platform import events, failures
from agents.platform.failures import Kind

logger = logging.getLogger(__name__)


def raise_alarm(problem: Problem) -> None:
    if Incident.objects.filter(problem=problem.key).exists():
        return
    with transaction.atomic():
        if Incident.objects.get_or_create(problem=problem.key)[1]:
            message = messages.join(problem.summary, problem.detail)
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
                events.record(None, "desk.recovered", Health.RECOVERED())


@transaction.atomic
def process_died(name: str, how: str) -> None:
    """Raise the alarm for a process at once. Its supervisor calls this."""
    Heartbeat.objects.filter(name=name).delete()
    failures.note(Kind.PROCESS, name, how)
    raise_alarm(Problem(name, how))


def process_stayed_up(name: str) -> None:
    failures.note(Kind.PROCESS, name, "")


class Outage:
    """The incident of a database that cannot be used, and so cannot hold its own alarm.

    Of the processes that share a home, the one that locks the folder alerts. That needs no disk space.
    """

    def __init__(self) -> None:
        self._lock: int | None = None
        self._cause = ""
        self._personal: list[Recipient] = []
        self._unalerted: list[Recipient] = []

    def remember_channels(self) -> None:
        """Read people's own channels while the database can still be read."""
        self._personal = [
            Recipient(each) for each in AlertChannel.objects.personal() if each.hears(Topic.ALARMS)
        ]

    def alert(self, problem: Problem) -> None:
        """Send the alarm to each channel that has not yet taken it."""
        if self._lock is None:
            self._lock = os.open(settings.DUTCHBOOK_HOME, os.O_RDONLY)
            with suppress(BlockingIOError):
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                desk = [Recipient(AlertChannel(), url) for url in settings.ALERT_URLS]
                self._cause, self._unalerted = problem.summary, [*desk, *self._personal]
                logger.error("%s", problem.summary)
        self._unalerted = [each for each in self._unalerted if not self._tell(each)]

    def _tell(self, recipient: Recipient) -> bool:
        with translation.override(recipient.language):
            cause = messages.load(messages.store(self._cause)) or self._cause
            alarm = AgentEvent(kind="desk.unhealthy", level=events.Level.ALARM, message=cause)
            try:
                delivery.deliver(recipient, text.of_events([alarm]))
            except delivery.Undelivered as error:
                logger.warning("The %s channel did not take the alarm. %s", recipient, error)
                return False
        return True

    def end(self) -> None:
        if self._cause:
            message = Health.DATABASE_RECOVERED(cause=self._cause)
            events.record(None, "desk.recovered", message, level=events.Level.WARNING)
        if self._lock is not None:
            os.close(self._lock)
        self._lock, self._cause, self._unalerted = None, "", []
