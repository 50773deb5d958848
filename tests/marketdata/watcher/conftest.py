import pytest

from agents.marketdata.watcher.fast import FastPass
from agents.marketdata.watcher.slow import SlowPass


class Watcher:
    """Both passes over the bench's feed, kept from one step to the next. `seconds` is their stopwatch."""

    def __init__(self, bench):
        self.bench = bench
        self.seconds = 0
        self.slow = SlowPass(bench.stored, lambda: self.seconds)
        self.fast = FastPass(bench.stored)

    def crawl(self):
        """Crawl now, judge the books, and return the indexes that the crawl gave."""
        self.slow.due_at = self.bench.time
        indexes = list(self.slow.indexes())
        for index in indexes:
            self.fast.adopt(index)
        self.fast.step(0)
        return indexes

    @property
    def opportunities(self):
        return list(self.bench.stored.opportunities.current())

    @property
    def coverage(self):
        self.bench.stored.refresh_from_db()
        return self.bench.stored.coverage


@pytest.fixture
def watcher(bench):
    return Watcher(bench)
