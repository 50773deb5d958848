"""Memory and the database over many cycles, in one process, on a simulated clock and a scripted feed."""

import os
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from agents.marketdata.watcher.fast import FastPass
from agents.marketdata.watcher.slow import SlowPass
from agents.models import Opportunity
from agents.ops import maintenance
from benchmarks.desk.stage import database
from benchmarks.measuring import Report, resident_megabytes, sizes
from tests.bench import Bench

# In cycles, which are a minute apart.
RACE_EVERY, PRUNE_EVERY = 10, 60
RACES_LISTED = 10
# How much more than at half time still counts as flat.
FLAT = 1.05


class Size(NamedTuple):
    memory: float
    rows: int
    disk: float

    def __str__(self) -> str:
        return f"{self.memory:.0f} MB of memory, {self.rows:,} rows, {self.disk:.1f} MB on disk"


def size_now() -> Size:
    with connection.cursor() as cursor:
        rows = 0
        for table in connection.introspection.table_names():
            rows += cursor.execute(f'SELECT count(*) FROM "{table}"').fetchone()[0]
        [disk] = cursor.execute("SELECT pg_database_size(current_database())").fetchone()
    return Size(resident_megabytes(os.getpid()), rows, disk / 1e6)


def turn_over(bench: Bench, number: int) -> None:
    """A new race is listed out of line, the last one comes into line, and the oldest leaves the venue."""
    bench.race(f"race-{number}", ends_at=bench.time + timedelta(days=7))
    for rival in "ab":
        if number > 0:
            bench.price(f"race-{number - 1}-{rival}", "0.49", "0.51")
        if number >= RACES_LISTED:
            bench.resolve(f"race-{number - RACES_LISTED}-{rival}", int(rival == "a"))
        for listing in (bench.feed.markets, bench.feed.prices):
            listing.pop(f"race-{number - 2 * RACES_LISTED}-{rival}", None)


def run(bench: Bench, cycles: int, report: Report) -> list[Size]:
    slow, fast, taken = SlowPass(bench.stored), FastPass(bench.stored), []
    for minute in range(1, cycles + 1):
        if minute % RACE_EVERY == 1:
            turn_over(bench, minute // RACE_EVERY)
            for index in slow.indexes():
                fast.adopt(index)
            fast.step(0)
        bench.wait(minutes=1)
        if minute % PRUNE_EVERY == 0:
            maintenance.prune()
            # Autovacuum goes by the real clock, on which a simulated day takes seconds.
            connection.cursor().execute("VACUUM")
        if minute % (cycles // 10) == 0:
            taken.append(size_now())
            report.note(f"After {minute:,}", str(taken[-1]))
    return taken


def main() -> None:
    cycles, report = sizes(__doc__, cycles=10_000).cycles, Report("Endurance")
    settings.KEEP_FOR = timedelta(days=1)
    with database(durable=False):
        call_command("migrate", verbosity=0)
        with Bench() as bench:
            bench.hire(interval=timedelta(minutes=1))
            bench.hold("held", ends_at=bench.time + timedelta(days=300))
            # Trades are kept for ever, so the agent weighs each opportunity and finds it too small.
            bench.rule(min_profit=1000)
            before = bench.agent.cycles
            taken = run(bench, cycles, report)
            ran = bench.agent.cycles - before
            report.check("Cycles run", f"{ran:,}", target=f"{cycles:,}", met=ran == cycles)
            seen, kept = bench.agent.opportunities_found, Opportunity.objects.count()
            report.note("Opportunities weighed, kept", f"{seen:,}, {kept:,}")
    for name, half, end in zip(Size._fields, taken[4], taken[-1], strict=True):
        ratio = end / half
        report.check(
            f"{name.title()}, against half time", f"{ratio:.3f}", target=f"{FLAT}", met=ratio <= FLAT
        )
    report.finish()


if __name__ == "__main__":
    main()
