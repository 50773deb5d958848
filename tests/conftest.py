import gc
import ipaddress
import os
import sys
from pathlib import Path

import hypothesis
import pytest
from django.db import connection
from django.db.models.signals import post_migrate
from django.utils import translation

pytest_plugins = [
    "tests.bench",
    "tests.campaign.options",
    "tests.chromium",
    "tests.embedding_model",
    "tests.exchange.fixtures",
    "tests.migrated_database",
    "tests.postgres",
    "tests.running_desk",
    "tests.scheduling",
    "tests.scripted_model",
    "tests.venues.polymarket.trader",
    "tests.live_bench",
]

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real recordings, which is kept beside the checkout."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real recordings are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def english_afterwards():
    """A request by the test client leaves its language active, and messages are worded in it."""
    yield
    translation.deactivate()


def is_loopback(host):
    if isinstance(host, bytes):
        host = host.decode()
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in (None, "", "localhost")


def refuse_outside_hosts(event, args):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if not is_loopback(host):
        raise RuntimeError(f"Tests stay on loopback, but this one tried to reach {host}.")


def pytest_configure():
    sys.addaudithook(refuse_outside_hosts)
    # Workers share cores, so how long an example takes says nothing about the code.
    too_slow = hypothesis.HealthCheck.too_slow
    hypothesis.settings.register_profile("untimed", deadline=None, suppress_health_check=[too_slow])
    hypothesis.settings.load_profile("untimed")


def pytest_sessionstart():
    # Roles use none of Django's permission rows, and making them again after each test is slow.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    if connection.vendor == "postgresql":
        type(connection.ops).sql_flush = delete_every_row


def delete_every_row(operations, style, tables, **options):
    """On tables that are nearly empty, this is many times faster than Django's TRUNCATE."""
    return ["; ".join(f'DELETE FROM "{table}"' for table in tables)] if tables else []


def pytest_collection_finish():
    """Most of the heap is libraries, which each full collection would walk again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that use the test database, so that `-m database` can repeat them on another."""
    on_sqlite = connection.vendor == "sqlite"
    items[:] = [item for item in items if on_sqlite or not item.get_closest_marker("sqlite_only")]
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")


def fail_if_skipped_in_ci(report):
    """CI installs all that the tests need, so a skip there means that something went unchecked."""
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))
