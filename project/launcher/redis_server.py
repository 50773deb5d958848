"""Finds the desk a Redis: the configured one, else a private server, else a stand-in."""

import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import redis
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry

from agents.errors import DutchbookError
from project.environment import env, environment_without_wallet
from project.home import Home, write_private
from project.launcher.ports import LOOPBACK, free_port
from project.launcher.supervisor import Stage, Supervisor

STAND_IN_NOTICE = (
    "Redis is not installed, so a built-in stand-in is used. It is fit for paper funds only:\n"
    "install redis-server or valkey-server before you trade real money."
)


@contextmanager
def running_redis(home: Home, supervisor: Supervisor, say: Callable[[str], None]) -> Iterator[str]:
    """Gives its address, which commands in other shells find in the home for as long as it runs."""
    if url := env.text("REDIS_URL"):
        if problem := problem_with(url):
            raise DutchbookError(f"Cannot use REDIS_URL's server at {urlsplit(url).hostname}: {problem}")
    else:
        url = start_own(home, supervisor, say)
    write_private(home.redis_url_file, url)
    try:
        yield url
    finally:
        home.redis_url_file.unlink(missing_ok=True)
        home.stand_in_file.unlink(missing_ok=True)


def start_own(home: Home, supervisor: Supervisor, say: Callable[[str], None]) -> str:
    port = free_port()
    if program := shutil.which("redis-server") or shutil.which("valkey-server"):
        password = secrets.token_hex(24)
        configuration = home.run / "redis.conf"  # A file, as anyone can read a command line.
        write_private(configuration, f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\n')
        command = [program, str(configuration), "--dir", str(home.run)]
        url = f"redis://:{password}@{LOOPBACK}:{port}/0"
    elif settings.PRODUCTION:
        raise DutchbookError("Production needs a real Redis. Install redis-server, or set REDIS_URL.")
    else:
        say(STAND_IN_NOTICE)
        command = [sys.executable, "-P", str(Path(__file__).with_name("fake_redis.py")), str(port)]
        url = f"redis://{LOOPBACK}:{port}/0"
        write_private(home.stand_in_file, url)

    log = home.run / "redis.log"
    supervisor.start("Redis server", command, environment_without_wallet(), stage=Stage.LAST, log=log)
    if not supervisor.wait_until(lambda: problem_with(url) is None, seconds=30):
        raise DutchbookError(f"Redis did not start: {problem_with(url)} See {log}.")
    return url


def problem_with(url: str) -> str | None:
    try:
        with redis.from_url(url, socket_timeout=3, retry=Retry(NoBackoff(), 0)) as client:
            client.ping()
    except redis.RedisError as error:
        return str(error)
    return None
