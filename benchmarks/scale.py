"""Reading, relating and scanning the census, and then ten times the census: about the real venue."""

import gzip
import re
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec

from agents.arbitrage.scan import scan
from agents.markets.recording import read_recording
from agents.relations.discovery import discover
from benchmarks.measuring import Report, peak_gigabytes, recording_path

COPIES = 10
ID_FIELDS = ("id", "gameId", "asset_id", "conditionId", "questionID", "negRiskMarketID", "market")
YEAR = re.compile(rb"(20[23]\d)(?<![\w.$]....)(?!\w)")


class Run(NamedTuple):
    markets: int
    relations: int
    baskets: int
    seconds: dict[str, float]
    gigabytes: float


def renamed(entry: dict[str, Any], copy: int) -> None:
    for field in entry.keys() & ID_FIELDS:
        if name := str(entry[field] or ""):
            entry[field] = f"0x{copy}{name[3:]}" if name.startswith("0x") else f"1{copy}000{name}"
    if tokens := entry.get("clobTokenIds"):
        entry["clobTokenIds"] = re.sub(r"\d+", rf"1{copy}000\g<0>", tokens)
    for market in entry.get("markets", ()):
        renamed(market, copy)


def write_copy(census: Path, folder: Path, copy: int) -> None:
    """The census with new ids, some years later, so that no copy's markets are related to another's."""
    for kind in ("events", "books"):
        entries = msgspec.json.decode(gzip.decompress((census / f"{kind}.json.gz").read_bytes()))
        for entry in entries:
            renamed(entry, copy)
        text = msgspec.json.encode(entries)
        if kind == "events":
            text = YEAR.sub(lambda year: b"%d" % (int(year[0]) + 4 * copy), text)
        (folder / f"{kind}-{copy}.json.gz").write_bytes(gzip.compress(text, 1))


def run(folder: Path) -> Run:
    started = time.process_time()
    recording = read_recording(folder)
    loaded = time.process_time()
    relations = discover(recording.markets.values())
    related = time.process_time()
    baskets = scan(recording.markets, recording.books, relations, now=recording.at)
    seconds = {"load": loaded - started, "relate": related - loaded, "scan": time.process_time() - related}
    return Run(len(recording.markets), len(relations), len(baskets), seconds, peak_gigabytes())


def main() -> None:
    census = recording_path("census-2026-03-11")
    # Each task gets a new process, so that none inherits another's caches or its peak memory.
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with pool, TemporaryDirectory() as name:
        folder = Path(name)
        pool.submit(write_copy, census, folder, 0).result()
        one = pool.submit(run, folder).result()
        for copy in range(1, COPIES):
            pool.submit(write_copy, census, folder, copy).result()
        ten = pool.submit(run, folder).result()

    report = Report(f"The census, then {COPIES} times the census: CPU time")
    for count in ("markets", "relations", "baskets"):
        report.note(count.capitalize(), f"{getattr(one, count):,}, then {getattr(ten, count):,}")
    for step in one.seconds:
        report.note(step.capitalize(), f"{one.seconds[step]:.1f} s, then {ten.seconds[step]:.1f} s")
    ratio = sum(ten.seconds.values()) / sum(one.seconds.values())
    report.check("Time in all", f"{ratio:.1f}x", target="12x", met=ratio <= 12)
    memory = f"{one.gigabytes:.2f} GB, then {ten.gigabytes:.2f} GB"
    report.check("Peak memory", memory, target="3 GB", met=ten.gigabytes <= 3)
    report.finish()


if __name__ == "__main__":
    main()
