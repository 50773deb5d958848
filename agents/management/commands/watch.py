import gc
import signal
import sys
from threading import Event
from typing import Any

from agents.management import base


class Command(base.Command):
    help = "Follow the catalogue and books of every feed that has an agent. `up` runs this for you."

    def handle(self, *args: Any, **options: Any) -> None:
        from agents.marketdata.watcher.watch import watch_feeds

        # The fast pass waits this long for the interpreter after each query while a crawl is computing.
        sys.setswitchinterval(0.001)
        # A full collection walks every market and book, which stalls it for longer still. Make those rare.
        gc.set_threshold(5_000, 10, 200)
        stop = Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        watch_feeds(stop)
