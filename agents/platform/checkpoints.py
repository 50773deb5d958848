"""Where LangGraph's checkpoints are kept."""

import atexit
import threading
import time
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import connection

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

# The key of PostgreSQL's advisory lock on creating the checkpointer's tables.
SETUP_LOCK = int.from_bytes(b"dutchbk")

_starting = threading.Lock()


def saver() -> "BaseCheckpointSaver[Any]":
    """The process's one checkpointer. It is safe to share between threads."""
    with _starting:
        return _postgresql() if connection.vendor == "postgresql" else _sqlite()


def prune(before: datetime) -> int:
    """Delete the threads that have not moved since then. One that is still wanted starts from its row."""
    threads, recent = set(), set()
    for saved in saver().list(None):
        thread = saved.config["configurable"]["thread_id"]
        threads.add(thread)
        if datetime.fromisoformat(saved.checkpoint["ts"]) >= before:
            recent.add(thread)
    for thread in threads - recent:
        saver().delete_thread(thread)
    return len(threads - recent)


@cache
def _sqlite() -> "BaseCheckpointSaver[Any]":
    """Open a file of its own, so that a checkpoint never waits for the desk's one writer."""
    from agents.platform.checkpoint_file import DisposableSaver

    return DisposableSaver(settings.CHECKPOINT_FILE)


@cache
def _postgresql() -> "BaseCheckpointSaver[Any]":
    from langgraph.checkpoint.postgres import PostgresSaver
    from psycopg import Connection
    from psycopg.rows import dict_row
    from psycopg_pool import ConnectionPool

    given = connection.get_connection_params()
    address = {name: value for name, value in given.items() if name not in ("context", "cursor_factory")}
    with Connection.connect(**address, autocommit=True, row_factory=dict_row) as link:
        # Polled, because the set-up builds indexes concurrently, which would wait for a blocked waiter.
        while not link.execute("SELECT 1 WHERE pg_try_advisory_lock(%s)", [SETUP_LOCK]).fetchone():
            time.sleep(0.05)
        PostgresSaver(link).setup()
    # The saver uses one connection at a time. The pool is there to replace it when the server restarts.
    pool: Any = ConnectionPool(
        kwargs={**address, "autocommit": True, "row_factory": dict_row},
        min_size=0,
        max_size=1,
        open=True,
        check=ConnectionPool.check_connection,
        timeout=5,
        # Left to itself, it would back off for minutes after a long outage.
        reconnect_timeout=3,
    )
    # Left until Python takes its modules apart, closing it can print a traceback.
    atexit.register(pool.close)
    return PostgresSaver(pool)
