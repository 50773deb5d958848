"""A real `up --feed polymarket` on the local exchange, which lists the census with deep books.

The times are by the wall clock and include the exchange's own work, so run it on an idle machine.
"""

import gzip
import json
import random
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agents.markets.book import Level
from agents.markets.recording import read_recording
from benchmarks.measuring import Report, recording_path
from tests.exchange.markets import ListedMarket
from tests.exchange.server import Exchange
from tests.running_desk import Desk, wait_for

LEVELS = 25
TRIALS = 20
WORDING = ("description", "outcomes", "groupItemTitle", "resolutionSource", "createdAt", "endDate")
GAMES = ("gameStartTime", "sportsMarketType", "line", "feesEnabled", "volumeNum")


def deepened(best: tuple[Level, ...], step: Decimal, chance: random.Random) -> dict[Decimal, Decimal]:
    """The census has one level a side. Real books have dozens, of all sizes."""
    prices = [best[0].price + step * number for number in range(LEVELS)] if best else []
    return {price: Decimal(chance.randrange(500, 10**6)) / 100 for price in prices if 0 < price < 1}


def list_census(exchange: Exchange) -> None:
    folder, chance = recording_path("census-2026-03-11"), random.Random(1)
    books, step = read_recording(folder).books, Decimal("0.01")
    for raw in json.loads(gzip.decompress((folder / "events.json.gz").read_bytes())):
        volume = 1_000 + sum(float(market.get("volumeNum") or 0) for market in raw["markets"])
        event = exchange.markets.add_event(raw["title"], neg_risk=bool(raw.get("negRisk")), volume=volume)
        for market in raw["markets"]:
            book = books.get(market["id"])
            exchange.markets.add(
                market["question"],
                event=event,
                bids=deepened(book.bids, -step, chance) if book else {},
                asks=deepened(book.asks, step, chance) if book else {},
                extra={name: market.get(name) for name in (*WORDING, *GAMES)},
            )


def busy_race(exchange: Exchange) -> ListedMarket:
    boats = exchange.markets.race(["0.49", "0.49"])
    boats[0].event.volume = 10**10
    return boats[0]


def delays(exchange: Exchange, boat: ListedMarket, ask: Callable[..., Any]) -> tuple[float, float]:
    """Milliseconds from a book's move to its opportunity, and to the proposed trade."""
    moved = datetime.now(UTC).replace(tzinfo=None)
    exchange.markets.reprice(boat, bids={"0.60": 100}, asks={"0.62": 100})
    queries = (
        "SELECT first_seen_at FROM agents_opportunity WHERE market_ids LIKE '%\"' || ? || '\"%'",
        "SELECT t.created_at FROM agents_trade t, agents_trade_markets link, agents_storedmarket m "
        "WHERE link.trade_id = t.id AND link.storedmarket_id = m.id AND m.venue_id = ?",
    )
    seen, proposed = (wait_for(lambda query=query: ask(query, boat.id), "a trade") for query in queries)
    exchange.markets.reprice(boat, bids={"0.49": 100}, asks={"0.51": 100})
    seconds = [(datetime.fromisoformat(at) - moved).total_seconds() for at in (seen, proposed)]
    return 1000 * seconds[0], 1000 * seconds[1]


def gigabytes(pids: list[int]) -> float:
    sizes = subprocess.check_output(["ps", "-o", "rss=", "-p", ",".join(map(str, pids))], text=True)
    return sum(map(int, sizes.split())) * 1024 / 1e9


def measure(exchange: Exchange, boats: list[ListedMarket], desk: Desk, report: Report) -> None:
    def ask(query: str, *values: str) -> Any:
        with closing(sqlite3.connect(desk.home / "dutchbook.sqlite3")) as database:
            return next(iter(database.execute(query, values).fetchone() or ()), None)

    def coverage() -> dict[str, Any]:
        return dict(json.loads(ask("SELECT coverage FROM agents_storedfeed WHERE kind = 'polymarket'")))

    started, quoted = time.monotonic(), sum(bool(m.bids or m.asks) for m in exchange.markets.by_id.values())
    for name, reached in (
        ("first books judged", lambda: coverage().get("books")),
        ("catalogue read and related", lambda: coverage().get("crawl", {}).get("done")),
        ("every book read", lambda: coverage().get("books", 0) >= quoted),
    ):
        wait_for(reached, name, seconds=600)
        report.note(f"Start to {name}", f"{time.monotonic() - started:.0f} s")
    for name in ("markets", "streamed", "relations"):
        report.note(name.title(), f"{coverage()[name]:,}")
    trials = [delays(exchange, boat, ask) for boat in boats]
    for name, times in zip(("opportunity", "proposed trade"), zip(*trials, strict=True), strict=True):
        report.note(f"Book to {name}: median, worst", f"{statistics.median(times):.0f}, {max(times):.0f} ms")
    children = desk.children()
    report.note("Watcher's memory", f"{gigabytes([p for p in children if ' watch' in children[p]]):.2f} GB")
    total = gigabytes([desk.process.pid, *children])
    report.check("Whole desk's memory", f"{total:.2f} GB", target="under 2 GB", met=total < 2)


def main() -> None:
    report = Report("The live feed, on the local exchange")
    with Exchange() as exchange, TemporaryDirectory() as folder:
        list_census(exchange)
        boats = [busy_race(exchange) for _ in range(TRIALS)]
        with Desk(Path(folder), **exchange.environment) as desk:
            measure(exchange, boats, desk.start("--feed", "polymarket"), report)
    report.finish()


if __name__ == "__main__":
    main()
