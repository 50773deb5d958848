"""Work that exactly one process does at a time. Its schedule is in the database, and outlives a restart."""

import logging
from collections.abc import Callable
from datetime import timedelta

from django.db.models import Q

from agents.errors import DutchbookError
from agents.messages.health import Upkeep
from agents.models import ScheduledJob
from agents.platform import clock, events, leases

logger = logging.getLogger(__name__)

RETRY = timedelta(hours=1)


def claim(
    name: str, *, first_after: timedelta = timedelta(0), length: timedelta = leases.LENGTH
) -> leases.Lease | None:
    """Take the job's lease, if it is due and nobody has it."""
    job, _ = ScheduledJob.objects.get_or_create(name=name, defaults={"due_at": clock.now() + first_after})
    if job.due_at > clock.now():
        return None
    return leases.acquire(ScheduledJob.objects.filter(name=name), Q(due_at__lte=clock.now()), length=length)


def run_if_due(
    name: str, work: Callable[[], object], *, every: timedelta, first_after: timedelta = timedelta(0)
) -> None:
    """Run a job once, however many periods were missed. A failure raises an alarm, and is retried."""
    if not (lease := claim(name, first_after=first_after)):
        return
    try:
        with lease.kept_alive():
            work()
    except Exception as error:
        logger.exception("The %s failed", name)
        reason = str(error) if isinstance(error, DutchbookError) else Upkeep.SEE_LOG()
        events.record(None, "desk.upkeep", Upkeep.FAILED(job=name, reason=reason), level=events.Level.ALARM)
        lease.row.update(due_at=clock.now() + min(every, RETRY))
    else:
        lease.row.update(due_at=clock.now() + every, done_at=clock.now())
    lease.release()
