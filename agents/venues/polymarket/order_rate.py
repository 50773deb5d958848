"""Keeps a signer's orders within the venue's rate, so that no leg of a basket is refused for it."""

import threading
import time
from collections.abc import Callable

# The venue's base tier allows 40 orders a second, in bursts of 60. A little is left for clocks that differ.
PER_SECOND, BURST = 38, 60


class OrderRate:
    """A token bucket. Whoever overdraws it waits until it has filled again."""

    def __init__(
        self, stopwatch: Callable[[], float] = time.monotonic, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self._stopwatch, self._sleep = stopwatch, sleep
        self._lock = threading.Lock()
        self._tokens, self._at = float(BURST), stopwatch()

    def take(self, orders: int) -> None:
        """Wait until this many orders may go, and count them."""
        self._wait_for(-self._left_after(orders))

    def await_room(self, orders: int) -> None:
        """Wait until a whole basket could go without a pause between its legs."""
        self._wait_for(min(orders, BURST) - self._left_after(0))

    def _left_after(self, taken: int) -> float:
        with self._lock:
            now = self._stopwatch()
            self._tokens = min(self._tokens + (now - self._at) * PER_SECOND, BURST) - taken
            self._at = now
            return self._tokens

    def _wait_for(self, tokens: float) -> None:
        if tokens > 0:
            self._sleep(tokens / PER_SECOND)
