"""The desk's clock, by which proposals expire and leases run out. A backtest replaces it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from django.utils import timezone

Sleep = Callable[[float], object]

_clocks: list[tuple[Callable[[], datetime], Sleep]] = [(timezone.now, time.sleep)]


def now() -> datetime:
    return _clocks[-1][0]()


def sleep(seconds: float) -> None:
    _clocks[-1][1](seconds)


@contextmanager
def replaced(clock: Callable[[], datetime], sleep: Sleep = lambda seconds: None) -> Iterator[None]:
    _clocks.append((clock, sleep))
    try:
        yield
    finally:
        _clocks.pop()
