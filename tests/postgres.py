"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from project.launcher.ports import free_port


def find_programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if initdb is None:
        pytest.skip("PostgreSQL is not installed")
    return Path(initdb).resolve().parent


@pytest.fixture
def postgres_url():
    """The address of an empty database, for DATABASE_URL."""
    programs = find_programs()
    owner = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="dutchbook-postgres-") as folder:
        if owner:
            shutil.chown(folder, owner)

        def run(program, *arguments):
            subprocess.run([programs / program, "-D", "data", *arguments], cwd=folder, user=owner, check=True)

        run("initdb", "--username=dutchbook", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "--log=log", f"--options=-h 127.0.0.1 -p {port} -k '' -F")
        yield f"postgres://dutchbook@127.0.0.1:{port}/postgres"
        run("pg_ctl", "stop", "--mode=immediate")
