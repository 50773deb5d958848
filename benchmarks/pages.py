"""Serving every page of a desk with 10,000 trades, 100,000 events and 290,000 markets.

The desk is the tests' own, in a temporary home, so Django is set up before the rest is imported.
"""

import copy
import os
import time
from datetime import timedelta
from statistics import median

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.db import connection  # noqa: E402
from django.test import Client  # noqa: E402
from django.test.utils import CaptureQueriesContext  # noqa: E402

from agents.marketdata import catalogue, relations  # noqa: E402
from agents.markets.recording import read_recording  # noqa: E402
from agents.models import AgentEvent, Holding, Position, StoredMarket, Trade, Valuation  # noqa: E402
from agents.relations.discovery import discover  # noqa: E402
from agents.relations.groups import groups_of  # noqa: E402
from benchmarks.measuring import Report, recording_path  # noqa: E402
from tests.bench import Bench  # noqa: E402
from tests.dashboard.long_history import double, every_page, trade_five_times  # noqa: E402

EVENTS, TRADES, VALUATIONS, OPEN_POSITIONS, PENDING = 100_000, 10_000, 50_000, 200, 20
MARKETS = 290_000
ROUNDS = 7
TARGET_MS = 150
SEARCHES = (
    "/history/?q=closed&status=filled",
    "/history/?page=400",
    "/history/log/?q=nowhere",
    "/history/log/?level=alarm",
    "/markets/?q=bitcoin+above",
    "/markets/?show=related&page=500",
    "/opportunities/?when=ended&verdict=passed",
    "/relations/?q=bitcoin",
    "/rules/?q=https://polymarket.com/event/nowhere",
    "/search/?q=will",
    "/search/?q=atlético+madrid",
    "/search/?q=nowhere",
    "/search/?q=no-such-slug",
    "/search/?q=%23511525",
    "/search/?q=https://polymarket.com/event/f1-chinese-grand-prix-winner-2026-03-15",
)


def add_history(bench: Bench) -> None:
    bench.hire()
    trade_five_times(bench)
    while Trade.objects.count() < TRADES:
        double()
    while AgentEvent.objects.count() < EVENTS:
        double([AgentEvent])
    AgentEvent.objects.filter(pk__gt=AgentEvent.objects.order_by("pk")[EVENTS - 1].pk).delete()
    times = [bench.time - timedelta(minutes=10 * (VALUATIONS - n)) for n in range(VALUATIONS)]
    bench.agent.hired_at = times[0]
    bench.agent.save(update_fields=["hired_at"])
    Valuation.objects.bulk_create(
        Valuation(agent=bench.agent, portfolio_value=10_000 + n, profit=n, created_at=at)
        for n, at in enumerate(times)
    )


def copy_of(row, **changes):
    twin = copy.copy(row)
    twin.pk, twin._state = None, copy.copy(row._state)
    twin._state.adding = True
    for name, value in changes.items():
        setattr(twin, name, value)
    return twin


def add_current_work(bench: Bench) -> None:
    """Copies of one real position, and a full inbox of real proposals."""
    position = bench.hold()
    holdings = list(position.holdings.all())
    positions = Position.objects.bulk_create(
        copy_of(position, returns_at=bench.time + timedelta(n)) for n in range(OPEN_POSITIONS)
    )
    Holding.objects.bulk_create(copy_of(holding, position=each) for each in positions for holding in holdings)
    bench.rule(trades_per_cycle=PENDING, max_exposure=10**6, max_event_exposure=10**6)
    for number in range(PENDING):
        bench.race(f"race-{number}")
    assert sum(each.is_opening for each in bench.cycle()) == PENDING


def add_census(bench: Bench) -> str:
    """Returns a market of the largest group."""
    census = read_recording(recording_path("census-2026-03-11"))
    found = discover(census.markets.values())
    catalogue.store(bench.stored, list(census.markets.values()))
    relations.store_discovered(bench.stored, found)
    for key, book in census.books.items():
        bench.price(key, book.bids, book.asks)
    return max(groups_of(found), key=lambda group: len(group.markets)).markets[0]


def add_copies_of_markets() -> None:
    """Fill the catalogue up with copies of its markets, each under an id, an event and slugs of its own."""
    names = [field.column for field in StoredMarket._meta.concrete_fields if not field.primary_key]
    own = ("venue_id", "event_id", "slug", "event_slug")
    originals = StoredMarket.objects.count()
    with connection.cursor() as cursor:
        for start in range(originals, MARKETS, originals):
            values = ", ".join(f"{name} || '-{start}'" if name in own else name for name in names)
            cursor.execute(
                f"INSERT INTO agents_storedmarket ({', '.join(names)}) SELECT {values} "
                f"FROM agents_storedmarket ORDER BY id LIMIT {min(originals, MARKETS - start)}"
            )


def serve(client: Client, address: str) -> float:
    """CPU milliseconds, from the first middleware to the last byte."""
    started = time.process_time()
    status = client.get(address).status_code
    assert status == 200, f"{address} answered {status}."
    return 1000 * (time.process_time() - started)


def measure(report: Report, client: Client, address: str) -> None:
    first = serve(client, address)
    with CaptureQueriesContext(connection) as queries:
        serve(client, address)
    count, usual = len(queries), median(serve(client, address) for _ in range(ROUNDS))
    result = f"{usual:.0f} ms (first {first:.0f}), {count} queries"
    report.check(address, result, target=f"{TARGET_MS} ms", met=usual < TARGET_MS)


def main() -> None:
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    try:
        with Bench() as bench:
            add_history(bench)
            add_current_work(bench)
            market = add_census(bench)
            add_copies_of_markets()
            report = Report(
                f"Pages, with {Trade.objects.count():,} trades and {AgentEvent.objects.count():,} events"
            )
            client = Client(SERVER_NAME="localhost")
            client.force_login(bench.admin)
            for address in (*every_page(bench, Trade.objects.earliest("pk"), market), *SEARCHES):
                measure(report, client, address)
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)
    report.finish()


if __name__ == "__main__":
    main()
