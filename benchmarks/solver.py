"""Screening and solving against a loop over oracle3's checker: profit found, and time taken."""

import gc
from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec

from agents.arbitrage.screen import Screen
from agents.arbitrage.solver import best_basket
from agents.markets.book import Book
from agents.markets.market import Market
from agents.markets.recording import read_recording
from agents.relations.files import read_relations
from agents.relations.groups import Group, groups_of
from benchmarks.measuring import Report, cpu_seconds, race, recording_path

# Worked out by an integer program over every allowed outcome, with fees and minimum orders.
OPTIMUM = 2767.28
ROUNDS = 9


def screen_and_solve(
    groups: Iterable[Group], markets: Mapping[str, Market], books: Mapping[str, Book]
) -> float:
    passed = (group for group in groups if Screen(group, markets).passes(books))
    baskets = (best_basket(group, markets, books) for group in passed)
    return float(sum(basket.worst_case_profit for basket in baskets if basket))


def main() -> None:
    if not find_spec("oracle3"):
        print("Skipped: this benchmark needs its peer. Run: pip install --no-deps oracle3==1.2.2")
        return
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
        "ours": lambda: screen_and_solve(groups, markets, books),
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
    report.note("Dutchbook: screen, solve and verify", f"{seconds['ours'] * 1000:.0f} ms")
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
