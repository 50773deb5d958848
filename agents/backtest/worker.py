"""Runs a trial in a process and a home of its own, where the desk's data and settings are out of reach."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec

from agents.backtest.results import Result, Trial
from agents.errors import DutchbookError

# Of the environment, the trial sees only what Python itself needs.
_PASSED_ON = ("PATH", "PYTHON", "LANG", "LC_", "TMP", "TEMP", "SYSTEMROOT", "LD_", "DYLD_", "OPENBLAS_")
_REFUSED = 3


def run(trial: Trial) -> Result:
    with tempfile.TemporaryDirectory(prefix="dutchbook-backtest-") as home:
        variables = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
        variables |= {
            "DUTCHBOOK_HOME": home,
            "DJANGO_SETTINGS_MODULE": "project.settings",
            "PYTHONHASHSEED": "0",
        }
        done = subprocess.run(
            [sys.executable, "-m", __name__],
            input=msgspec.json.encode(trial),
            capture_output=True,
            cwd=Path(__file__).parents[2],
            env=variables,
        )
    log = done.stderr.decode(errors="replace").strip()
    if done.returncode == _REFUSED:
        raise DutchbookError(done.stdout.decode())
    # A graph logs an unexpected error and carries on, which would leave the figures quietly wrong.
    if done.returncode or "Traceback" in log:
        raise DutchbookError(f"The backtest failed: {log.splitlines()[-1] if log else done.returncode}")
    return msgspec.json.decode(done.stdout, type=Result)


def _main() -> None:
    import django
    from django.apps import apps
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection

    django.setup()
    from agents.backtest.simulation import simulate

    connection.cursor().execute("PRAGMA synchronous=OFF")
    # A scratch database needs no history, and making its tables straight from the models is much quicker.
    settings.MIGRATION_MODULES = dict.fromkeys(apps.app_configs)
    call_command("migrate", run_syncdb=True, verbosity=0)
    try:
        result = simulate(msgspec.json.decode(sys.stdin.buffer.read(), type=Trial))
    except DutchbookError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(_REFUSED)
    sys.stdout.buffer.write(msgspec.json.encode(result))


if __name__ == "__main__":
    _main()
