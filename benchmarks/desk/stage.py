"""The database, and a real `up` on it."""

import logging
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib.auth.models import User
from django.db import connection

from agents.access import permissions
from benchmarks.desk import PORT
from project.management.commands.up import use_redis
from tests.campaign.real_desk import LiveDesk
from tests.exchange.server import Exchange
from tests.postgres import running_postgres


def program(name: str) -> str:
    if not (path := shutil.which(name)):
        print(f"Skipped: this benchmark needs {name}, which is not on PATH.")
        sys.exit(0)
    return path


@contextmanager
def database(*, durable: bool = True) -> Iterator[str]:
    with running_postgres(port=PORT, durable=durable) as server:
        yield server.url
        # The checkpointer's pool would complain of the server's end.
        logging.getLogger("psycopg.pool").disabled = True


class RealDesk(LiveDesk):
    """This process shares its database and its Redis, as a command in another shell would."""

    def rows(self, query: str) -> list[Any]:
        with connection.cursor() as cursor:
            cursor.execute(query)
            return cursor.fetchall()

    @property
    def redis_url(self) -> str:
        return (self.home / "run" / "redis-url").read_text().strip()

    @property
    def admin(self) -> User:
        return permissions.vouch_for(User.objects.get(username=self.username))

    def cookies(self) -> dict[str, str]:
        """Those of the admin, logged in. Ask once."""
        with self.browser() as client:
            return dict(client.cookies)


@contextmanager
def real_desk(exchange: Exchange) -> Iterator[RealDesk]:
    """Its first paper agent is in MANUAL, and so only keeps the watcher going."""
    program("redis-server")
    with (
        database() as url,
        TemporaryDirectory() as folder,
        RealDesk(Path(folder), exchange, DATABASE_URL=url) as desk,
    ):
        del desk.environment["POLY_POLL_INTERVAL_MS"], desk.environment["DJANGO_ALLOW_ASYNC_UNSAFE"]
        desk.start("--feed", "polymarket", "--mode", "manual")
        use_redis(desk.redis_url)
        yield desk
