"""Starting and stopping recordings and backtests from the dashboard. `runner` does their work."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from agents.access import permissions
from agents.access.permissions import Role
from agents.backtest import given_relations, tapes, variants
from agents.backtest.results import LATENCY, GivenRelations, Trial, encode
from agents.errors import NotFound, Refused
from agents.markets.tape import FILE_NAME, read_tape
from agents.messages.backtests import Backtesting
from agents.models import Agent, Backtest, JobStatus, RecordingJob, StoredFeed
from agents.models.backtests import SILENCE, Job
from agents.platform import clock, events
from agents.strategy import hiring

MOST_TRIALS = 8
# Of each agent's backtests, only so many of the latest are kept.
KEPT = 50

J = TypeVar("J", bound=Job)


def record(actor: User, feed: StoredFeed, length: timedelta) -> RecordingJob:
    permissions.require_role(actor, Role.ADMIN, "record a feed")
    if feed.kind == StoredFeed.Kind.RECORDING:
        raise Refused(Backtesting.UNRECORDABLE())
    tapes.require_room()
    name = f"{clock.now():%Y-%m-%d-%H%M%S}"
    return _start(RecordingJob(feed=feed, name=name, length=length), actor, Backtesting.RECORDING_BUSY())


def delete_tape(actor: User, feed: StoredFeed, name: str) -> None:
    permissions.require_role(actor, Role.ADMIN, "delete a recording")
    tape = _finished_tape(feed, name)
    if _running(Backtest).filter(agent__feed=feed, recording=name).exists():
        raise Refused(Backtesting.IN_USE())
    if tape.folder.is_symlink():
        tape.folder.unlink()
    else:
        (tape.folder / FILE_NAME).unlink()
        # Whatever else a person keeps in the folder stays.
        with suppress(OSError):
            tape.folder.rmdir()
    events.announce(None, "backtest.listed")


def base_trial(actor: User, agent: Agent, recording: str, *, desk_relations: bool) -> Trial:
    """The agent as it stands, with its rules and its capital, to be replayed on one of its feed's tapes."""
    permissions.require_role(actor, Role.APPROVER, "run a backtest", agent)
    folder = _finished_tape(agent.feed, recording).folder
    if (recorded := read_tape(folder)[0].feed) != agent.feed.key:
        raise Refused(Backtesting.OTHER_FEED(recorded=recorded, feed=agent.feed))
    return Trial(
        recording=str(folder),
        delay=timedelta(0),
        latency=LATENCY,
        interval=agent.interval,
        bankroll=agent.capital or hiring.PAPER_BANKROLL,
        agent=agent.name,
        rules=variants.desk_rules(actor, agent.feed.key, agent),
        relations=given_relations.of_desk(agent.feed) if desk_relations else GivenRelations(),
    )


def start(actor: User, agent: Agent, subject: str, trials: Sequence[Trial]) -> Backtest:
    permissions.require_role(actor, Role.APPROVER, "run a backtest", agent)
    if len(trials) > MOST_TRIALS:
        raise Refused(Backtesting.TOO_MANY(count=len(trials), most=MOST_TRIALS))
    name = Path(trials[0].recording).name
    job = Backtest(agent=agent, recording=name, subject=subject, trials=encode(trials).decode())
    _start(job, actor, Backtesting.BUSY())
    old = agent.backtests.order_by("-pk").values_list("pk", flat=True)[KEPT:]
    Backtest.objects.filter(pk__in=list(old)).delete()
    return job


def get(actor: User, backtest_id: int) -> Backtest:
    visible = Backtest.objects.brief().filter(agent__in=permissions.visible_agents(actor))
    if backtest := visible.select_related("agent__feed").filter(pk=backtest_id).first():
        return backtest
    raise NotFound(Backtesting.NO_BACKTEST(id=backtest_id))


def stop(actor: User, backtest: Backtest) -> None:
    permissions.require_role(actor, Role.APPROVER, "stop a backtest", backtest.agent)
    finish(backtest, JobStatus.STOPPED)


def stop_recording(actor: User, feed: StoredFeed) -> None:
    """What has been recorded is kept."""
    permissions.require_role(actor, Role.ADMIN, "record a feed")
    for job in feed.recording_jobs.filter(status=JobStatus.RUNNING):
        finish(job, JobStatus.STOPPED)


def finish(job: Job, status: JobStatus, **also_set: Any) -> None:
    """End a job, unless it has ended already. Its process sees this, and exits."""
    running = type(job)._default_manager.filter(pk=job.pk, status=JobStatus.RUNNING)
    if running.update(**{"status": status, "problem": "", **also_set}):
        events.announce(None, "backtest.listed")


def as_it_stands(job: J) -> J:
    """The job, shown as failed if its process has died without a word."""
    if job.has_died(clock.now()):
        job.status, job.problem = JobStatus.FAILED, Backtesting.INTERRUPTED()
    return job


def launch(job: Job) -> None:
    """Start the job's process. No worker of the desk is kept waiting, and it ends when this process does."""
    arguments = map(str, (job._meta.model_name, job.pk, os.getpid()))
    process = subprocess.Popen(
        [sys.executable, "-m", "agents.backtest.runner", *arguments],
        stdin=subprocess.DEVNULL,
        cwd=Path(__file__).parents[2],
        # Were it killed with this process's group, it could not remove its scratch databases.
        start_new_session=True,
    )
    Thread(target=process.wait, daemon=True).start()


def _start(job: J, actor: User, busy: str) -> J:
    now = clock.now()
    job.started_by, job.created_at, job.seen_at = actor, now, now
    silent = type(job)._default_manager.filter(status=JobStatus.RUNNING, seen_at__lt=now - SILENCE)
    try:
        with transaction.atomic():
            silent.update(status=JobStatus.FAILED, problem=Backtesting.INTERRUPTED())
            job.save()
            transaction.on_commit(partial(launch, job))
            events.announce(None, "backtest.listed")
    except IntegrityError:
        raise Refused(busy) from None
    return job


def _running(kind: type[J]) -> QuerySet[J]:
    return kind._default_manager.filter(status=JobStatus.RUNNING, seen_at__gte=clock.now() - SILENCE)


def _finished_tape(feed: StoredFeed, name: str) -> tapes.Tape:
    if _running(RecordingJob).filter(feed=feed, name=name).exists():
        raise Refused(Backtesting.STILL_RECORDING())
    return tapes.get(feed, name)
