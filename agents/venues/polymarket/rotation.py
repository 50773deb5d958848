import time
from collections import deque
from collections.abc import Callable, Iterable

from agents.markets.market import Market
from agents.venues.polymarket.books import BATCH


class Rotation:
    """Hands out markets a batch at a time, in laps that begin at most once in `seconds`."""

    def __init__(self, markets: Callable[[], Iterable[Market]], seconds: float) -> None:
        self._markets = markets
        self._seconds = seconds
        self._waiting: deque[Market] = deque()
        self._next_lap = 0.0

    def batch(self) -> list[Market]:
        if not self._waiting and time.monotonic() >= self._next_lap:
            self._waiting.extend(self._markets())
            self._next_lap = time.monotonic() + self._seconds
        return [self._waiting.popleft() for _ in range(min(BATCH, len(self._waiting)))]
