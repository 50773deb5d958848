import sqlite3
from functools import cache
from typing import Any

from django.conf import settings
from django.db import connection
from langgraph.checkpoint.base import BaseCheckpointSaver


@cache
def saver() -> BaseCheckpointSaver[Any]:
    """The process's one checkpointer. It is safe to share between threads."""
    return _postgresql() if connection.vendor == "postgresql" else _sqlite()


def _sqlite() -> BaseCheckpointSaver[Any]:
    """A file of its own, so that a checkpoint never waits for the desk's one writer."""
    from langgraph.checkpoint.sqlite import SqliteSaver

    link = sqlite3.connect(settings.CHECKPOINT_FILE, check_same_thread=False, timeout=30)
    # A lost checkpoint costs nothing: every graph can start again from the database.
    link.execute("PRAGMA synchronous=NORMAL")
    return SqliteSaver(link)


def _postgresql() -> BaseCheckpointSaver[Any]:
    from langgraph.checkpoint.postgres import PostgresSaver
    from psycopg.rows import dict_row
    from psycopg_pool import ConnectionPool

    names = ("dbname", "user", "password", "host", "port", "sslmode", "connect_timeout")
    address = {name: value for name, value in connection.get_connection_params().items() if name in names}
    pool: Any = ConnectionPool(
        kwargs={**address, "autocommit": True, "row_factory": dict_row},
        min_size=0,
        max_size=4,
        open=True,
        check=ConnectionPool.check_connection,
    )
    checkpointer = PostgresSaver(pool)
    checkpointer.setup()
    return checkpointer
