"""Keeps the migrated SQLite test database between runs, since migrating takes longer than most test files."""

import hashlib
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import setup_databases, teardown_databases

from agents.platform import checkpoints

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path.home() / ".cache" / "dutchbook-tests"


def kept_copy():
    """It is named for all that shapes it: our migrations, and the versions of the libraries."""
    sources = [ROOT / "requirements.txt", *sorted(ROOT.glob("*/migrations/*.py"))]
    return CACHE / f"{hashlib.sha256(b''.join(map(Path.read_bytes, sources))).hexdigest()[:16]}.sqlite3"


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker, django_db_modify_db_settings):
    copy = kept_copy() if connection.vendor == "sqlite" else None
    if copy and copy.exists():
        connection.close()
        name = connection.settings_dict["NAME"] = connection.settings_dict["TEST"]["NAME"]
        Path(name).write_bytes(copy.read_bytes())
        yield
        return
    with django_db_blocker.unblock():
        databases = setup_databases(verbosity=0, interactive=False, serialized_aliases=())
        if copy:
            keep(copy)
    yield
    with django_db_blocker.unblock():
        if connection.vendor == "postgresql":
            disconnect_others()
        teardown_databases(databases, verbosity=0)


def disconnect_others():
    """A database that is in use cannot be dropped, and threads that tests started may still hold it."""
    checkpoints.saver().conn.close()
    others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_terminate_backend(pid) FROM {others}")


def keep(copy):
    CACHE.mkdir(parents=True, exist_ok=True)
    connection.ensure_connection()
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        with closing(sqlite3.connect(Path(folder) / copy.name)) as target:
            connection.connection.backup(target)
        (Path(folder) / copy.name).replace(copy)
