import signal
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event, Thread
from typing import Any

from django.core.management.base import CommandParser

from agents.errors import DutchbookError
from agents.management import base
from agents.management.arguments import duration
from agents.management.output import printable
from agents.markets.tape import TapeWriter
from agents.venues.demo import DemoFeed
from agents.venues.feed import Feed, FeedError
from agents.venues.recorder import Recorder

# Seconds between readings of the catalogue. The venue caches its listings for five minutes.
CATALOGUE_EVERY = {"demo": 30, "polymarket": 300}
RETRY = 5
FAST_STEP = 5


class Command(base.Command):
    help = "Save a feed's catalogue, book changes and results, for `backtest`. Ctrl-C stops it."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="PATH", type=Path, help="a new folder for the recording")
        parser.add_argument("--feed", choices=list(CATALOGUE_EVERY), default="demo")
        parser.add_argument("--duration", type=duration, help="stop after this long, such as 90, 30m or 12h")
        parser.add_argument("--seed", type=int, default=1, help="of the demo")
        parser.add_argument("--fast", action="store_true", help="run the demo's clock without waiting")

    def handle(self, *args: Any, **options: Any) -> None:
        name, length = options["feed"], options["duration"]
        if options["fast"] and not (name == "demo" and length):
            raise DutchbookError("--fast needs the demo feed and a --duration.")
        tape = TapeWriter(options["path"], name)
        self.stderr.write(f"Recording the {name} feed to {tape.path}.", style_func=str)
        if options["fast"]:
            recorder = record_demo(tape, options["seed"], datetime.now(UTC), length)
        else:
            recorder = Recorder(_feed(name, options["seed"]), tape)
            self._run(recorder, CATALOGUE_EVERY[name], length)
        recorder.close()
        size, markets = tape.path.stat().st_size, len(recorder.listed)
        if options["json"]:
            self.emit_json(
                {"path": options["path"], "frames": recorder.frames, "markets": markets, "bytes": size}
            )
        else:
            self.stdout.write(
                f"Saved {recorder.frames:,} frames of {markets:,} markets in {size / 1e6:.1f} MB."
            )

    def _run(self, recorder: Recorder, catalogue_every: int, length: timedelta | None) -> None:
        stop, failures = Event(), list[Exception]()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())

        def repeat(step: Callable[[], None], every: float) -> None:
            while not stop.is_set():
                try:
                    step()
                    stop.wait(every)
                except FeedError as error:
                    self.stderr.write(printable(f"{error} Trying again."))
                    stop.wait(RETRY)
                except Exception as error:
                    failures.append(error)
                    stop.set()

        # A crawl can take minutes, so it runs beside the books and is not waited for at the end.
        Thread(target=repeat, args=[recorder.read_catalogue, catalogue_every], daemon=True).start()
        books = Thread(target=repeat, args=[lambda: recorder.read_books(0.25), 0.05])
        books.start()
        stop.wait(length.total_seconds() if length else None)
        stop.set()
        books.join()
        if failures:
            raise failures[0]


def record_demo(tape: TapeWriter, seed: int, start: datetime, length: timedelta) -> Recorder:
    """Record the demo feed on a simulated clock, without waiting."""
    now = start
    recorder = Recorder(DemoFeed(seed, start, lambda: now, poll_seconds=0), tape)
    for second in range(0, int(length.total_seconds()) + 1, FAST_STEP):
        now = start + timedelta(seconds=second)
        if second % CATALOGUE_EVERY["demo"] == 0:
            recorder.read_catalogue()
        recorder.read_books(0)
    return recorder


def _feed(name: str, seed: int) -> Feed:
    if name == "demo":
        return DemoFeed(seed, datetime.now(UTC), lambda: datetime.now(UTC))
    from agents.venues.polymarket.feed import PolymarketFeed

    return PolymarketFeed.from_settings()
