"""What the commands that read a recording share."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.core.management.base import CommandParser

from agents.management.progress import Progress
from agents.markets.replies import Skipped

SKIPPED_SHOWN = 5


def add_path(parser: CommandParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", type=Path, help="a recording: a folder with events*.json and books*.json"
    )


@contextmanager
def loading(progress: Progress) -> Iterator[None]:
    """The progress stage for reading files, with garbage collection off: it makes no cycles."""
    gc.disable()
    try:
        with progress.stage("load", "Reading the recording"):
            yield
    finally:
        gc.enable()


def report_skipped(progress: Progress, skipped: Sequence[Skipped]) -> None:
    if not skipped:
        return
    progress.note(f"Skipped {counted(len(skipped), 'malformed entry', 'malformed entries')}:")
    for entry in skipped[:SKIPPED_SHOWN]:
        progress.note(f"  {entry}")
    if len(skipped) > SKIPPED_SHOWN:
        progress.note(f"  and {len(skipped) - SKIPPED_SHOWN:,} more")


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
