"""How long one changed book takes to judge: its group's screen, and the solver if the screen passes."""

import gc
import time
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from random import Random
from statistics import median, quantiles

from agents.arbitrage.screen import Screen
from agents.arbitrage.solver import best_basket
from agents.markets.book import Book, Level
from agents.markets.recording import Recording, read_recording
from agents.relations.discovery import discover
from agents.relations.files import read_relations
from agents.relations.groups import groups_of
from agents.relations.relation import Relation
from benchmarks.measuring import Report, recording_path

CHANGES = 5000
TARGET_MS = 5


def moved(book: Book, cents: int) -> Book:
    def shift(levels: Iterable[Level]) -> tuple[Level, ...]:
        shifted = (Level(price + Decimal(cents) / 100, size) for price, size in levels)
        return tuple(level for level in shifted if 0 < level.price < 1)

    return replace(book, bids=shift(book.bids), asks=shift(book.asks))


def measure(report: Report, name: str, recording: Recording, relations: Iterable[Relation]) -> None:
    markets, books = recording.markets, dict(recording.books)
    screens = [(group, Screen(group, markets)) for group in groups_of(relations)]
    watched = [(market, *pair) for pair in screens for market in pair[0].markets if market in books]
    # The collector's walks over a whole recording would land on whichever change happened to be next.
    gc.freeze()
    rng = Random(0)
    every, solved = [], []
    for market, group, screen in rng.choices(watched, k=CHANGES):
        books[market] = moved(books[market], rng.choice([-3, -2, -1, 1, 2, 3]))
        started = time.process_time()
        if passed := screen.passes(books):
            best_basket(group, markets, books)
        every.append((time.process_time() - started) * 1000)
        if passed:
            solved.append(every[-1])
        books[market] = recording.books[market]
    middle = median(every)
    report.check(f"{name}: median", f"{middle:.3f} ms", target=f"{TARGET_MS} ms", met=middle < TARGET_MS)
    report.note("  99th percentile, and worst", f"{quantiles(every, n=100)[-1]:.1f}, {max(every):.0f} ms")
    report.note(f"  median of the {len(solved)} that were solved", f"{median(solved):.1f} ms")


def main() -> None:
    report = Report(f"One book moves by 1 to 3 cents: CPU time, {CHANGES} times")
    path = recording_path("synthetic-1000")
    synthetic = read_recording(path)
    measure(report, "synthetic-1000", synthetic, read_relations(path / "relations.json", synthetic.markets))
    census = read_recording(recording_path("census-2026-03-11"))
    measure(report, "census", census, discover(census.markets.values()))
    report.finish()


if __name__ == "__main__":
    main()
