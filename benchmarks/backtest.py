"""`dutchbook backtest` on eleven quiet days, with default options, from start to exit."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import Report, recording_path, sizes

MANAGE = Path(__file__).resolve().parents[1] / "manage.py"
TARGET_SECONDS = 30


def backtest(*arguments: object) -> tuple[float, float, list[dict[str, object]]]:
    """The command's wall time, its CPU time with that of its replays, and its results."""
    with tempfile.TemporaryDirectory() as home:
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        printed = subprocess.check_output(
            [sys.executable, MANAGE, "backtest", "--json", *map(str, arguments)],
            env=os.environ | {"DUTCHBOOK_HOME": home},
        )
        wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return wall, cpu, json.loads(printed)["results"]


def main() -> None:
    rounds, path = sizes(__doc__, rounds=3).rounds, recording_path("weather-tape")
    runs = [backtest(path) for _ in range(rounds)]
    wall, cpu, results = min(runs, key=lambda run: run[0])
    report = Report(f"weather-tape: the whole command, best of {rounds}")
    report.note("Delays compared; opportunities seen", f"{len(results)}; {results[0]['opportunities']}")
    report.check("Time", f"{wall:.1f} s", target=f"{TARGET_SECONDS} s", met=wall <= TARGET_SECONDS)
    report.note("CPU time, of all its processes", f"{cpu:.1f} s")
    report.finish()


if __name__ == "__main__":
    main()
