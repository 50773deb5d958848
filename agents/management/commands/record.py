import signal
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event
from typing import Any

from django.core.management.base import CommandParser

from agents.errors import DutchbookError
from agents.management import base
from agents.management.arguments import duration
from agents.management.output import printable
from agents.markets.tape import TapeWriter
from agents.venues.demo import DemoFeed
from agents.venues.feed import Feed
from agents.venues.recorder import CATALOGUE_EVERY, Recorder, record, record_demo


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
        stop = Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        record(recorder, catalogue_every, length, stop, self._warn)

    def _warn(self, problem: str) -> None:
        self.stderr.write(printable(f"{problem} Trying again."))


def _feed(name: str, seed: int) -> Feed:
    if name == "demo":
        return DemoFeed(seed, datetime.now(UTC), lambda: datetime.now(UTC))
    from agents.venues.polymarket.feed import PolymarketFeed

    return PolymarketFeed.from_settings()
