"""PostgreSQL's own programs: pg_dump reads one snapshot, and psql loads it in one transaction."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from django.db import connection

from agents.errors import DutchbookError

SUFFIX = ".dump"
SIGNATURE = b"PGDMP"
# Replacing every table under running workers can deadlock with one of them.
ATTEMPTS = 5
# Every table, as one that a later version added would be in the way of its migration.
DROP_TABLES = """
DO $$ DECLARE names text; BEGIN
    SELECT string_agg(quote_ident(tablename), ', ') INTO names FROM pg_tables
    WHERE schemaname = current_schema() AND tablename NOT LIKE 'checkpoint%';
    IF names IS NOT NULL THEN EXECUTE 'DROP TABLE ' || names || ' CASCADE'; END IF;
END $$
"""
VARIABLES = {
    "dbname": "PGDATABASE",
    "connect_timeout": "PGCONNECT_TIMEOUT",
    **{name: f"PG{name.upper()}" for name in ("user", "password", "host", "port", "service", "passfile")},
    **{name: f"PG{name.upper()}" for name in ("options", "sslmode", "sslrootcert", "sslcert", "sslkey")},
}


def dump(target: Path) -> None:
    # A session's key is a login that has passed the second factor.
    left_out = ("--exclude-table=checkpoint*", "--exclude-table-data=django_session")
    _run("pg_dump", "--no-password", "--format=custom", *left_out, f"--file={target}")


def set_aside(target: Path) -> None:
    dump(target)


def migrations_in(backup: Path) -> set[tuple[str, str]]:
    """List a backup's migrations, after unpacking all of it to check its data."""
    _run("pg_restore", f"--file={os.devnull}", str(backup.resolve()), failure=f"{backup} is damaged")
    script = _run("pg_restore", "--data-only", "--table=django_migrations", "--file=-", str(backup.resolve()))
    rows = (line.split("\t") for line in script.splitlines())
    return {(row[1], row[2]) for row in rows if len(row) == 4}


def load(backup: Path, statements: Sequence[str]) -> None:
    """Replace the database with the backup as the statements leave it. Others see before or after."""
    with tempfile.NamedTemporaryFile(suffix=".sql") as script:
        _run("pg_restore", "--no-owner", "--no-privileges", f"--file={script.name}", str(backup.resolve()))
        steps = [
            f"--command={DROP_TABLES}",
            f"--file={script.name}",
            *(f"--command={statement}" for statement in ("RESET search_path", *statements)),
        ]
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                _run("psql", "-X", "--no-password", "--single-transaction", "--set=ON_ERROR_STOP=1", *steps)
            except DutchbookError as error:
                if not attempts_left or "deadlock" not in str(error):
                    raise
            else:
                return


def _run(program: str, *arguments: str, failure: str = "") -> str:
    """Run a client program. The password goes by the environment, as anyone can read a command line."""
    address = connection.get_connection_params()
    variables = {VARIABLES[name]: str(value) for name, value in address.items() if name in VARIABLES}
    try:
        result = subprocess.run(
            [program, *arguments], env={**os.environ, **variables}, capture_output=True, text=True
        )
    except FileNotFoundError:
        raise DutchbookError(
            f"{program} is not on PATH. Install PostgreSQL's client programs, as new as the server."
        ) from None
    if result.returncode:
        raise DutchbookError(f"{failure or f'{program} failed'}: {result.stderr.strip()[-500:]}")
    return result.stdout
