"""Telling that the database cannot be used, and why, without waiting long for it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.db import DatabaseError, Error, InterfaceError, InternalError, OperationalError, connection

from agents.messages.health import Database

PATIENCE_MS = 1_000
# With less space than this, writes are about to fail if they do not already.
LEAST_FREE_BYTES = 8 << 20

# By SQLite's result code, or PostgreSQL's SQLSTATE.
_CAUSES: dict[int | str | None, Database] = {
    **dict.fromkeys([sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, "55P03"], Database.LOCKED),
    **dict.fromkeys([sqlite3.SQLITE_FULL, "53100"], Database.FULL),
    **dict.fromkeys([sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, "XX001", "XX002"], Database.DAMAGED),
    **dict.fromkeys([sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, "25006", "58030"], Database.UNWRITABLE),
}


def is_outage(error: BaseException) -> bool:
    """Whether the database is at fault, and not the query or its data."""
    return type(error) is DatabaseError or isinstance(
        error, OperationalError | InterfaceError | InternalError
    )


def cause(error: BaseException) -> str:
    """Why the database failed, in a sentence that holds nothing private."""
    if is_disk_full():
        return Database.FULL()
    driver = error.__cause__
    code = getattr(driver, "sqlstate", None) or getattr(driver, "sqlite_errorcode", 0) & 0xFF
    return _CAUSES.get(code, Database.ABSENT)()


def is_disk_full() -> bool:
    """Whether SQLite's disk is full. A PostgreSQL server says so itself."""
    if connection.vendor != "sqlite":
        return False
    return shutil.disk_usage(Path(connection.settings_dict["NAME"]).parent).free < LEAST_FREE_BYTES


@contextmanager
def impatient() -> Iterator[None]:
    """Make a query fail once it has waited a second for a lock."""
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
