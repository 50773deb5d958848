"""Putting a backup in the database's place.

The venue has moved on since the backup, so whatever was about to be sent then may have been sent. The
restored data is therefore disarmed in the very step that makes it visible to the desk's processes.
"""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader

from agents import messages
from agents.errors import DutchbookError
from agents.execution import statuses, transitions
from agents.messages.health import Upkeep
from agents.models import Agent, Failure, KillSwitch, Trade, TradeStatus
from agents.models.trades import UNFINISHED, WAITING
from agents.ops import health
from agents.ops.backups import files
from agents.platform import clock, commands, events, locks

DRAIN_SECONDS = 30
# Plain SQL, because the backup may be of an earlier version, which today's models do not fit.
DISARM = (
    "DELETE FROM agents_killswitch",
    "INSERT INTO agents_killswitch (id, reason, created_at)"
    f" VALUES (1, '{messages.store(Upkeep.RESTORED())}', CURRENT_TIMESTAMP)",
    "UPDATE agents_trade SET restored = TRUE, lease_token = '', lease_until = NULL"
    f" WHERE status IN {tuple(map(str, UNFINISHED))}",
    "UPDATE agents_agent SET lease_token = '', lease_until = NULL,"
    " unreconciled = id IN (SELECT agent_id FROM agents_ledgerentry)",
    "UPDATE agents_walletrequest SET status = 'canceled', lease_token = ''"
    " WHERE kind = 'approve' AND status = 'queued'",
    # Losing its lease makes a running watcher forget what it knew of the replaced data.
    "DELETE FROM agents_duty",
    "DELETE FROM django_session",
)


def restore(backup: Path) -> Path | None:
    """Replace the database with a backup, and return a copy of the one replaced, if there was one."""
    with files.file_errors_explained():
        _require_usable(backup)
        kept = _set_aside()
        try:
            files.engine().load(backup, DISARM)
        except DutchbookError as error:
            raise DutchbookError(f"{error}\nNothing was restored, and the desk is halted.") from error
    try:
        _bring_up_to_date()
    except Exception as error:
        problem = f"The desk cannot run on {backup}: {type(error).__name__}: {error}"
        if kept:
            files.engine().load(kept, ())
            problem += "\nThe database that it had replaced was put back, and the desk is halted."
        raise DutchbookError(problem) from error
    Failure.objects.all().delete()
    message = messages.join(Upkeep.RESTORED(), Upkeep.BACKUP_NAME(name=backup.name))
    events.record(None, "desk.restored", message, level=events.Level.ALARM)
    for trade in Trade.objects.unfinished().filter(restored=True):
        _wind_up(trade)
    for agent in Agent.objects.filter(unreconciled=True):
        commands.request(agent, "sync")
    return kept


def from_a_later_version(applied: Iterable[tuple[str, str]]) -> bool:
    known = MigrationLoader(None).disk_migrations
    replaced = {old for migration in known.values() for old in migration.replaces}
    return any(app == "agents" for app, _ in set(applied) - known.keys() - replaced)


def _require_usable(backup: Path) -> None:
    engine = files.engine()
    with open(backup, "rb") as file:
        if file.read(len(engine.SIGNATURE)) != engine.SIGNATURE:
            raise DutchbookError(f"{backup} is not a backup of a desk on {connection.display_name}.")
    applied = engine.migrations_in(backup)
    if not any(app == "agents" for app, _ in applied):
        raise DutchbookError(f"{backup} is a database, but not a desk's.")
    if from_a_later_version(applied):
        raise DutchbookError(f"{backup} was made by a later version of Dutchbook. Upgrade first.")


def _bring_up_to_date() -> None:
    """Migrate the restored data, and read from every table to see that it fits."""
    connection.close()
    call_command("migrate", interactive=False, verbosity=0)
    for model in apps.get_models(include_auto_created=True):
        model._base_manager.last()


def _set_aside() -> Path | None:
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return None
    with suppress(DatabaseError):  # It may be empty or damaged, and then nothing is trading on it.
        _halt_and_drain()
    kept = files.new_file("before-restore")
    kept.touch(mode=0o600)
    try:
        files.engine().set_aside(kept)
    except DutchbookError:
        kept.unlink()
        raise
    return kept


def _halt_and_drain() -> None:
    """Halt a running desk, so that no order goes out between the copy and the replacement."""
    KillSwitch.objects.get_or_create(defaults={"reason": Upkeep.RESTORE_BEGUN(), "created_at": clock.now()})
    deadline = time.monotonic() + DRAIN_SECONDS
    moving = Trade.objects.filter(status__in=[TradeStatus.APPROVED, TradeStatus.EXECUTING])
    while health.is_alive("orders") and moving.exists():
        if time.monotonic() > deadline:
            raise DutchbookError(
                "A trade is still executing, so nothing was restored. The desk is halted. "
                "Try again when the trade has finished, or stop the desk first."
            )
        time.sleep(0.2)


def _wind_up(trade: Trade) -> None:
    """Cancel a restored trade that waited. One that had begun ends with what its orders filled."""
    with locks.trade(trade) as trade:
        if trade.status in WAITING:
            transitions.cancel(trade, Upkeep.RESTORED_WAITING())
        elif trade.status == TradeStatus.NEEDS_ATTENTION:
            transitions.resume(trade, Upkeep.RESTORED_UNDER_WAY())
        else:
            statuses.wake(trade)
