"""Lets a process's urgent threads go first, as they share one interpreter and SQLite's one writer."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection

# In seconds: the longest that one piece of other work stands aside in all. It may be a repair.
STAND_ASIDE = 3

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
    """Have this thread's queries wait for urgent work. It never waits while it holds a lock."""
    until = time.monotonic() + STAND_ASIDE

    def stand_aside(execute: Callable[..., Any], *query: Any) -> Any:
        if not connection.in_atomic_block:
            await_quiet(until - time.monotonic())
        return execute(*query)

    with connection.execute_wrapper(stand_aside):
        yield
