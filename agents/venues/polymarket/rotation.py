import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Generic, TypeVar

T = TypeVar("T")


class Rotation(Generic[T]):
    """Hands out items `size` at a time, in laps that begin at most once in `seconds`."""

    def __init__(
        self, items: Callable[[], Iterable[T]], size: int, seconds: float, *, apart: float = 0
    ) -> None:
        self._items, self._size = items, size
        self._seconds, self._apart = seconds, apart
        self._lap: Iterator[T] = iter(())
        self._next_lap = self._next_batch = 0.0

    def batch(self) -> list[T]:
        """The next batch, or none if the last was less than `apart` seconds ago."""
        if (now := time.monotonic()) < self._next_batch:
            return []
        if not (batch := list(islice(self._lap, self._size))) and now >= self._next_lap:
            self._lap, self._next_lap = iter(self._items()), now + self._seconds
            batch = list(islice(self._lap, self._size))
        if batch:
            self._next_batch = now + self._apart
        return batch
