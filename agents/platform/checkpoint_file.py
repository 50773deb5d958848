"""LangGraph's SQLite checkpointer, on a file that is thrown away when it is damaged.

Every graph can start again from the database, so losing the file costs nothing, and it must stop nothing.
"""

import fcntl
import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver

logger = logging.getLogger(__name__)

T = TypeVar("T")

# The fault is then in the machine, and a new file would not help.
NOT_DAMAGE = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}


class DisposableSaver(SqliteSaver):
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._between_processes():
            super().__init__(self._connect())

    def setup(self) -> None:
        """Reconnect if another process has replaced the file. It runs before each query."""
        if not (self.is_setup and self._has_the_file()):
            with self._between_processes():
                if not self._has_the_file():
                    self.conn.close()
                    self.conn, self.is_setup = self._connect(), False
                self.conn.execute("PRAGMA synchronous=NORMAL")
                super().setup()

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        # Damage inside a value shows as whatever its decoder raises.
        return self._retry_if_damaged(Exception, partial(super().get_tuple, config))

    def list(self, *args: Any, **kwargs: Any) -> Iterator[CheckpointTuple]:
        read = partial(super().list, *args, **kwargs)
        return iter(self._retry_if_damaged(Exception, lambda: tuple(read())))

    def put(self, *args: Any, **kwargs: Any) -> RunnableConfig:
        return self._retry_if_damaged(sqlite3.DatabaseError, partial(super().put, *args, **kwargs))

    def put_writes(self, *args: Any, **kwargs: Any) -> None:
        self._retry_if_damaged(sqlite3.DatabaseError, partial(super().put_writes, *args, **kwargs))

    def delete_thread(self, thread_id: str) -> None:
        self._retry_if_damaged(sqlite3.DatabaseError, partial(super().delete_thread, thread_id))

    def _retry_if_damaged(self, damage: type[Exception], work: Callable[[], T]) -> T:
        link = self.conn
        try:
            return work()
        except damage as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in NOT_DAMAGE:
                raise
            with self.lock, self._between_processes():
                if self.conn is link and self._has_the_file():
                    logger.warning("%s is damaged (%s), so it is started afresh.", self.path, error)
                    for end in ("-wal", "-shm", ""):
                        Path(f"{self.path}{end}").unlink(missing_ok=True)
        return work()

    def _connect(self) -> sqlite3.Connection:
        link = sqlite3.connect(self.path, check_same_thread=False, timeout=30)
        self._inode = self.path.stat().st_ino
        return link

    def _has_the_file(self) -> bool:
        try:
            return self.path.stat().st_ino == self._inode
        except FileNotFoundError:
            return False

    @contextmanager
    def _between_processes(self) -> Iterator[None]:
        with open(self.path.with_suffix(".lock"), "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
