"""Screening and solving against a loop over oracle3's checker: profit found, and time taken."""

import gc
from collections.abc import Callable
from importlib.util import find_spec

from agents.arbitrage.scan import scan
from agents.markets.recording import read_recording
from agents.relations.files import read_relations
from benchmarks.measuring import Report, cpu_seconds, race, recording_path

# Worked out by an integer program over every allowed outcome, with fees and minimum orders.
OPTIMUM = 2767.28
ROUNDS = 9


def main() -> None:
    if not find_spec("oracle3"):
        print("Skipped: this benchmark needs its peer. Run: pip install --no-deps oracle3==1.2.2")
        return
    from benchmarks.peer_loop import PeerLoop, with_consequences

    path = recording_path("synthetic-1000")
    recording = read_recording(path)
    markets, books = recording.markets, recording.books
    stated = read_relations(path / "relations.json", markets)
    implied = with_consequences(stated)
    # Neither side should be charged for the collector's walks over the loaded recording.
    gc.freeze()

    rivals: dict[str, Callable[[], float]] = {
        "ours": lambda: float(
            sum(b.worst_case_profit for b in scan(markets, books, stated, now=recording.at))
        ),
        "stated": lambda: PeerLoop(markets, books).profit(stated),
        "implied": lambda: PeerLoop(markets, books).profit(implied),
    }
    first = cpu_seconds(rivals["ours"])
    seconds = race(rivals, ROUNDS)
    share = {name: work() / OPTIMUM for name, work in rivals.items()}
    ratio = {name: taken / seconds["ours"] for name, taken in seconds.items()}

    report = Report(f"synthetic-1000: CPU time, best of {ROUNDS}")
    report.check(
        "Dutchbook: share of the optimum", f"{share['ours']:.2%}", target="99.5%", met=share["ours"] >= 0.995
    )
    report.note("Dutchbook: group, screen, solve and verify", f"{seconds['ours'] * 1000:.0f} ms")
    report.note("  the first time, with no shape known", f"{first * 1000:.0f} ms")
    report.note("Peer, stated relations only", f"{share['stated']:.0%} in {seconds['stated'] * 1000:.0f} ms")
    report.note("  Dutchbook is faster by", f"{ratio['stated']:.1f}x")
    report.note(
        "Peer, also given what they imply", f"{share['implied']:.0%} in {seconds['implied'] * 1000:.0f} ms"
    )
    report.check(
        "  Dutchbook is faster by", f"{ratio['implied']:.1f}x", target="3x", met=ratio["implied"] >= 3
    )
    report.finish()


if __name__ == "__main__":
    main()
