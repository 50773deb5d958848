"""Does a job's work in a thread, and meanwhile keeps its row up to date and watches for reasons to stop."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Event

from django.db import OperationalError

from agents.backtest import comparison, jobs, tapes
from agents.backtest.comparison import Stopped
from agents.backtest.results import decode_trials, encode
from agents.errors import DutchbookError
from agents.markets.tape import TapeWriter
from agents.messages.backtests import Backtesting
from agents.models import Backtest, JobStatus, RecordingJob, StoredFeed
from agents.platform import clock, events, failures, venues
from agents.venues.recorder import CATALOGUE_EVERY, Recorder, record, record_demo

logger = logging.getLogger(__name__)

# In seconds.
BEAT = 1.0


@dataclass
class _State:
    """What the working thread, which never touches the database, shares with the one that does."""

    share: float = 0.0
    problem: str = ""
    stop: Event = field(default_factory=Event)

    def report(self, share: float) -> None:
        if self.stop.is_set():
            raise Stopped
        self.share = share


def run(job: Backtest | RecordingJob, *, niceness: int = 0, desk_is_up: Callable[[], bool]) -> None:
    state = _State()
    work = partial(_replay, job) if isinstance(job, Backtest) else partial(_record, job, job.feed)
    # On Linux that lowers only the working thread and what it starts. This one takes the database's write
    # lock, and must not be starved while it holds it.
    with ThreadPoolExecutor(1, initializer=os.nice, initargs=(niceness,)) as pool:
        future = pool.submit(work, state)
        try:
            while not wait([future], BEAT).done:
                if not desk_is_up():
                    raise DutchbookError(Backtesting.INTERRUPTED())
                if not _beat(job, state):
                    return
            jobs.finish(job, JobStatus.DONE, percent=100, **future.result())
        except KeyboardInterrupt:
            jobs.finish(job, JobStatus.FAILED, problem=Backtesting.INTERRUPTED())
        except DutchbookError as error:
            jobs.finish(job, JobStatus.FAILED, problem=str(error))
        except Exception as error:
            logger.exception("%s failed", job)
            jobs.finish(job, JobStatus.FAILED, problem=failures.describe(error))
        finally:
            state.stop.set()


def _beat(job: Backtest | RecordingJob, state: _State) -> bool:
    """Store the progress, and return whether the job is still wanted."""
    if isinstance(job, RecordingJob):
        tapes.require_room()
        if job.feed.kind != StoredFeed.Kind.DEMO:
            state.share = (clock.now() - job.created_at) / job.length
    percent, problem = min(int(100 * state.share), 99), state.problem
    row = type(job).objects.filter(pk=job.pk, status=JobStatus.RUNNING)
    # A database that is busy or away for a moment must not cost hours of work.
    with suppress(OperationalError):
        if not row.update(percent=percent, problem=problem, seen_at=clock.now()):
            return False
    if (percent, problem) != (job.percent, job.problem):
        job.percent, job.problem = percent, problem
        events.announce(None, "backtest.advanced")
    return True


def _replay(job: Backtest, state: _State) -> dict[str, str]:
    # One core is left to the desk.
    processes = max((os.cpu_count() or 1) - 1, 1)
    results = comparison.run(
        decode_trials(job.trials), processes=processes, report=state.report, stop=state.stop
    )
    return {"results": encode(results).decode()}


def _record(job: RecordingJob, feed: StoredFeed, state: _State) -> dict[str, str]:
    tape = TapeWriter(tapes.folder_of(feed) / job.name, feed.key)
    if feed.kind == StoredFeed.Kind.DEMO:
        record_demo(
            tape, feed.seed, job.created_at, job.length, began_at=feed.created_at, report=state.report
        )
    else:
        recorder = Recorder(venues.feed_of(feed), tape)
        record(recorder, CATALOGUE_EVERY[feed.key], job.length, state.stop, partial(_warn, state))
    return {}


def _warn(state: _State, problem: str) -> None:
    state.problem = Backtesting.READ_FAILED(at=f"{clock.now():%H:%M}", problem=problem)
