"""SQLite's own online backup, which copies one consistent moment while others read and write."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from django.db import connection

from agents.errors import DutchbookError

SUFFIX = ".sqlite3"
SIGNATURE = b"SQLite format 3\0"


def dump(target: Path) -> None:
    with _open(_live()) as live, _open(target) as copy:
        live.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")  # So that the copy is one file.
        _require_sound(copy, _live())


def set_aside(target: Path) -> None:
    """Keep the database as it is, even if it is too damaged to be read."""
    try:
        dump(target)
    except Damaged:
        connection.close()
        parts = {end: part for end in ("", "-wal", "-shm") if (part := Path(f"{_live()}{end}")).exists()}
        for end, part in parts.items():
            shutil.copy(part, f"{target}{end}")
        os.sync()
        # A file that still opens is overwritten in place, as running processes would keep a deleted one.
        if not _opens(_live()):
            for part in parts.values():
                part.unlink()


def migrations_in(backup: Path) -> set[tuple[str, str]]:
    with _open(backup, read_only=True) as copy:
        _require_sound(copy, backup)
        return set(copy.execute("SELECT app, name FROM django_migrations"))


def load(backup: Path, statements: Sequence[str]) -> None:
    """Replace the database with the backup as the statements leave it. Others see before or after."""
    with (
        tempfile.TemporaryDirectory(dir=_live().parent) as folder,
        _open(backup, read_only=True) as source,
        _open(Path(folder, "staged")) as staged,
    ):
        source.backup(staged)
        staged.executescript(";".join(statements))
        with _open(_live()) as live:
            staged.backup(live)


class Damaged(DutchbookError):
    def __init__(self, path: Path, detail: object) -> None:
        super().__init__(f"{path} is damaged: {detail}")


def _require_sound(link: sqlite3.Connection, path: Path) -> None:
    [verdict] = link.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise Damaged(path, verdict)


def _opens(path: Path) -> bool:
    try:
        with _open(path) as link:
            link.execute("SELECT count(*) FROM sqlite_master")
    except Damaged:
        return False
    return True


def _live() -> Path:
    return Path(connection.settings_dict["NAME"]).resolve()


@contextmanager
def _open(path: Path, *, read_only: bool = False) -> Iterator[sqlite3.Connection]:
    address = f"{path.resolve().as_uri()}?mode={'ro' if read_only else 'rwc'}"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=30)) as link:
            yield link
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise Damaged(path, error) from error
        raise DutchbookError(f"SQLite could not use {path}: {error}") from error
