"""How long each page takes to serve from a desk that has been busy: python -m benchmarks.pages"""

import copy
import os
from datetime import timedelta
from statistics import median

import django

from benchmarks.measuring import Report, cpu_seconds

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.core.management import call_command  # noqa: E402
from django.db import connection  # noqa: E402
from django.test import Client  # noqa: E402
from django.test.utils import CaptureQueriesContext  # noqa: E402
from django.urls import reverse  # noqa: E402

from agents.models import AgentEvent, Holding, Position, Trade, Valuation  # noqa: E402
from dashboard.navigation import NAVIGATION  # noqa: E402
from tests.bench import Bench  # noqa: E402

EVENTS, TRADES, VALUATIONS, OPEN_POSITIONS, PENDING = 100_000, 10_000, 50_000, 200, 20
TARGET_MS = 150
ROUNDS = 9


def copy_of(row, **changes):
    twin = copy.copy(row)
    twin.pk, twin._state = None, copy.copy(row._state)
    twin._state.adding = True
    for name, value in changes.items():
        setattr(twin, name, value)
    return twin


def fill(bench: Bench) -> Trade:
    """Copy one real trade and its position many times, and leave a full inbox of real proposals."""
    position = bench.hold()
    trade, agent, holdings = position.trades.get(), bench.agent, list(position.holdings.all())
    times = [bench.time - timedelta(minutes=10 * (VALUATIONS - n)) for n in range(VALUATIONS)]
    agent.hired_at = times[0]
    agent.save()
    positions = Position.objects.bulk_create(
        copy_of(position, closed_at=at if n >= OPEN_POSITIONS else None, returns_at=bench.time + timedelta(n))
        for n, at in enumerate(times[-TRADES:])
    )
    Holding.objects.bulk_create(
        copy_of(holding, position=each, shares=0 if each.closed_at else holding.shares)
        for each in positions
        for holding in holdings
    )
    trades = Trade.objects.bulk_create(copy_of(trade, position=each) for each in positions)
    event = trade.events.first()
    AgentEvent.objects.bulk_create(copy_of(event, trade=trades[n % TRADES]) for n in range(EVENTS))
    Valuation.objects.bulk_create(
        Valuation(agent=agent, portfolio_value=10_000 + n, profit=n, created_at=at)
        for n, at in enumerate(times)
    )
    bench.rule(trades_per_cycle=PENDING, max_exposure=10**6, max_event_exposure=10**6)
    for number in range(PENDING):
        bench.race(f"race-{number}")
    proposals = bench.cycle()
    assert sum(each.is_opening for each in proposals) == PENDING
    return proposals[-1]


def measure(report: Report, client: Client, address: str) -> None:
    assert client.get(address).status_code == 200
    with CaptureQueriesContext(connection) as queries:
        client.get(address)
    count = len(queries)
    ms = 1000 * median(cpu_seconds(lambda: client.get(address)) for _ in range(ROUNDS))
    report.check(address, f"{ms:.0f} ms, {count} queries", target=f"< {TARGET_MS} ms", met=ms < TARGET_MS)


def main() -> None:
    call_command("migrate", verbosity=0)
    report = Report(f"Median CPU time of a page, with {EVENTS:,} events and {TRADES:,} trades")
    with Bench() as bench:
        bench.hire()
        trade = fill(bench)
        client = Client(headers={"host": "localhost"})
        client.force_login(bench.admin)
        for address in (*(reverse(name) for name, *_ in NAVIGATION), reverse("trade", args=[trade.pk])):
            measure(report, client, address)
    report.finish()


if __name__ == "__main__":
    main()
