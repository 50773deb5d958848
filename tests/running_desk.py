"""A real `dutchbook up`, on a free port and in a home of its own."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from project.launcher.ports import free_port
from tests import forking
from tests.migrated_database import kept_copy

CHECKOUT = Path(__file__).resolve().parent.parent
MANAGE = (sys.executable, str(CHECKOUT / "manage.py"))
PATIENCE_SECONDS = 120


def wait_for(find, what, seconds=PATIENCE_SECONDS, pause=0.1):
    """Call `find` until it returns something, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}."
        time.sleep(pause)
    return found


def still_running(pids):
    states = subprocess.run(
        ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))], capture_output=True, text=True
    )
    return [state for state in states.stdout.split() if not state.startswith("Z")]


class Desk:
    """Log in at `url` as `username` with `password`. Other keyword arguments are environment variables.

    Unless it is a `first_run`, it starts from the tests' migrated database, which saves seconds.
    """

    username = "admin"

    def __init__(self, folder, *, program=MANAGE, first_run=False, **variables):
        self.first_run = first_run
        self.folder = folder
        self.home = folder / "home"
        self.program = program
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.password = None
        self.process = None
        self.arguments = ()
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name not in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL")
        }
        self.environment = {**inherited, "DUTCHBOOK_HOME": str(self.home), **variables}

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if self.process:
            self.stop()
            print(self.output)  # pytest shows it when the test fails.

    @property
    def output(self):
        """All that the latest `up` and its children have printed."""
        return (self.folder / "up.log").read_text()

    def start(self, *arguments):
        """Run `up` with these arguments, and wait until it is healthy."""
        self.arguments = arguments
        if not self.first_run and not self.environment.get("DATABASE_URL"):
            self.copy_migrated_database()
        with open(self.folder / "up.log", "w") as log:
            self.process = subprocess.Popen(
                [*self.program, "up", "--port", str(self.port), *map(str, arguments)],
                cwd=self.folder,
                env=self.environment,
                stdout=log,
                stderr=log,
            )
        wait_for(lambda: "is running at" in self.output or self.process.poll() is not None, "the desk")
        assert self.process.poll() is None, self.output
        if printed := re.search(r"Password: (\S+)", self.output):
            self.password = printed[1]
        return self

    def copy_migrated_database(self):
        database, migrated = self.home / "dutchbook.sqlite3", kept_copy()
        if migrated.exists() and not database.exists():
            self.home.mkdir(mode=0o700, exist_ok=True)
            database.touch(mode=0o600)
            database.write_bytes(migrated.read_bytes())

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_SECONDS)

    def restart(self, how=signal.SIGINT):
        self.stop(how)
        return self.start(*self.arguments)

    def command(self, *arguments, check=True):
        """Run a command as if in another shell."""
        result = subprocess.run(
            [*self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == 0 or not check, result.stderr
        return result

    def json(self, *arguments):
        return json.loads(self.command(*arguments, "--json").stdout)

    def wait_for_trade(self, status):
        """The first trade that has this status, as `trades list --json` shows it."""

        def find():
            return next((t for t in self.json("trades", "list", "--all") if t["status"] == status), None)

        def is_stored():
            with closing(sqlite3.connect(self.home / "dutchbook.sqlite3", timeout=30)) as database:
                return database.execute("SELECT 1 FROM agents_trade WHERE status = ?", [status]).fetchone()

        # Asking by command again and again would take a whole core from the desk.
        on_sqlite = not self.environment.get("DATABASE_URL")
        return wait_for(
            lambda: (not on_sqlite or is_stored()) and find(), f"a trade that is {status}", pause=0.5
        )

    def children(self):
        """The command line of each process that `up` started, by process id."""
        table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
        rows = (line.split(maxsplit=2) for line in table.splitlines())
        return {int(pid): command for pid, parent, command in rows if int(parent) == self.process.pid}


class ForkedDesk(Desk):
    """The same processes, started in a third of the time: see `tests.forking`. It has no `children`."""

    def __init__(self, folder, **options):
        if sys.platform == "linux":
            options["program"] = (sys.executable, "-S", str(forking.CLIENT))
            options["TESTS_FORK_SERVER"] = forking.server_address()
        super().__init__(folder, **options)


@pytest.fixture
def new_desk(tmp_path):
    """A desk that has never run: call `start()`, with any arguments for `up`."""
    with Desk(tmp_path, first_run=True) as desk:
        yield desk


@pytest.fixture(scope="module")
def running_desk(tmp_path_factory):
    """A desk on the demo feed, which the tests of one file share."""
    with ForkedDesk(tmp_path_factory.mktemp("desk")) as desk:
        yield desk.start()
