"""Groups whose judging can wait for those in which a window may just have opened."""

import time
from collections.abc import Iterable
from datetime import datetime

from agents.platform import clock

# In seconds. A group that has needed solving for longer than this is a standing one.
FRESH = 2
# The share of the time that a standing group may take, and that all may take for changes that have waited.
SHARE, SHARE_OF_ALL = 0.005, 0.03


class Backlog:
    """Some groups stay out of line for hours, and their books change all the time.

    So they must rest in proportion to the time that they take, which leaves the solver free for the others.
    """

    def __init__(self) -> None:
        # By key: when the need came up.
        self.due: dict[str, datetime] = {}
        self._waiting: dict[str, datetime] = {}
        self._solved_since: dict[str, float] = {}
        self._rested_at: dict[str, float] = {}
        self._all_rested_at = 0.0

    def add(self, keys: Iterable[str]) -> None:
        self.due |= dict.fromkeys(keys, clock.now())

    def add_once_rested(self, key: str) -> None:
        (self._waiting if key in self._rested_at else self.due).setdefault(key, clock.now())

    def is_resting(self, key: str) -> bool:
        return self._rested_at.get(key, 0) > time.monotonic()

    def wake_one(self) -> None:
        """Make due the rested group that has waited longest, if standing groups have time left."""
        now = time.monotonic()
        rested = (key for key in self._waiting if self._rested_at[key] <= now)
        if self._all_rested_at <= now and (key := next(rested, None)):
            self.due[key] = self._waiting[key]

    def wake_all(self) -> None:
        self.due |= self._waiting

    def judged(self, key: str, solving: float | None) -> None:
        """Take a group off, given the seconds that it took to solve, or None if it did not need solving."""
        self.due.pop(key, None)
        has_waited, now = self._waiting.pop(key, None), time.monotonic()
        if solving is None:
            self._solved_since.pop(key, None)
            self._rested_at.pop(key, None)
        elif now - self._solved_since.setdefault(key, now) > FRESH:
            self._rested_at[key] = now + solving / SHARE
            if has_waited:
                self._all_rested_at = now + solving / SHARE_OF_ALL
