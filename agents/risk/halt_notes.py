"""Halts that the database could not take, kept as files in the home until it can.

A file's name says who halted what, so that it works even on a disk with no space for the reason.
"""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from agents import messages
from agents.errors import DutchbookError
from agents.messages.risk import Blocked

_NAME = re.compile(r"halt-(?:desk|agent-(?P<agent>\d+))(?:-by-(?P<actor>\d+))?")


@dataclass(frozen=True, slots=True)
class Note:
    path: Path
    # None for the whole desk.
    agent_id: int | None
    actor_id: int | None
    reason: str


def write(reason: str, *, agent_id: int | None = None, actor_id: int | None = None) -> None:
    name = f"halt-agent-{agent_id}" if agent_id else "halt-desk"
    path = Path(settings.DUTCHBOOK_HOME, f"{name}-by-{actor_id}" if actor_id else name)
    try:
        path.touch(mode=0o600)
    except OSError as error:
        raise DutchbookError(Blocked.NOT_HALTED(cause=error.strerror)) from error
    with suppress(OSError), open(path, "w", encoding="utf-8", errors="replace") as file:
        print(messages.store(reason), file=file, flush=True)
        os.fsync(file.fileno())


def pending() -> list[Note]:
    try:
        names = os.listdir(settings.DUTCHBOOK_HOME)
    except FileNotFoundError:
        return []
    return [_read(found) for name in names if (found := _NAME.fullmatch(name))]


def reason_for(agent_id: int | None) -> str:
    return next((note.reason for note in pending() if note.agent_id == agent_id), "")


def _read(name: re.Match[str]) -> Note:
    path, reason = Path(settings.DUTCHBOOK_HOME, name[0]), ""
    with suppress(OSError):
        reason = path.read_text(encoding="utf-8", errors="replace").strip()
    agent_id, actor_id = (int(number) if number else None for number in name.group("agent", "actor"))
    return Note(path, agent_id, actor_id, messages.load(reason) or reason or Blocked.WITHOUT_DATABASE())
