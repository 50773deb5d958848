"""Everything that changes an agent's money or queue happens under one lock: that of the agent's row."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import models, transaction

from agents.models import Agent, Trade


@contextmanager
def account(agent: Agent) -> Iterator[Agent]:
    """A transaction that holds the account, and the agent as it is now."""
    with transaction.atomic():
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
