"""SQLite's own online backup, which copies one consistent moment while others read and write."""

import os
import shutil
import sqlite3
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from django.db import connection

from agents.errors import DutchbookError
from agents.ops.backups import checksum

SUFFIX = ".sqlite3"
SIGNATURE = b"SQLite format 3\0"


def dump(target: Path) -> None:
    with _open(_live()) as live, _open(target) as copy:
        live.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")  # So that the copy is one file.
        _require_sound(copy, _live())
        # A session's key is a login that has passed the second factor. Vacuuming drops all that was deleted.
        if copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'django_session'").fetchall():
            copy.executescript("DELETE FROM django_session; VACUUM")
    checksum.add(target)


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
    """List a backup's migrations, after checking that the whole file is sound."""
    with _open(backup, read_only=True) as copy:
        # SQLite would read the missing end of the last page as zeros.
        if backup.stat().st_size % copy.execute("PRAGMA page_size").fetchone()[0]:
            raise Damaged(backup, "it is cut short.")
        if checksum.is_wrong(backup):
            raise Damaged(backup, "it does not match its checksum.")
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
        staged.executescript(";".join([*checksum.CLEAR, *statements]))
        with _open(_live()) as live:
            staged.backup(live)


class Damaged(DutchbookError):
    def __init__(self, path: Path, detail: object) -> None:
        super().__init__(f"{path} is damaged: {detail}")


def _require_sound(link: sqlite3.Connection, path: Path) -> None:
    [verdict] = link.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise Damaged(path, verdict)
    if orphan := link.execute("PRAGMA foreign_key_check").fetchone():
        raise Damaged(path, f"a row of {orphan[0]} refers to a missing row of {orphan[2]}.")
    for [table] in link.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        # Neither check decodes any text.
        deque(link.execute(f"SELECT * FROM {connection.ops.quote_name(table)}"), maxlen=0)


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
        # Text that is not UTF-8 is Python's complaint, and has no code.
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
        if code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise Damaged(path, error) from error
        raise DutchbookError(f"SQLite could not use {path}: {error}") from error
    except UnicodeDecodeError as error:
        raise Damaged(path, "its schema is not text.") from error
