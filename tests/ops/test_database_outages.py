"""The kill switch, health and alerts while the database is locked, full or away."""

import json
import shutil
import threading
from contextlib import contextmanager
from io import StringIO
from unittest import mock

import pytest
from django.core.management import call_command
from django.db import OperationalError, connection, transaction
from django.test import Client

from agents.access import credentials
from agents.execution import kill_switch
from agents.messages.health import Database
from agents.messages.risk import Blocked
from agents.models import AgentEvent, KillSwitch
from agents.ops import health
from agents.ops.watchdog import ROUNDS_BEFORE_ALARM, Watchdog
from agents.platform import database
from agents.risk import halt_notes, halts
from dashboard.outage import remember_approvers
from tests.exchange.matching import Fate
from tests.execution.orders.conftest import Race
from tests.ops.test_alerts import Webhook
from tests.ops.test_health import keep_watch, only_silent


@pytest.fixture(autouse=True)
def home(settings, tmp_path, monkeypatch):
    settings.DUTCHBOOK_HOME = tmp_path
    monkeypatch.setattr(database, "PATIENCE_MS", 10)


@contextmanager
def locked():
    """Another connection keeps every write waiting."""
    held, over = threading.Event(), threading.Event()

    def hold():
        with transaction.atomic():
            if connection.vendor == "postgresql":
                tables = ", ".join(connection.introspection.table_names())
                connection.cursor().execute(f"LOCK {tables} IN EXCLUSIVE MODE")
            held.set()
            over.wait()
        connection.close()

    holder = threading.Thread(target=hold)
    holder.start()
    held.wait()
    try:
        yield
    finally:
        over.set()
        holder.join()


@contextmanager
def away(caplog):
    def refuse(*query):
        raise OperationalError("connection refused")

    with connection.execute_wrapper(refuse):
        yield
    caplog.records.clear()


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def holding_a_token(bench, user, scope="write"):
    secret = credentials.issue_token(bench.admin, user, "script", scope)[1]
    return Client(headers={"Authorization": f"Bearer {secret}"})


def halt_by_page(client):
    return client.post("/halt/", {"reason": "Odd fills."}, headers={"HX-Request": "true"})


def halt_by_api(client):
    return client.post("/api/v1/desk/halt/", {"reason": "Odd fills."}, content_type="application/json")


def halt_by_command():
    call_command(
        "agents", "halt", "--reason", "Odd fills.", "--json", stdout=(out := StringIO()), stderr=StringIO()
    )
    return json.loads(out.getvalue())["halted"]


@pytest.mark.parametrize("entry_point", ["page", "api", "command"])
@pytest.mark.parametrize("outage", ["locked", "away"])
def test_a_halt_holds_at_once_and_is_stored_when_the_database_is_back(bench, caplog, outage, entry_point):
    browser, script = logged_in(bench.admin), holding_a_token(bench, bench.admin)
    remember_approvers()
    with locked() if outage == "locked" else away(caplog):
        if entry_point == "page":
            assert "Halted." in halt_by_page(browser).text
        else:
            assert "Odd fills." in (
                halt_by_api(script).json()["halted"] if entry_point == "api" else halt_by_command()
            )
    assert not KillSwitch.objects.exists()
    assert "Odd fills." in halts.why_desk_halted()
    bench.wait(seconds=1)
    assert "Odd fills." in KillSwitch.objects.get().reason
    actor = None if (outage, entry_point) == ("away", "command") else bench.admin
    assert (AgentEvent.objects.get(kind="agent.halted").actor, halt_notes.pending()) == (actor, [])


def test_without_the_database_only_those_who_could_halt_before_can(bench, caplog):
    viewer, approver, former = bench.person("v", "viewer"), bench.person("a"), bench.person("f")
    browsers = [Client(), logged_in(viewer), logged_in(former)]
    scripts = [holding_a_token(bench, viewer), holding_a_token(bench, approver, "read"), logged_in(approver)]
    scripts.append(holding_a_token(bench, former))
    remember_approvers()
    former.groups.clear()
    remember_approvers()
    with away(caplog):
        assert ["Halted" in halt_by_page(each).text for each in browsers] == [False] * 3
        for response in map(halt_by_api, scripts):
            assert (response.status_code, response.json()) == (503, {"detail": Database.ABSENT()})
    assert not halts.why_desk_halted()


def test_any_page_names_the_outage_and_offers_the_kill_switch(bench, caplog):
    browser = logged_in(bench.admin)
    remember_approvers()
    with away(caplog):
        page = browser.get("/positions/")
        assert (page.status_code, Database.ABSENT() in page.text, "Halt all" in page.text) == (
            503,
            True,
            True,
        )
        assert "Halted by admin." in browser.post("/halt/").text


@pytest.mark.parametrize("whole_desk", [True, False])
def test_a_sender_heeds_a_halt_that_the_database_has_yet_to_take(live, whole_desk):
    race = Race(live)
    assert (race.go(Fate(delayed=2)), race.sent) == ("executing", 1)
    with locked():
        kill_switch.halt(live.admin, None if whole_desk else live.agent)
    with mock.patch.object(kill_switch, "store_noted_halts"):
        assert (race.after(5), race.sent) == ("needs_attention", 1)
    kill_switch.resume(live.admin, None if whole_desk else live.agent)
    live.agent.refresh_from_db()
    assert (halts.why_halted(live.agent), halt_notes.pending()) == ("", [])


def test_a_note_with_no_room_for_its_reason_still_halts(bench, tmp_path):
    (tmp_path / "halt-desk-by-1").touch()
    assert halts.why_desk_halted() == Blocked.WITHOUT_DATABASE()


def test_a_lock_is_blamed_and_not_the_processes_that_it_silences(bench, client, settings):
    only_silent(bench)
    sentries = Watchdog(), Watchdog("beat")
    with Webhook() as hook:
        settings.ALERT_URLS = [hook.url]
        with locked():
            bench.time += 2 * health.SILENCE
            assert client.get("/healthz").json()["problems"] == [Database.LOCKED()]
            assert keep_watch(*sentries, rounds=2 * ROUNDS_BEFORE_ALARM) == []
    [alert] = hook.messages
    assert Database.LOCKED() in alert["message"]
    only_silent(bench)
    [recovery] = keep_watch(*sentries)
    assert recovery.startswith("The database can be used again.")


@pytest.mark.sqlite_only
def test_a_full_disk_is_named(bench, client, monkeypatch):
    only_silent(bench)
    monkeypatch.setattr(
        database, "LEAST_FREE_BYTES", shutil.disk_usage(connection.settings_dict["NAME"]).total
    )
    assert client.get("/healthz").json() == {"ok": False, "running": False, "problems": [Database.FULL()]}
