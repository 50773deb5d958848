"""From Approve to the first order's arrival at the local exchange, through a real desk's processes."""

import os
import statistics
import tempfile
import time
from pathlib import Path

import django

from benchmarks.measuring import Report

BASKETS = 15
TARGET_MILLISECONDS = 150


def cpu_seconds_of(pids: list[int]) -> float:
    """On a busy machine this says more than the wall clock. It needs Linux."""
    return sum(time.clock_gettime((~pid << 3) | 2) for pid in pids)


def main() -> None:
    from tests.campaign.real_desk import LiveDesk, submit
    from tests.exchange.server import Exchange
    from tests.running_desk import wait_for

    arrivals, servers = [], []

    async def note_arrival(request, proceed):
        arrivals.append((time.perf_counter(), cpu_seconds_of(servers)))
        return await proceed()

    waits, work = [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        Exchange() as exchange,
        LiveDesk(Path(folder), exchange) as desk,
    ):
        exchange.faults.add("POST /order", note_arrival, None)
        for _ in range(BASKETS):
            exchange.markets.race(size=10)
        desk.start("--feed", "polymarket", "--mode", "manual")
        desk.go_live()
        servers += [
            pid for pid, line in desk.children().items() if "serve web" in line or "serve orders" in line
        ]
        with desk.browser() as browser:
            for done in range(1, BASKETS + 1):
                trade = wait_for(lambda: desk.live_trades("pending"), "a proposal")[0]
                time.sleep(1)  # As a person would read it.
                arrivals.clear()
                spent, clicked = cpu_seconds_of(servers), time.perf_counter()
                submit(browser, "/inbox/approve/", terms=f"{trade}:1")
                wait_for(lambda n=done: len(desk.live_trades("filled")) == n, "the basket to fill")
                waits.append((arrivals[0][0] - clicked) * 1000)
                work.append((arrivals[0][1] - spent) * 1000)
    report, median = Report(f"Approve to first order, {BASKETS} baskets of 3 legs"), statistics.median(waits)
    report.check(
        "Median", f"{median:.0f} ms", target=f"{TARGET_MILLISECONDS} ms", met=median <= TARGET_MILLISECONDS
    )
    report.note("Best", f"{min(waits):.0f} ms")
    report.note("Worst", f"{max(waits):.0f} ms")
    report.note("Median CPU time of the web server and the worker", f"{statistics.median(work):.0f} ms")
    report.note("Load average", f"{os.getloadavg()[0]:.1f}")
    report.finish()


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    main()
