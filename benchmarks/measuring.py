"""What every benchmark needs: the recordings, fair timings, and a table that judges its own targets."""

import argparse
import gc
import math
import os
import platform
import resource
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from rich.console import Console
from rich.table import Table

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def recording_path(name: str) -> Path:
    """One of the recordings kept beside the checkout. Without it, the benchmark says so and stops."""
    if not (DATA / name).is_dir():
        print(f"Skipped: this benchmark reads {DATA / name}, which is not there.")
        sys.exit(0)
    return DATA / name


def cpu_seconds(work: Callable[[], object]) -> float:
    """CPU time, which other programs on the machine disturb far less than they do the wall clock."""
    gc.collect()
    started = time.process_time()
    work()
    return time.process_time() - started


def percentile(values: Iterable[float], share: float) -> float:
    """By nearest rank, so always a value that was measured."""
    ordered = sorted(values)
    return ordered[math.ceil(share * len(ordered)) - 1]


def sizes(description: str | None, **defaults: int) -> argparse.Namespace:
    """An option for each size, such as `--trials 5`, so that a quick trial need not take minutes."""
    parser = argparse.ArgumentParser(description=description)
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=int, default=default, help="default: %(default)s")
    return parser.parse_args()


def resident_megabytes(*pids: int) -> float:
    """Linux's proportional set size, which splits a shared page among the processes that share it."""
    accounts = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(int(account.partition("\nPss:")[2].split()[0]) for account in accounts) * 1024 / 1e6


def peak_gigabytes() -> float:
    """The most memory that this process has held so far."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


class Report:
    def __init__(self, title: str) -> None:
        machine = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
        self._table = Table("Measure", "Result", "Target", title=title, caption=machine)
        self._missed = False

    def note(self, measure: str, result: str) -> None:
        self._table.add_row(measure, result, "")

    def check(self, measure: str, result: str, *, target: str, met: bool) -> None:
        self._table.add_row(measure, result, f"{target}: {'met' if met else 'MISSED'}")
        self._missed |= not met

    def finish(self) -> None:
        """Prints the table, and exits non-zero if a target was missed."""
        Console().print(self._table)
        sys.exit(self._missed)
