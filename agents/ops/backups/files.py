"""Taking backups, and rotating the daily ones."""

import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from django.conf import settings
from django.db import connection

from agents.errors import DutchbookError
from agents.ops.backups import postgresql, sqlite
from agents.platform import clock


class Engine(Protocol):
    SUFFIX: str
    SIGNATURE: bytes

    def dump(self, target: Path) -> None: ...

    def set_aside(self, target: Path) -> None: ...

    def migrations_in(self, backup: Path) -> set[tuple[str, str]]: ...

    def load(self, backup: Path, statements: Sequence[str]) -> None: ...


def engine() -> Engine:
    return postgresql if connection.vendor == "postgresql" else sqlite


def take(label: str, folder: Path | None = None) -> Path:
    """Write a backup. It gets its name only once it is whole and on the disk."""
    with file_errors_explained():
        target = new_file(label, folder)
        draft = target.with_name(f"{target.name}.partial")
        try:
            draft.touch(mode=0o600)
            engine().dump(draft)
            with open(draft, "rb") as written:
                os.fsync(written.fileno())
            return draft.rename(target)
        finally:
            draft.unlink(missing_ok=True)


def take_daily() -> None:
    """Take the daily backup, and then delete the oldest daily ones."""
    with file_errors_explained():
        for abandoned in settings.BACKUP_FOLDER.glob("daily-*.partial*"):
            abandoned.unlink()
        take("daily")
        for old in sorted(settings.BACKUP_FOLDER.glob(f"daily-*{engine().SUFFIX}"))[
            : -settings.DAILY_BACKUPS
        ]:
            old.unlink()


def new_file(label: str, folder: Path | None = None) -> Path:
    folder = folder or settings.BACKUP_FOLDER
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    stem = f"{label}-{clock.now():%Y%m%d-%H%M%S}"
    stems = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    paths = (folder / f"{each}{engine().SUFFIX}" for each in stems)
    return next(path for path in paths if not path.exists())


@contextmanager
def file_errors_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DutchbookError(f"Cannot use {error.filename or 'the disk'}: {error.strerror}.") from error
