"""Telling that the database cannot be used, and why, without waiting long for it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.db import DatabaseError, Error, InterfaceError, InternalError, OperationalError, connection

PATIENCE_MS = 1_000
# With less room than this, writes are about to fail if they do not already.
LEAST_FREE_BYTES = 8 << 20

LOCKED = "The database is locked: another program has kept a write open."
FULL = "The database's disk is full."
DAMAGED = "The database is damaged."
UNWRITABLE = "The database cannot be written to."
ABSENT = "The database does not answer."
# By SQLite's result code, or PostgreSQL's SQLSTATE.
_CAUSES: dict[int | str | None, str] = {
    **dict.fromkeys([sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, "55P03"], LOCKED),
    **dict.fromkeys([sqlite3.SQLITE_FULL, "53100"], FULL),
    **dict.fromkeys([sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, "XX001", "XX002"], DAMAGED),
    **dict.fromkeys([sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, "25006", "58030"], UNWRITABLE),
}


def is_outage(error: BaseException) -> bool:
    """Whether the database is at fault, and not the query or its data."""
    return type(error) is DatabaseError or isinstance(
        error, OperationalError | InterfaceError | InternalError
    )


def cause(error: BaseException) -> str:
    """Why the database failed, in a sentence that holds nothing private."""
    if is_disk_full():
        return FULL
    driver = error.__cause__
    code = getattr(driver, "sqlstate", None) or getattr(driver, "sqlite_errorcode", 0) & 0xFF
    return _CAUSES.get(code, ABSENT)


def is_disk_full() -> bool:
    """Known only for SQLite. A PostgreSQL server says so itself."""
    if connection.vendor != "sqlite":
        return False
    return shutil.disk_usage(Path(connection.settings_dict["NAME"]).parent).free < LEAST_FREE_BYTES


@contextmanager
def impatient() -> Iterator[None]:
    """Within it, a query that has waited a second for a lock fails."""
    on_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA busy_timeout" if on_sqlite else "SHOW lock_timeout")
        [usual] = cursor.fetchone()
    _set_lock_timeout(PATIENCE_MS)
    try:
        yield
    finally:
        with suppress(Error):  # The connection has died, and the setting with it.
            _set_lock_timeout(usual)


def _set_lock_timeout(value: int | str) -> None:
    setting = "PRAGMA busy_timeout" if connection.vendor == "sqlite" else "SET lock_timeout"
    with connection.cursor() as cursor:
        cursor.execute(f"{setting} = '{value}'")
