"""The desk's clock, by which proposals expire and leases run out. A backtest replaces it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from django.utils import timezone

_clocks: list[Callable[[], datetime]] = [timezone.now]


def now() -> datetime:
    return _clocks[-1]()


@contextmanager
def replaced(clock: Callable[[], datetime]) -> Iterator[None]:
    _clocks.append(clock)
    try:
        yield
    finally:
        _clocks.pop()
