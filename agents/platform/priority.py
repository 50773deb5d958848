"""Lets a process's urgent threads go first, as they share one interpreter and SQLite's one writer."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection

# In seconds: the longest that other work stands aside before each of its queries.
STAND_ASIDE = 0.1

_quiet = threading.Condition()
_urgent = 0


def count_urgent(change: int) -> None:
    """Add to, or take from, the urgent jobs that are waiting or under way."""
    global _urgent
    with _quiet:
        _urgent += change
        _quiet.notify_all()


def await_quiet(seconds: float) -> None:
    with _quiet:
        _quiet.wait_for(lambda: not _urgent, seconds)


@contextmanager
def yielding() -> Iterator[None]:
    """Slow this thread to a trickle while there is urgent work. It never waits while it holds a lock."""

    def stand_aside(execute: Callable[..., Any], *query: Any) -> Any:
        if not connection.in_atomic_block:
            await_quiet(STAND_ASIDE)
        return execute(*query)

    with connection.execute_wrapper(stand_aside):
        yield
