"""Finds the desk a Redis: the configured one, else a private server, else a stand-in."""

import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

from agents.errors import DutchbookError
from agents.ops import health
from project.environment import env
from project.home import Home, write_private
from project.launcher.ports import LOOPBACK, free_port
from project.launcher.supervisor import Child

STAND_IN_NOTICE = (
    "Redis is not installed, so a built-in stand-in is used. It is fit for paper funds only:\n"
    "install redis-server or valkey-server before you trade real money."
)


@contextmanager
def chosen_redis(home: Home, say: Callable[[str], None]) -> Iterator[tuple[str, list[Child]]]:
    """Choose a Redis: its address, which other shells find in the home, and any server to start."""
    servers = []
    if url := env.text("REDIS_URL"):
        if problem := health.redis_problem(url):
            raise DutchbookError(f"Cannot use REDIS_URL's server at {urlsplit(url).hostname}: {problem}")
    else:
        url, server = own_server(home, say)
        servers.append(server)
    write_private(home.redis_url_file, url)
    try:
        yield url, servers
    finally:
        home.redis_url_file.unlink(missing_ok=True)
        home.stand_in_file.unlink(missing_ok=True)


def own_server(home: Home, say: Callable[[str], None]) -> tuple[str, Child]:
    port, log = free_port(), None
    if program := shutil.which("redis-server") or shutil.which("valkey-server"):
        password = secrets.token_hex(24)
        configuration = home.run / "redis.conf"  # A file, as anyone can read a command line.
        write_private(configuration, f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\n')
        write_private(log := home.run / "redis.log", "")
        command = [program, str(configuration), "--dir", str(home.run), "--logfile", log.name]
        url = f"redis://:{password}@{LOOPBACK}:{port}/0"
    elif settings.PRODUCTION:
        raise DutchbookError("Production needs a real Redis. Install redis-server, or set REDIS_URL.")
    else:
        say(STAND_IN_NOTICE)
        command = [sys.executable, "-P", str(Path(__file__).with_name("fake_redis.py")), str(port)]
        url = f"redis://{LOOPBACK}:{port}/0"
        write_private(home.stand_in_file, url)
    return url, Child(health.REDIS, "Redis", command, is_service=True, log=log)
