"""Everything that changes an agent's money or queue happens under one lock: that of the agent's row."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from django.db import connection, models, transaction

from agents.models import Agent, Trade

# What this process's threads queue at, before they ask the database for the lock.
_turn: AbstractContextManager[object] = nullcontext()


def take_turns() -> None:
    """Have this process's threads queue for SQLite, which would have each sleep and try again."""
    global _turn
    if connection.vendor == "sqlite":
        _turn = threading.RLock()


@contextmanager
def account(agent: Agent) -> Iterator[Agent]:
    """A transaction that holds the account, and the agent as it is now."""
    # Inside a transaction it has the database already, and whoever has the turn may be waiting for that.
    with nullcontext() if connection.in_atomic_block else _turn, transaction.atomic():
        agents = Agent.objects.select_for_update(no_key=True, of=["self"]).select_related("feed")
        yield agents.get(pk=agent.pk)


@contextmanager
def trade(stale: Trade) -> Iterator[Trade]:
    """A transaction that holds the trade's account, and the trade as it is now."""
    with account(stale.agent) as agent:
        fresh = Trade.objects.get(pk=stale.pk)
        fresh.agent = agent
        yield fresh


def update(row: models.Model, **values: Any) -> None:
    """Write these columns and no others, so that a lease taken meanwhile is not overwritten."""
    for name, value in values.items():
        setattr(row, name, value)
    row.save(update_fields=list(values))
