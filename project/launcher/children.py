"""The desk's own processes, and what each may know."""

import os
import sys

from django.conf import settings

from project.environment import environment_without_wallet
from project.launcher.ports import LOOPBACK
from project.launcher.supervisor import Supervisor


def start_servers(supervisor: Supervisor, *, host: str, port: int, redis_url: str) -> None:
    """These wait for the database by themselves, so they can load while it is being migrated."""
    keyless = {**environment_without_wallet(), "REDIS_URL": redis_url}
    supervisor.start("cycles worker", dutchbook("serve", "cycles"), keyless)
    supervisor.start("orders worker", dutchbook("serve", "orders"), {**os.environ, **keyless})
    supervisor.start("scheduler", dutchbook("serve", "beat"), keyless)
    supervisor.start("web server", dutchbook("serve", "web", "--host", host, "--port", str(port)), keyless)


def start_watcher(supervisor: Supervisor, *, redis_url: str) -> None:
    supervisor.start("watcher", dutchbook("watch"), {**environment_without_wallet(), "REDIS_URL": redis_url})


def start_side_workers(supervisor: Supervisor, *, port: int, redis_url: str) -> None:
    """No trade needs these, so they load last."""
    keyless = {**environment_without_wallet(), "REDIS_URL": redis_url}
    # Alerts link to the dashboard, which without a public address is at the local one.
    address = settings.DUTCHBOOK_URL or f"http://{LOOPBACK}:{port}"
    supervisor.start("slow worker", dutchbook("serve", "slow"), {**keyless, "DUTCHBOOK_URL": address})
    supervisor.start("models worker", dutchbook("serve", "models"), keyless)


def dutchbook(*arguments: str) -> list[str]:
    return [sys.executable, sys.argv[0], *arguments]
