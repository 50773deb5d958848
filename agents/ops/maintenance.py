"""What keeps a desk running for months. The slow worker does each when it is due."""

import logging
from datetime import timedelta

from django.conf import settings

from agents.ops import pruning, watchdog
from agents.ops.backups import files
from agents.platform import checkpoints, clock, periodic
from agents.research import advance_reviews, rehearsals

logger = logging.getLogger(__name__)

# A desk that has only just been set up has nothing to lose or to prune.
AT_FIRST = timedelta(minutes=5)
KEEP_CHECKPOINTS = timedelta(days=7)


def run_due() -> None:
    rehearsals.advance_all()
    if settings.HEARTBEAT_URL:
        periodic.run_if_due("heartbeat", watchdog.ping_monitor, every=timedelta(minutes=1))
    if settings.DAILY_BACKUPS:
        periodic.run_if_due("backup", files.take_daily, every=timedelta(days=1), first_after=AT_FIRST)
    periodic.run_if_due("pruning", prune, every=timedelta(hours=1), first_after=AT_FIRST)


def prune() -> None:
    counts = pruning.prune() | {"checkpoint threads": checkpoints.prune(clock.now() - KEEP_CHECKPOINTS)}
    counts["unused reviews"] = advance_reviews.forget_unused()
    if deleted := [f"{count} {name}" for name, count in counts.items() if count]:
        logger.info("Pruned %s.", ", ".join(deleted))
