"""Logs a repeated warning or error once, and then how often it came again."""

import logging
import re
import threading
from collections import Counter
from collections.abc import Hashable
from contextvars import Context, copy_context
from typing import TextIO

from agents import log_context

OURS = ("agents", "dashboard", "project")


class CountingHandler(logging.StreamHandler[TextIO]):
    """Counts repeats of a line in place of logging them, until it has not come for a period."""

    def __init__(self, stream: TextIO | None = None, *, seconds: float = 300) -> None:
        super().__init__(stream)
        self.seconds = seconds
        self._muted: dict[Hashable, tuple[logging.LogRecord, Context]] = {}
        self._repeats = Counter[Hashable]()
        self._fresh: set[Hashable] = set()
        self._timer: threading.Timer | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            key = _identity(record)
            self._fresh.add(key)
            if key in self._muted:
                self._repeats[key] += 1
                return
            self._muted[key] = _without_traceback(record), copy_context()
            self._schedule()
        super().emit(record)

    def end_period(self) -> None:
        assert self.lock
        with self.lock:
            for key, count in self._repeats.items():
                first, context = self._muted[key]
                line = {"name": first.name, "levelno": first.levelno, "levelname": first.levelname}
                again = {"msg": f"{first.msg} (repeats: {count})", "repeats": count}
                context.run(super().emit, logging.makeLogRecord(line | again))
            self._muted = {key: self._muted[key] for key in self._fresh}
            self._repeats.clear()
            self._fresh.clear()
            self._timer = None
            self._schedule()

    def close(self) -> None:
        self.end_period()
        super().close()

    def _schedule(self) -> None:
        if self._muted and not self._timer:
            self._timer = threading.Timer(self.seconds, self.end_period)
            self._timer.daemon = True
            self._timer.start()


def _identity(record: logging.LogRecord) -> Hashable:
    if record.exc_info:
        what = repr(record.exc_info[1])  # Celery's message would differ by each task's id.
    elif record.name.startswith(OURS):
        what = record.getMessage()
    else:
        what = re.sub(r"\d+", "", record.getMessage())  # Libraries number their attempts.
    return record.name, record.lineno, what, *log_context.current().items()


def _without_traceback(record: logging.LogRecord) -> logging.LogRecord:
    """Copy a record without its traceback, which would keep its frames alive."""
    return logging.LogRecord(record.name, record.levelno, "", 0, record.getMessage(), None, None)
