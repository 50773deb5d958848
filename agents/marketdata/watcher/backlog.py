"""Groups to judge although no best price in them has moved."""

import time
from collections.abc import Iterable
from datetime import datetime

from agents.platform import clock

# Changes of depth may keep the solver on one group for this share of the time, and this many seconds at once.
SHARE = 0.01
BURST = 0.01


class Backlog:
    """A large group that stays out of line for hours is slow to solve, and its depth changes all the time.

    So each must rest in proportion to the time that it has taken, which leaves the solver free for the rest.
    """

    def __init__(self) -> None:
        # By key: when the need came up.
        self.due: dict[str, datetime] = {}
        self._resting: dict[str, datetime] = {}
        self._rested_at: dict[str, float] = {}

    def add(self, keys: Iterable[str]) -> None:
        self.due |= dict.fromkeys(keys, clock.now())

    def add_once_rested(self, key: str) -> None:
        self._resting.setdefault(key, clock.now())

    def wake(self) -> None:
        """Make those due that have rested."""
        now = time.monotonic()
        for key in [key for key in self._resting if self._rested_at.get(key, now) <= now]:
            self.due[key] = self._resting.pop(key)

    def judged(self, key: str, solving: float | None) -> None:
        """Take a group off, given the seconds that it took to solve, or None if it did not need solving."""
        self.due.pop(key, None)
        self._resting.pop(key, None)
        last = self._rested_at.pop(key, 0.0)
        if solving is not None:
            self._rested_at[key] = max(last, time.monotonic() - BURST / SHARE) + solving / SHARE
