"""What keeps a desk running for months. The slow worker does each when it is due."""

import logging
from datetime import timedelta

from django.conf import settings

from agents.backups import files
from agents.desk import clock
from agents.desk.operating import duties, pruning, sentry
from agents.graphs import checkpoints

logger = logging.getLogger(__name__)

# A desk that has only just been set up has nothing to lose or to prune.
AT_FIRST = timedelta(minutes=5)
KEEP_CHECKPOINTS = timedelta(days=7)


def run_due() -> None:
    if settings.HEARTBEAT_URL:
        duties.run_if_due("heartbeat", sentry.call_out, every=timedelta(minutes=1))
    if settings.DAILY_BACKUPS:
        duties.run_if_due("backup", files.take_daily, every=timedelta(days=1), first_after=AT_FIRST)
    duties.run_if_due("pruning", prune, every=timedelta(hours=1), first_after=AT_FIRST)


def prune() -> None:
    counts = pruning.prune() | {"checkpoint threads": checkpoints.prune(clock.now() - KEEP_CHECKPOINTS)}
    if deleted := [f"{count} {name}" for name, count in counts.items() if count]:
        logger.info("Pruned %s.", ", ".join(deleted))
