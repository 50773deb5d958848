"""Brings the database up to date, with a way back."""

import shlex
import subprocess
from collections.abc import Callable
from pathlib import Path

from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from agents.errors import DutchbookError
from agents.management.database import has_pending_migrations
from agents.ops.backups import files
from agents.ops.backups.restoring import from_a_later_version
from project import __version__
from project.home import Home, read_if_present, write_private

CHECKOUT = Path(__file__).resolve().parents[2]


def upgrade(home: Home, say: Callable[[str], None]) -> None:
    applied = MigrationRecorder(connection).applied_migrations()
    if from_a_later_version(applied):
        raise DutchbookError(
            "The database was last used by a later version of Dutchbook. Return to that version, "
            "or `dutchbook restore` the backup that was taken before the upgrade."
        )
    if has_pending_migrations():
        if applied:
            _migrate_with_a_way_back(home, say)
        else:
            say("Preparing the database.")
            call_command("migrate", interactive=False, verbosity=0)
    write_private(home.way_back_file, _way_to_this_code())


def _migrate_with_a_way_back(home: Home, say: Callable[[str], None]) -> None:
    try:
        backup = files.take("before-upgrade")
    except DutchbookError as error:
        raise DutchbookError(
            f"The database needs an upgrade, but the backup failed, so nothing was changed. {error}\n"
            "`dutchbook migrate` upgrades without one."
        ) from error
    code = read_if_present(home.way_back_file) or "install the version that ran before"
    way_back = f"To go back:\n  {code}\n  dutchbook restore {shlex.quote(str(backup))}"
    say(f"Backed up to {backup}. Upgrading the database.")
    try:
        call_command("migrate", interactive=False, verbosity=0)
    except Exception as error:
        raise DutchbookError(
            f"The upgrade failed with {type(error).__name__}: {error}\n{way_back}"
        ) from error
    say(f"Upgraded. {way_back}")


def _way_to_this_code() -> str:
    installed = f"install Dutchbook {__version__} again"
    if not (CHECKOUT / ".git").exists():
        return installed
    try:
        asked = subprocess.run(["git", "rev-parse", "HEAD"], cwd=CHECKOUT, capture_output=True, text=True)
    except OSError:
        return installed
    return installed if asked.returncode else f"git checkout {asked.stdout[:12]} && make install"
