"""A command's view of the database: whether it is ready, and who acts."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from django.contrib.auth.models import User
from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from agents.access.permissions import vouch_for
from agents.errors import DutchbookError
from agents.platform.database import is_outage


class DatabaseUnusable(DutchbookError):
    """The database is away, locked, full or damaged."""


@contextmanager
def database_errors_explained() -> Iterator[None]:
    try:
        yield
    except Error as error:
        if not is_outage(error):
            raise
        reason = str(error).strip().partition("\n")[0]
        raise DatabaseUnusable(
            f"Cannot use the database {connection.settings_dict['NAME']}: {reason}"
        ) from error


def desk_exists() -> bool:
    # Connecting to SQLite would create the file.
    return connection.vendor != "sqlite" or Path(connection.settings_dict["NAME"]).exists()


@contextmanager
def ready_database() -> Iterator[None]:
    name = connection.settings_dict["NAME"]
    if not desk_exists():
        raise DutchbookError(
            f"There is no desk in {Path(name).parent} yet. "
            "Start one with `dutchbook up`, or set DUTCHBOOK_HOME to where yours is."
        )
    with database_errors_explained():
        if has_pending_migrations():
            raise DutchbookError(
                "The database is not set up for this version. Run `dutchbook up` or `dutchbook upgrade`."
            )
        yield


def has_pending_migrations() -> bool:
    return not _latest_migrations() <= MigrationRecorder(connection).applied_migrations().keys()


@cache
def _latest_migrations() -> set[tuple[str, str]]:
    """The newest migrations, cached because a process that waits for an upgrade polls."""
    return set(MigrationLoader(None).graph.leaf_nodes())


def find_actor(username: str | None) -> User:
    """The user that a command acts as.

    Whoever has a shell here can read the wallet's key, so no second factor is asked of them.
    """
    users = User.objects.filter(is_active=True).order_by("pk")
    if username is not None:
        if user := users.filter(username=username).first():
            return vouch_for(user)
        raise DutchbookError(f"There is no active user named {username!r}.")
    if admin := users.filter(is_superuser=True).first():
        return vouch_for(admin)
    raise DutchbookError("There is no active admin. Create one with `dutchbook createsuperuser`.")
