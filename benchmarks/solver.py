"""A new process's first scan against a loop over oracle3's checker: profit found, and time taken."""

import gc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from typing import NamedTuple

from agents.arbitrage.scan import baskets_in
from agents.markets.recording import read_recording
from agents.relations.files import read_relations
from agents.relations.groups import groups_of
from benchmarks.measuring import Report, cpu_seconds, recording_path, sizes

# Worked out by an integer program over every allowed outcome, with fees and minimum orders.
OPTIMUM = 2767.28
TARGET = 6


class Lap(NamedTuple):
    share: float
    first: float
    again: float


def laps() -> dict[str, Lap]:
    """Each rival's share of the optimum, and its CPU time on its first and second turn in this process."""
    from benchmarks.peer_loop import PeerLoop, with_consequences

    path = recording_path("synthetic-1000")
    recording = read_recording(path)
    markets, books = recording.markets, recording.books
    stated = read_relations(path / "relations.json", markets)
    # Neither side's preparation of the relations is timed.
    groups, implied = groups_of(stated), with_consequences(stated)
    # Neither side should be charged for the collector's walks over the loaded recording.
    gc.freeze()
    rivals: dict[str, Callable[[], float]] = {
        "ours": lambda: float(sum(each.worst_case_profit for _, each in baskets_in(groups, markets, books))),
        "implied": lambda: PeerLoop(markets, books).profit(implied),
        "stated": lambda: PeerLoop(markets, books).profit(stated),
    }
    first = {name: cpu_seconds(work) for name, work in rivals.items()}
    return {name: Lap(work() / OPTIMUM, first[name], cpu_seconds(work)) for name, work in rivals.items()}


def main() -> None:
    if not find_spec("oracle3"):
        print("Skipped: this benchmark needs its peer. Run: pip install --no-deps oracle3==1.2.2")
        return
    recording_path("synthetic-1000")
    rounds = sizes(__doc__, rounds=7).rounds
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        runs = [pool.submit(laps).result() for _ in range(rounds)]
    ours, implied, stated = (
        Lap(*map(min, zip(*(run[name] for run in runs), strict=True)))
        for name in ("ours", "implied", "stated")
    )

    report = Report(f"synthetic-1000: CPU time, best of {rounds} new processes")
    report.check(
        "Dutchbook: share of the optimum", f"{ours.share:.2%}", target="99.9%", met=ours.share >= 0.999
    )
    report.note("Dutchbook: first scan; again", f"{ours.first * 1000:.0f} ms; {ours.again * 1000:.0f} ms")
    report.note("Peer, stated relations only", f"{stated.share:.0%} in {stated.first * 1000:.0f} ms")
    report.note("Peer, also given what they imply", f"{implied.share:.0%} in {implied.first * 1000:.0f} ms")
    ratio = implied.first / ours.first
    report.check("  The first scan is faster by", f"{ratio:.1f}x", target=f"{TARGET}x", met=ratio >= TARGET)
    report.note("  A later one", f"{implied.again / ours.again:.1f}x")
    report.finish()


if __name__ == "__main__":
    main()
