"""What a long command is doing, on standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.core.management.base import OutputWrapper

from agents.management.output import printable

if TYPE_CHECKING:
    from rich.status import Status

# A terminal redraws one line. A log gets a new line now and then, and none from a quick command.
TERMINAL_PAUSE = 0.1
LOG_PAUSE = 2.0


class Progress:
    def __init__(self, stderr: OutputWrapper) -> None:
        self.seconds: dict[str, float] = {}
        self._stderr = stderr
        self._status: Status | None = None
        self._shown_at = time.monotonic()

    @contextmanager
    def stage(self, name: str, text: str) -> Iterator[None]:
        """Show `text` while the block runs, and keep how long it took under `name`."""
        if self._stderr.isatty():
            from rich.console import Console

            self._status = Console(stderr=True, markup=False, highlight=False).status("")
            self._status.start()
        self.show(text)
        started = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[name] = round(time.perf_counter() - started, 6)
            if self._status:
                self._status.stop()

    def show(self, text: str) -> None:
        if self._status:
            from rich.text import Text

            self._status.update(Text(printable(text)))
        elif self._is_due(LOG_PAUSE):
            self.note(text)

    def count(self, text: str, done: int, total: int) -> None:
        if not self._status or self._is_due(TERMINAL_PAUSE):
            self.show(f"{text}: {done:,} of {total:,}")

    def note(self, text: str) -> None:
        self._stderr.write(printable(text), style_func=str)

    def _is_due(self, pause: float) -> bool:
        now = time.monotonic()
        if now - self._shown_at < pause:
            return False
        self._shown_at = now
        return True
