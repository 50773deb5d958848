"""The desk's own processes, and what each may know."""

import os
import sys

from django.conf import settings

from agents.ops.health import PROCESSES
from project.environment import is_wallet_secret
from project.launcher.ports import LOOPBACK
from project.launcher.supervisor import Child


def desk_processes(*, host: str, port: int, redis_url: str) -> list[Child]:
    """List the desk's processes, each with its environment.

    Takes the wallet's secrets out of this process's environment, which every child inherits.
    """
    wallet = {name: os.environ.pop(name) for name in list(os.environ) if is_wallet_secret(name)}
    # Alerts link to the dashboard, which without a public address is at the local one.
    links = {"DUTCHBOOK_URL": settings.DUTCHBOOK_URL or f"http://{LOOPBACK}:{port}"}

    def child(name: str, *arguments: str, **variables: str) -> Child:
        command = [sys.executable, sys.argv[0], *(arguments or ("serve", name))]
        return Child(
            name, PROCESSES.get(name, "The web server"), command, {"REDIS_URL": redis_url, **variables}
        )

    return [
        child("web", "serve", "web", "--host", host, "--port", str(port)),
        child("watcher", "watch"),
        child("beat"),
        child("cycles"),
        child("orders", **wallet),
        child("slow", **links),
        child("models"),
        *([child("chat", **links)] if settings.TELEGRAM_TOKEN else []),
    ]
