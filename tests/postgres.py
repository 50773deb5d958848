"""A throwaway PostgreSQL server on loopback. `python -m tests.postgres COMMAND` runs COMMAND on one."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from project.launcher.ports import free_port


def find_programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if initdb is None:
        pytest.skip("PostgreSQL is not installed")
    return Path(initdb).resolve().parent


class Postgres:
    """`url` is the address of an empty database, for DATABASE_URL. Only a durable one uses fsync."""

    def __init__(self, folder, port=None, durable=False):
        self.programs, self.folder, self.port = find_programs(), folder, port or free_port()
        self.durable = durable
        self.url = f"postgres://dutchbook@127.0.0.1:{self.port}/postgres"
        self.owner = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if self.owner:
            shutil.chown(folder, self.owner)
        self.run("initdb", "--username=dutchbook", "--auth=trust", "--encoding=UTF8", "--no-locale", "-N")

    def run(self, program, *arguments):
        command = [self.programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.owner, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync={self.durable}"
        self.run("pg_ctl", "start", "--log=log", f"--options={options}")

    def crash(self):
        self.run("pg_ctl", "stop", "--mode=immediate")


@contextmanager
def running_postgres(**options):
    with tempfile.TemporaryDirectory(prefix="dutchbook-postgres-") as folder:
        server = Postgres(folder, **options)
        server.start()
        try:
            yield server
        finally:
            server.crash()


@pytest.fixture
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.url


if __name__ == "__main__":
    with running_postgres() as server:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": server.url})
    sys.exit(status)
