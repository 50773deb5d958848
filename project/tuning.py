"""What a process that runs for months sets up once, so that each task or request starts sooner."""

import gc
import sys
from typing import Any

from celery import signals
from django.db import close_old_connections, connection

from agents.platform import locks
from project.celery import app

POOL = {
    "min_size": 2,
    "max_size": 16,
    "timeout": 10,
    # Left to itself the pool would wait ever longer between tries, and be slow to notice the server's return.
    "reconnect_timeout": 2,
}


def tune_worker() -> None:
    """Keep a database connection for each thread, and test it before each task."""
    connection.settings_dict.update(CONN_MAX_AGE=None, CONN_HEALTH_CHECKS=True)
    # Celery would otherwise close it before and after every task.
    app.conf.update(CELERY_DB_REUSE_MAX=sys.maxsize)
    signals.task_prerun.connect(_check_connection)
    _freeze_libraries()


def tune_orders() -> None:
    """Keep a thread that is sending an order from waiting long for another."""
    # It gives up the interpreter at each query, and by default would wait 5 ms to have it back.
    sys.setswitchinterval(0.0005)
    gc.set_threshold(20_000, 10, 100)
    locks.take_turns()


def tune_web() -> None:
    """Pool database connections, as each request runs on a new thread."""
    if connection.vendor == "postgresql":
        connection.settings_dict.update(CONN_MAX_AGE=0, CONN_HEALTH_CHECKS=True)
        connection.settings_dict["OPTIONS"].setdefault("pool", POOL)
    _freeze_libraries()


def _check_connection(**_: Any) -> None:
    close_old_connections()


def _freeze_libraries() -> None:
    """Exempt imported objects from garbage collection, whose full pass holds up every thread."""
    gc.collect()
    gc.freeze()
