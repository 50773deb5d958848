"""Whether a cycle's time follows the size of the catalogue. Two databases take turns, in one process."""

import time
from statistics import median

from django.core.management import call_command
from django.db import connection
from django.db.models import Model
from django.test.utils import CaptureQueriesContext

from agents.marketdata import catalogue, relations
from agents.markets.recording import read_recording
from agents.models import StoredMarket, StoredRelation
from agents.platform import checkpoints, commands
from agents.relations.discovery import Discovery
from benchmarks.desk.stage import database
from benchmarks.desk.venue import CENSUS
from benchmarks.measuring import Report, recording_path, sizes
from tests.bench import Bench

HELD = REFUSED = 5
# Ten cycles in a row include each kind of upkeep.
CYCLES = 10
Member = StoredRelation.markets.through


def furnish(bench: Bench) -> None:
    """Some positions to look after, some opportunities that are too small, and the census."""
    bench.hire()
    for number in range(HELD):
        bench.hold(f"held-{number}")
    bench.rule(min_profit=1000)
    for number in range(REFUSED):
        bench.race(f"refused-{number}")
    bench.cycle()
    markets = list(read_recording(recording_path(CENSUS)).markets.values())
    catalogue.store(bench.stored, markets)
    relations.store_discovered(bench.stored, Discovery().relations(markets))


def copy_rows(model: type[Model], copies: int, **changed: str) -> None:
    """Add copies of every row. `changed` holds the SQL for a column in copy number n."""
    columns = [field.column for field in model._meta.concrete_fields]
    values = ({"id": "id + n * 1000000"} | changed).get
    connection.cursor().execute(
        f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) "
        f"SELECT {', '.join(values(column, column) for column in columns)} "
        f"FROM {model._meta.db_table}, generate_series(1, {copies}) n"
    )


def multiply_catalogue(times: int) -> None:
    copy_rows(StoredMarket, times - 1, venue_id="venue_id || '-' || n", event_id="event_id || '-' || n")
    copy_rows(StoredRelation, times - 1, key="left(md5(key || n), 24)")
    links = {name: f"{name} + n * 1000000" for name in ("storedmarket_id", "storedrelation_id")}
    copy_rows(Member, times - 1, **links)


def use(name: str) -> None:
    connection.close()
    connection.settings_dict["NAME"] = name


def milliseconds_a_cycle(bench: Bench) -> float:
    started = time.perf_counter()
    for _ in range(CYCLES):
        commands.request(bench.agent, "cycle")
        bench.work()
        assert (bench.agent.last_run["errors"], bench.agent.last_run["opportunities"]) == ([], REFUSED)
    return 1000 * (time.perf_counter() - started) / CYCLES


def main() -> None:
    size, report = sizes(__doc__, times=10, rounds=15), Report("A quiet cycle")
    with database():
        # Opened now, the checkpointer stays on this database. One that is copied must have no other user.
        checkpoints.saver()
        connection.cursor().execute("CREATE DATABASE small")
        use("small")
        call_command("migrate", verbosity=0)
        with Bench() as bench:
            furnish(bench)
            use("postgres")
            connection.cursor().execute("CREATE DATABASE large TEMPLATE small")
            use("large")
            multiply_catalogue(size.times)
            laps: dict[str, list[float]] = {"small": [], "large": []}
            for name in laps:
                use(name)
                connection.cursor().execute("VACUUM ANALYZE")
            for name in [*laps] * size.rounds:
                use(name)
                milliseconds_a_cycle(bench)  # A new connection's first queries are slow.
                laps[name].append(milliseconds_a_cycle(bench))
            for name, times in laps.items():
                use(name)
                with CaptureQueriesContext(connection) as queries:
                    milliseconds_a_cycle(bench)
                stored = (
                    f"{StoredMarket.objects.count():,} markets, {StoredRelation.objects.count():,} relations"
                )
                report.note(stored, f"{median(times):.1f} ms, {len(queries) / CYCLES:.0f} queries")
    ratio = median(laps["large"]) / median(laps["small"])
    report.check("Large against small", f"{ratio:.2f}", target="at most 2", met=ratio <= 2)
    report.finish()


if __name__ == "__main__":
    main()
