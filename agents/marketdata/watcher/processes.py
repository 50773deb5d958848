"""The watcher's two processes. Under one interpreter lock, relating a catalogue would stall the books."""

import gc
import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import time
from threading import Event, Thread

import django
from django.db import connections

from agents.errors import DutchbookError

# In seconds: the longest that another thread keeps the interpreter from the books, and that a collection may.
SWITCH = 0.0002
LONGEST_COLLECTION = 0.001
GRACE = 5
NICENESS = 5


def run() -> None:
    """Watch books here and catalogues in a child, until a signal comes. Neither outlives the other."""
    connections.close_all()
    gc.freeze()
    child = multiprocessing.Process(target=_read_catalogues, name="catalogue", daemon=True)
    child.start()

    from agents.marketdata.watcher.watch import watch_books

    tune_interpreter()
    signalled, stop = Event(), Event()
    _stop_on(child.sentinel, stop, signalled)
    watch_books(stop)
    child.terminate()
    child.join(GRACE)
    child.kill()
    if not signalled.is_set():
        raise DutchbookError(f"The process that reads the catalogue stopped with status {child.exitcode}.")


def _read_catalogues() -> None:
    stop, parent = Event(), multiprocessing.parent_process()
    assert parent is not None
    _stop_on(parent.sentinel, stop)
    django.setup()  # Where processes are not forked, this one starts from nothing.

    from agents.marketdata.watcher.crawl import watch_catalogues

    os.nice(NICENESS)
    # A full collection walks every market and relation. Make those rare.
    gc.set_threshold(50_000, 10, 100)
    watch_catalogues(stop)


def _stop_on(sentinel: int, stop: Event, *on_signal: Event) -> None:
    """Set `stop` when a signal comes, or the process that has this `sentinel` ends."""

    def wait() -> None:
        multiprocessing.connection.wait([sentinel])
        stop.set()

    def handle(*_: object) -> None:
        for event in (*on_signal, stop):
            event.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    Thread(target=wait, name="lifeline", daemon=True).start()


def tune_interpreter() -> None:
    """Keep other threads and the garbage collector from holding up the books.

    It collects often, and exempts the survivors of any slow collection from all later ones. They are markets,
    groups and books, which hold no cycles and are freed as soon as they are dropped.
    """
    sys.setswitchinterval(SWITCH)
    began = 0.0

    def time_collection(phase: str, details: dict[str, int]) -> None:
        nonlocal began
        if phase == "start":
            began = time.thread_time()
        elif details["generation"] == 2 and time.thread_time() - began > LONGEST_COLLECTION:
            gc.freeze()

    gc.freeze()
    gc.collect()
    gc.set_threshold(2_000, 1, 1)
    gc.callbacks.append(time_collection)
