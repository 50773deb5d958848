"""The least that the stack can do: a Celery task says a word, and Channels and Daphne pass it to a socket."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from celery import Celery
from channels.generic.websocket import AsyncWebsocketConsumer
from channels.layers import get_channel_layer
from django.conf import settings
from redis import Redis

from project.launcher.ports import free_port
from project.redis_clients import channel_layers
from tests.running_desk import wait_for

app = Celery("bare", set_as_current=False)
app.conf.update(task_default_queue="bare", worker_enable_remote_control=False)


@cache
def _redis() -> Redis:
    return Redis.from_url(os.environ["REDIS_URL"])


@app.task(name="say")
def say(word: str) -> None:
    _redis().publish("asgi__group__bare", get_channel_layer().serialize({"type": "said", "word": word}))


class Listener(AsyncWebsocketConsumer):
    groups = ["bare"]

    async def said(self, message: dict[str, Any]) -> None:
        await self.send(message["word"])


@contextmanager
def serving(redis_url: str) -> Iterator[int]:
    """A worker and a web server of their own, on this Redis. Gives the server's port."""
    app.conf.broker_url, port = redis_url, free_port()
    with ExitStack() as stack:
        variables = {"REDIS_URL": redis_url, "PYTHONWARNINGS": "ignore"}
        for role in ("worker", str(port)):
            command = [sys.executable, "-m", __name__, role]
            process = stack.enter_context(subprocess.Popen(command, env=variables))
            stack.callback(process.kill)
        wait_for(lambda: _is_listening(port), "the bare web server")
        yield port


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main(role: str) -> None:
    settings.configure(CHANNEL_LAYERS=channel_layers(os.environ["REDIS_URL"]))
    if role == "worker":
        app.conf.broker_url = os.environ["REDIS_URL"]
        app.Worker(pool="threads", concurrency=4, quiet=True, without_mingle=True).start()
    else:
        from daphne.server import Server

        Server(Listener.as_asgi(), endpoints=[f"tcp:port={role}:interface=127.0.0.1"]).run()


if __name__ == "__main__":
    main(sys.argv[1])
