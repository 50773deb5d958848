"""One `up` for each home. The kernel holds the lock, until `up` and all its children are gone."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from agents.errors import DutchbookError
from project.home import Home
from project.launcher.supervisor import GRACE_SECONDS


@contextmanager
def only_desk_in(home: Home, *, address: str, say: Callable[[str], None]) -> Iterator[None]:
    with open(home.lock_file, "a+") as lock:
        if not try_lock(lock):
            lock.seek(0)
            pid, _, its_address = lock.read().partition(" ")
            if pid.isdecimal() and is_running(int(pid)):
                raise DutchbookError(
                    f"A desk is already running from {home.path}, at {its_address} (process {pid}). "
                    "Stop it first, or set DUTCHBOOK_HOME to run a second desk."
                )
            say("Waiting for the processes of the last run to stop.")
            wait_for(lock)
        lock.truncate(0)
        lock.write(f"{os.getpid()} {address}")
        lock.flush()
        os.set_inheritable(lock.fileno(), True)
        yield


def wait_for(lock: IO[str]) -> None:
    deadline = time.monotonic() + 2 * GRACE_SECONDS
    while not try_lock(lock):
        if time.monotonic() > deadline:
            raise DutchbookError(f"Another desk still holds {lock.name}. Stop it first.")
        time.sleep(0.1)


def try_lock(lock: IO[str]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, PermissionError):
        return False
    return True
