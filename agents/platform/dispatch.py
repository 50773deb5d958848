"""Wakes a graph by queueing its task. A lost message only delays work: the sweeps find it again."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import transaction

logger = logging.getLogger(__name__)

Sender = Callable[[str, dict[str, int]], None]


def _to_celery(task: str, kwargs: dict[str, int]) -> None:
    if not settings.REDIS_URL:
        return  # No desk is running. Its first sweep will find the work.
    from celery import current_app
    from kombu.exceptions import OperationalError

    try:
        current_app.send_task(f"agents.tasks.{task}", kwargs=kwargs)
    except OperationalError as error:
        logger.warning("Could not queue %s, so it waits for the next sweep: %s", task, error)


_senders: list[Sender] = [_to_celery]


def after_commit(task: str, **kwargs: int) -> None:
    transaction.on_commit(lambda: _senders[-1](task, kwargs), robust=True)


@contextmanager
def replaced(sender: Sender) -> Iterator[None]:
    _senders.append(sender)
    try:
        yield
    finally:
        _senders.pop()
