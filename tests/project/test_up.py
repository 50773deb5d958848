"""`dutchbook up` with real processes. A start takes seconds, so each test follows one desk for a while."""

import os
import shutil
import signal
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from project.launcher.readiness import problems_at
from tests.running_desk import Desk, ForkedDesk, still_running, wait_for


def child(desk, words):
    return next((pid for pid, command in desk.children().items() if words in command), None)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on PATH")
    with Desk(tmp_path_factory.mktemp("up"), first_run=True, POLY_RELAYER_API_KEY="only-for-orders") as desk:
        yield desk.start()


def test_a_started_desk_is_healthy_and_quiet(desk):
    assert problems_at("127.0.0.1", desk.port) == []
    assert desk.url in desk.output
    assert not {"WARNING", "ERROR", "Traceback"} & set(desk.output.split())


def test_the_printed_password_opens_the_admin(desk, page):
    page.goto(f"{desk.url}/admin/")
    page.get_by_label("Username").fill(desk.username)
    page.get_by_label("Password").fill(desk.password)
    page.get_by_label("Password").press("Enter")
    page.get_by_role("link", name="Rules", exact=True).first.wait_for()


def test_only_the_orders_worker_gets_the_wallet(desk):
    if not Path("/proc/self/environ").exists():
        pytest.skip("there is no /proc to read a process's environment from")
    holders = [
        pid for pid in desk.children() if b"only-for-orders" in Path(f"/proc/{pid}/environ").read_bytes()
    ]
    assert holders == [child(desk, "serve orders")]


def test_a_second_up_in_the_same_home_is_refused(desk):
    result = desk.command("up", check=False)
    assert result.returncode == 1
    assert f"already running from {desk.home}, at {desk.url}" in result.stderr
    assert problems_at("127.0.0.1", desk.port) == []


def test_a_killed_up_leaves_no_process_and_loses_no_trade(desk):
    trade = desk.wait_for_trade("pending")
    children = desk.children()
    desk.restart(signal.SIGKILL)
    assert not still_running(children)
    assert "Password" not in desk.output
    desk.command("trades", "approve", trade["id"])
    assert desk.wait_for_trade("filled")["id"] == trade["id"]


def test_a_child_that_keeps_dying_is_restarted_with_one_alarm_while_the_rest_go_on(desk):
    others = desk.children()
    for _ in range(2):
        os.kill(dead := child(desk, "serve cycles"), signal.SIGKILL)
        others.pop(dead, None)
        wait_for(lambda: "signal 9" in " ".join(problems_at("127.0.0.1", desk.port)), "the cause")
        wait_for(lambda: child(desk, "serve cycles"), "a new worker")
    wait_for(lambda: not problems_at("127.0.0.1", desk.port), "the desk to recover")
    assert others.items() < desk.children().items()
    with closing(sqlite3.connect(desk.home / "dutchbook.sqlite3")) as database:
        alarms = database.execute("SELECT message FROM agents_agentevent WHERE kind = 'desk.unhealthy'")
        assert list(alarms) == [
            ("The cycles worker was killed by signal 9 (Killed). It is being restarted.",)
        ]


def test_a_stop_leaves_no_process(desk):
    children = desk.children()
    assert desk.stop() == 0
    assert not still_running(children)


def test_a_desk_trades_on_postgresql(postgres_url, tmp_path):
    with ForkedDesk(tmp_path, DATABASE_URL=postgres_url) as desk:
        desk.start("--mode", "auto")
        desk.wait_for_trade("filled")
        assert not (desk.home / "dutchbook.sqlite3").exists()


def test_a_taken_port_is_named(new_desk):
    with socket.create_server(("127.0.0.1", new_desk.port)):
        result = new_desk.command("up", "--port", new_desk.port, check=False)
    assert result.returncode == 1
    assert f"Port {new_desk.port} is already in use" in result.stderr


def test_an_absent_redis_is_named_without_its_password(new_desk):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        new_desk.environment["REDIS_URL"] = f"redis://:not-for-logs@127.0.0.1:{reserved.getsockname()[1]}"
        result = new_desk.command("up", "--port", new_desk.port, check=False)
    assert result.returncode == 1
    assert "Cannot use REDIS_URL" in result.stderr
    assert "not-for-logs" not in result.stderr
