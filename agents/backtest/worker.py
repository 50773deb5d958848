"""Runs a trial in a process and a home of its own, where the desk's data and settings are out of reach.

The trial goes in as JSON. Out come lines of progress, and then the result or the refusal.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from agents import messages
from agents.backtest.results import Result, Trial, decode_results, decode_trials, encode
from agents.errors import DutchbookError
from agents.messages.backtests import Backtesting

# Of the environment, the trial sees only what Python itself needs.
_PASSED_ON = ("PATH", "PYTHON", "LANG", "LC_", "TMP", "TEMP", "SYSTEMROOT", "LD_", "DYLD_", "OPENBLAS_")
_REFUSED = 3
_PROGRESS = b"progress "
# In seconds.
REPORT_EVERY = 0.2


class Progress(NamedTuple):
    share: float
    has_traded: bool


def run(trial: Trial, report: Callable[[Progress], None] = lambda progress: None) -> Result:
    """Replay a trial. An error that `report` raises ends it."""
    with tempfile.TemporaryDirectory(prefix="dutchbook-backtest-") as home:
        asked, logged = Path(home, "trial.json"), Path(home, "log")
        asked.write_bytes(encode([trial]))
        with logged.open("wb") as errors, _start(home, asked, errors.fileno()) as process:
            try:
                answer = _follow(process, report)
            except BaseException:
                process.kill()
                raise
        log = logged.read_text(errors="replace").strip()
    if process.returncode == _REFUSED:
        raise DutchbookError(messages.load(answer.decode()) or answer.decode())
    # A graph logs an unexpected error and carries on, which would leave the figures quietly wrong.
    if process.returncode or "Traceback" in log:
        raise DutchbookError(Backtesting.FAILED(cause=log.splitlines()[-1] if log else process.returncode))
    return decode_results(answer)[0]


def _start(home: str, asked: Path, errors: int) -> "subprocess.Popen[bytes]":
    variables = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
    variables |= {"DUTCHBOOK_HOME": home, "DJANGO_SETTINGS_MODULE": "project.settings", "PYTHONHASHSEED": "0"}
    return subprocess.Popen(
        [sys.executable, "-m", __name__, asked],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=errors,
        cwd=Path(__file__).parents[2],
        env=variables,
    )


def _follow(process: "subprocess.Popen[bytes]", report: Callable[[Progress], None]) -> bytes:
    answer = b""
    for line in process.stdout or ():
        if line.startswith(_PROGRESS) and not answer:
            report(msgspec.json.decode(line.removeprefix(_PROGRESS), type=Progress))
        else:
            answer += line
    return answer


def _main() -> None:
    import django
    from django.apps import apps
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection

    django.setup()
    from agents.backtest.simulation import simulate

    out, report_at = sys.stdout.buffer, 0.0

    def report(share: float, has_traded: bool) -> None:
        # If whoever asked has gone, this write fails and ends the replay.
        nonlocal report_at
        if time.monotonic() >= report_at:
            report_at = time.monotonic() + REPORT_EVERY
            out.write(_PROGRESS + encode(Progress(share, has_traded)) + b"\n")
            out.flush()

    connection.cursor().execute("PRAGMA synchronous=OFF")
    # A scratch database needs no history, and making its tables straight from the models is much quicker.
    settings.MIGRATION_MODULES = dict.fromkeys(apps.app_configs)
    call_command("migrate", run_syncdb=True, verbosity=0)
    try:
        result = simulate(decode_trials(Path(sys.argv[1]).read_bytes())[0], report)
    except DutchbookError as error:
        out.write(messages.store(str(error)).encode())
        sys.exit(_REFUSED)
    out.write(encode([result]))


if __name__ == "__main__":
    _main()
