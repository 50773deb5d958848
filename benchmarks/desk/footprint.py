"""The whole venue on the default install: its memory, and the time until every book is watched."""

import time
from contextlib import suppress
from threading import Event, Thread

from benchmarks.desk.default_install import DefaultInstall, default_install
from benchmarks.desk.whole_venue.process import whole_venue
from benchmarks.measuring import Report, sizes
from tests.running_desk import wait_for

TARGET_GIGABYTES, TARGET_SECONDS = 4, 120


def await_all_streamed(desk: DefaultInstall) -> None:
    def is_done() -> bool:
        [(is_reported,)] = desk.rows("SELECT books_read_at IS NOT NULL FROM agents_storedfeed")
        coverage = desk.coverage()
        is_whole = is_reported and coverage.get("watched", 0) > coverage.get("markets", 0) / 2
        return bool(is_whole and coverage["streamed"] == coverage["watched"])

    wait_for(is_done, "every book", 1800, pause=0.5)


def await_crawl(desk: DefaultInstall) -> None:
    read = "SELECT id FROM agents_storedfeed WHERE catalogue_read_at IS NOT NULL"
    wait_for(lambda: desk.rows(read), "the catalogue", 3600, pause=1)


def main() -> None:
    size = sizes(__doc__, markets=290_000, changes=1_000)
    report, samples, over = Report(f"The desk with {size.markets:,} markets"), [0.0], Event()
    with whole_venue(size.markets) as venue:
        venue.set_load(changes_a_second=size.changes, round_trip=0.03)
        started = time.monotonic()
        with default_install(venue) as desk:

            def sample() -> None:
                while not over.wait(3):
                    with suppress(OSError, IndexError):  # A process has just ended.
                        samples.append(desk.megabytes() / 1000)

            Thread(target=sample, daemon=True).start()
            desk.go_live()
            desk.await_books()
            report.note("First start to all books watched", f"{time.monotonic() - started:.0f} s")
            coverage = desk.coverage()
            for name in ("relations", "groups", "watched", "streamed"):
                report.note(name.capitalize(), f"{coverage[name]:,}")

            desk.stop()
            desk.rows("UPDATE agents_storedfeed SET books_read_at = NULL, catalogue_read_at = NULL")
            started = time.monotonic()
            desk.start(*desk.arguments)
            await_all_streamed(desk)
            seconds = time.monotonic() - started
            await_crawl(desk)
            over.set()
            settled = desk.megabytes() / 1000
    target = f"{TARGET_SECONDS} s"
    report.check(
        "Restart to all books watched", f"{seconds:.0f} s", target=target, met=seconds <= TARGET_SECONDS
    )
    memory, target = f"{settled:.2f} GB, at most {max(samples):.2f} GB", f"{TARGET_GIGABYTES} GB"
    report.check("Memory of the whole desk", memory, target=target, met=max(samples) <= TARGET_GIGABYTES)
    report.finish()


if __name__ == "__main__":
    main()
