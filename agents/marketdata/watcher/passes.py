"""The threads that keep a pass over one feed going, and what they report when it fails."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from threading import Event, Thread
from typing import TypeVar

from django.db import connection, transaction

from agents import messages
from agents.errors import DutchbookError
from agents.messages.markets import Catalogue
from agents.models import Failure, StoredFeed
from agents.platform import events, failures

logger = logging.getLogger(__name__)

# In seconds.
RETRY = 1
RETRY_AFTER_BUG = 5
GRACE = 2
KINDS = (failures.Kind.CATALOGUE, failures.Kind.SCAN)


class RunningPass:
    """Repeats each step in a thread of its own until it is stopped, whatever the step raises."""

    def __init__(self, stored: StoredFeed, kind: failures.Kind, *steps: Callable[[], None]) -> None:
        self.stored, self.kind = stored, kind
        self.stopped = Event()
        self._problems = dict.fromkeys(steps, "")
        self._noted: str | None = None
        self.threads = [
            Thread(target=self._repeat, args=[step], name=f"{stored} {step.__name__}", daemon=True)
            for step in steps
        ]
        for thread in self.threads:
            thread.start()

    def report(self) -> None:
        """Store what is wrong with the pass, when that changes."""
        problem = messages.join(*dict.fromkeys(self._problems.values()))
        if problem != self._noted:
            failures.note(self.kind, self.stored.pk, problem)
            _show_problems(self.stored)
            self._noted = problem

    def finish(self, step: Callable[[], None]) -> None:
        """Called in each step's thread as it ends."""

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self.stopped.is_set():
            problem, pause = "", RETRY
            try:
                step()
            except DutchbookError as error:
                problem = str(error)
            except Exception as error:
                logger.exception("Watching %s failed", self.stored)
                problem, pause = failures.describe(error), RETRY_AFTER_BUG
                connection.close()
            self._problems[step] = problem
            if problem:
                self.stopped.wait(pause)
        self.finish(step)
        connection.close()


P = TypeVar("P", bound=RunningPass)


def follow(
    passes: dict[StoredFeed, P], wanted: Iterable[StoredFeed], start: Callable[[StoredFeed], P]
) -> None:
    """Have a pass running for just these feeds."""
    feeds = set(wanted)
    for stored in feeds - passes.keys():
        passes[stored] = start(stored)
    for stored in passes.keys() - feeds:
        passes.pop(stored).stopped.set()
    for running in passes.values():
        running.report()


def stop_all(passes: Mapping[StoredFeed, RunningPass]) -> None:
    """A pass may be deep in a long step. Nothing is lost by leaving it there."""
    deadline = time.monotonic() + GRACE
    for running in passes.values():
        running.stopped.set()
    for thread in (thread for running in passes.values() for thread in running.threads):
        thread.join(max(deadline - time.monotonic(), 0))


@transaction.atomic
def _show_problems(stored: StoredFeed) -> None:
    """Put the failures of both passes on the feed, and log it if that changes anything."""
    row = StoredFeed.objects.filter(pk=stored.pk)
    shown = row.select_for_update().get().problem
    causes = Failure.objects.filter(kind__in=KINDS, subject=stored.pk).order_by("kind")
    problem = messages.join(*dict.fromkeys(each.cause for each in causes))
    if problem != shown:
        row.update(problem=problem)
        level = events.Level.WARNING if problem else events.Level.INFO
        code = Catalogue.FEED_PROBLEM if problem else Catalogue.FEED_RECOVERED
        events.record(None, "feed.problem", code(feed=stored, problem=problem), level=level)
