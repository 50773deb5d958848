"""The tapes that the dashboard offers: the folders in `recordings/FEED` of the desk's home."""

import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings

from agents.errors import Refused
from agents.markets.tape import FILE_NAME
from agents.messages.backtests import Backtesting
from agents.models import StoredFeed

# A recording leaves this much of the disk to the desk.
SPARE_GIGABYTES = 1


@dataclass(frozen=True, slots=True)
class Tape:
    folder: Path
    size: int
    written_at: datetime

    @property
    def name(self) -> str:
        return self.folder.name


def folder_of(feed: StoredFeed) -> Path:
    return Path(settings.DUTCHBOOK_HOME, "recordings", feed.kind)


def of(feed: StoredFeed) -> list[Tape]:
    """The feed's tapes, the newest first."""
    files = ((file, file.stat()) for file in folder_of(feed).glob(f"*/{FILE_NAME}"))
    found = (Tape(file.parent, it.st_size, datetime.fromtimestamp(it.st_mtime, UTC)) for file, it in files)
    return sorted(found, key=lambda tape: tape.written_at, reverse=True)


def get(feed: StoredFeed, name: str) -> Tape:
    if tape := next((tape for tape in of(feed) if tape.name == name), None):
        return tape
    raise Refused(Backtesting.NO_RECORDING(name=name))


def require_room() -> None:
    if shutil.disk_usage(settings.DUTCHBOOK_HOME).free < SPARE_GIGABYTES * 10**9:
        raise Refused(Backtesting.DISK_FULL(gigabytes=SPARE_GIGABYTES))
