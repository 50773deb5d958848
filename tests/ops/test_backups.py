"""Backups of whichever database the suite runs on."""

import json
import sqlite3
import stat
from contextlib import closing
from datetime import timedelta
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from agents import messages, tasks
from agents.errors import DutchbookError
from agents.execution import decisions, kill_switch
from agents.messages.health import Upkeep
from agents.messages.risk import Blocked
from agents.models import Agent, Trade
from agents.ops import health
from agents.ops.backups import files, restoring
from agents.platform import heartbeats
from agents.risk import halts
from project.home import Home
from project.launcher import upgrading
from tests.exchange.matching import Fate
from tests.execution.orders.conftest import Race
from tests.running_desk import ForkedDesk
from tests.venues.polymarket.trader import KEY


@pytest.fixture(autouse=True)
def folder(settings, tmp_path, transactional_db, monkeypatch):
    settings.BACKUP_FOLDER = tmp_path / "backups"
    recorder = MigrationRecorder(files.connection)
    if not recorder.has_table():  # As under --no-migrations.
        recorder.record_applied("agents", "0001_initial")
    if not MigrationLoader(None).disk_migrations:
        monkeypatch.setattr(restoring, "from_a_later_version", lambda applied: False)
    return settings.BACKUP_FOLDER


def run(*arguments):
    call_command(*map(str, arguments), "--json", stdout=(out := StringIO()))
    return json.loads(out.getvalue())


def restore(bench, backup):
    health.forget()
    bench.queued.clear()
    return run("restore", backup)["replaced"]


@pytest.mark.sqlite_only
def test_a_backup_holds_nobodys_session(bench, client):
    client.force_login(bench.admin)
    assert client.session.session_key.encode() not in Path(run("backup")["path"]).read_bytes()
    assert client.get("/").status_code == 200


def test_a_restore_goes_back_keeps_what_it_replaced_and_halts(bench):
    bench.hold("first")
    backup = run("backup")["path"]
    bench.hold("second")
    replaced = restore(bench, backup)
    bench.work()
    assert (bench.agent.positions.count(), bench.audit()) == (1, [])
    assert halts.why_desk_halted() == Upkeep.RESTORED()
    restore(bench, replaced)
    bench.work()
    assert (bench.agent.positions.count(), bench.audit()) == (2, [])
    kill_switch.resume(bench.admin)
    bench.hold("third")


def test_a_trade_that_was_approved_in_the_backup_is_not_sent_again(live):
    race = Race(live)
    decisions.approve(live.admin, race.trade)
    backup = files.take("manual")
    assert (race.after(1), race.sent) == ("filled", 3)
    restore(live, backup)
    kill_switch.resume(live.admin)
    live.agent.refresh_from_db()
    assert "has yet to be compared" in halts.why_not_opening(live.agent)
    assert (race.after(5), race.sent) == ("canceled", 3)
    live.exchange.markets.race()
    assert live.cycle() == []
    assert messages.has(live.verdict, Blocked.SHORT)


def test_a_basket_that_was_half_built_in_the_backup_sends_nothing_more(live):
    race = Race(live)
    assert (race.go(Fate(delayed=2)), race.sent) == ("executing", 1)
    backup = files.take("manual")
    assert (live.finish(race.trade).status, race.sent) == ("filled", 3)
    restore(live, backup)
    kill_switch.resume(live.admin)
    assert (live.finish(race.trade).status, race.sent) == ("failed", 3)
    assert "unhedged" in race.trade.position.warning
    live.cycle()
    assert len(live.agent.differences) == 3
    assert KEY.removeprefix("0x").encode() not in backup.read_bytes()


def test_a_worker_that_meets_the_restored_data_first_sends_nothing(bench, monkeypatch):
    bench.race()
    [trade] = bench.cycle()
    decisions.approve(bench.admin, trade)
    files.engine().load(files.take("manual"), restoring.DISARM)
    kill_switch.resume(bench.admin)
    Agent.objects.update(unreconciled=False)
    bench.wait(seconds=1)
    assert not Trade.objects.get().orders.exists()


def test_a_restore_waits_for_an_executing_trade(live, monkeypatch):
    backup = files.take("manual")
    Race(live).go(Fate(delayed=9))
    heartbeats.beat("orders")
    monkeypatch.setattr(restoring, "DRAIN_SECONDS", 0)
    with pytest.raises(CommandError, match="still executing"):
        run("restore", backup)
    assert Trade.objects.exists()


def assert_refused(backup, content):
    backup.write_bytes(content)
    with pytest.raises(CommandError, match=r"is damaged|is not a backup"):
        run("restore", backup)
    assert Agent.objects.get().name == "trader"
    assert not halts.why_desk_halted()


def test_a_bad_file_changes_nothing(bench):
    backup = files.take("manual")
    whole = backup.read_bytes()
    for content in (b"", b"notes", whole[:20], whole[:9000], whole[:-100], whole[:-4096]):
        assert_refused(backup, content)


@pytest.mark.sqlite_only
def test_one_wrong_byte_in_a_value_is_noticed(bench):
    Agent.objects.update(lifecycle_reason="It holds 100 shares.")
    backup = files.take("manual")
    assert_refused(backup, backup.read_bytes().replace(b"holds 100", b"holds 900"))


@pytest.mark.sqlite_only
def test_a_backup_without_a_checksum_is_restored_only_if_it_is_sound(bench):
    backup = files.take("manual")
    with closing(sqlite3.connect(backup)) as copy:
        copy.executescript("PRAGMA application_id=0; PRAGMA user_version=0")
    whole = backup.read_bytes()
    assert_refused(backup, whole[:-100])
    assert_refused(backup, whole.replace(b"trader", b"trad\xffr"))
    backup.write_bytes(whole)
    restore(bench, backup)
    assert halts.why_desk_halted() == Upkeep.RESTORED()


@pytest.mark.sqlite_only
def test_a_backup_that_the_desk_cannot_run_on_is_taken_out_again(bench):
    backup = files.take("manual")
    with closing(sqlite3.connect(backup)) as copy:
        copy.execute("DROP TABLE agents_valuation")
    bench.hold()
    with pytest.raises(CommandError, match=r"(?s)agents_valuation.*was put back"):
        restore(bench, backup)
    assert (bench.agent.positions.count(), bench.audit()) == (1, [])


def test_daily_backups_rotate_and_spare_the_others(bench, settings, folder):
    settings.DAILY_BACKUPS = 2
    manual = files.take("manual")
    for _ in range(4):
        tasks.sweep_slow()
        tasks.sweep_slow()
        last, bench.time = bench.time, bench.time + timedelta(days=1)
    days = [f"daily-{day:%Y%m%d}" for day in (last - timedelta(days=1), last)]
    assert [path.name[:14] for path in sorted(folder.iterdir())] == [*days, manual.name[:14]]
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}


def test_a_failed_upgrade_says_how_to_go_back(bench, tmp_path, folder, monkeypatch):
    def fail(*arguments, **options):
        raise RuntimeError("no such column")

    home = Home(tmp_path)
    home.way_back_file.write_text("git checkout 0123abc && make install")
    monkeypatch.setattr(upgrading, "has_pending_migrations", lambda: True)
    monkeypatch.setattr(upgrading, "from_a_later_version", lambda applied: False)
    monkeypatch.setattr(upgrading, "call_command", fail)
    with pytest.raises(DutchbookError, match="no such column") as failure:
        upgrading.upgrade(home, print)
    [backup] = folder.iterdir()
    assert f"git checkout 0123abc && make install\n  dutchbook restore {backup}" in str(failure.value)


def test_a_database_of_a_later_version_is_refused(bench, tmp_path):
    recorder = MigrationRecorder(files.connection)
    recorder.record_applied("agents", "9999_later")
    try:
        with pytest.raises(DutchbookError, match="later version"):
            upgrading.upgrade(Home(tmp_path), print)
    finally:
        recorder.record_unapplied("agents", "9999_later")


def test_a_damaged_sqlite_file_is_kept_and_replaced(tmp_path):
    desk = ForkedDesk(tmp_path)
    desk.copy_migrated_database()
    desk.command("upgrade")
    backup, database = desk.json("backup")["path"], desk.home / "dutchbook.sqlite3"
    whole = database.read_bytes()
    for damaged in (b"not a database" * 100, whole[:-40960] + b"\xff" * 40960):
        database.write_bytes(damaged)
        replaced = desk.json("restore", backup)["replaced"]
        assert Path(replaced).read_bytes()[-1000:] == damaged[-1000:]
    assert desk.json("audit")["ok"]
