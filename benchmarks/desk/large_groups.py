"""How long one very large group keeps an unrelated basket waiting, from the books to its proposal."""

import logging
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any, NamedTuple

from django.core.management import call_command

from agents import tasks
from agents.marketdata.watcher.fast import FastPass
from agents.marketdata.watcher.slow import SlowPass
from benchmarks.desk.stage import database
from benchmarks.measuring import Report
from tests.bench import Bench
from tests.limits.large_groups import ladder, list_on, neg_risk

CASES: dict[str, Callable[[], Any]] = {
    "Neg-risk event of 2,000": partial(neg_risk, 2000),
    "Neg-risk event of 5,000": partial(neg_risk, 5000),
    "Ladder of 5,000": partial(ladder, 5000),
    "Ladder of 5,000, all out of line": partial(ladder, 5000, noise=5),
    "Ladder of 400, all out of line": partial(ladder, 400, noise=5),
}


class Seconds(NamedTuple):
    cataloguing: float
    proposing: float


def run(priced: Any) -> Seconds:
    """The group and the basket appear together, so the watcher and one cycle handle both in turn."""
    call_command("flush", interactive=False)
    with Bench() as bench:
        bench.hire()
        list_on(bench, priced)
        bench.race()
        started = process_time()
        *_, index = SlowPass(bench.stored).indexes()
        catalogued, fast = process_time(), FastPass(bench.stored)
        fast.adopt(index)
        fast.step(0)
        while not bench.agent.trades.filter(markets__venue_id="race-a").exists():
            name, arguments = bench.queued.popleft()
            getattr(tasks, name)(**arguments)
        return Seconds(catalogued - started, process_time() - catalogued)


def main() -> None:
    report = Report("An unrelated basket beside one large group: CPU time")
    logging.disable(logging.WARNING)
    with database(durable=False):
        call_command("migrate", verbosity=0)
        run([])  # The first run loads the graphs.
        alone = run([]).proposing
        report.note("Alone", f"{alone:.2f} s")
        for name, build in CASES.items():
            seconds = run(build())
            delay = seconds.proposing - alone
            result = f"{delay:.2f} s later (catalogued in {seconds.cataloguing:.1f} s)"
            report.check(name, result, target="1 s", met=delay <= 1)
    report.finish()


if __name__ == "__main__":
    main()
