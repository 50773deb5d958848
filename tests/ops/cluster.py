"""A desk as separate processes on PostgreSQL and Redis, with two of each that may run twice."""

import shutil
import subprocess
from contextlib import suppress

import httpx
import psycopg
import pytest

from project.launcher.ports import free_port
from tests.running_desk import ForkedDesk, wait_for


class Cluster:
    def __init__(self, folder, postgres, **variables):
        if not shutil.which("redis-server"):
            pytest.skip("redis-server is not on PATH")
        redis_port, ports = free_port(), {"web-1": free_port(), "web-2": free_port()}
        redis_url = f"redis://127.0.0.1:{redis_port}"
        self.shell = ForkedDesk(folder, DATABASE_URL=postgres.url, REDIS_URL=redis_url, **variables)
        self.folder, self.postgres, self.running = folder, postgres, {}
        self.urls = [f"http://127.0.0.1:{port}" for port in ports.values()]
        self.http = httpx.Client(trust_env=False, timeout=30)
        serve = [*self.shell.program, "serve"]
        self.commands = {
            "redis": ["redis-server", "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""],
            **{name: [*serve, "web", "--port", str(port)] for name, port in ports.items()},
            **{f"{queue}-{number}": [*serve, queue] for queue in ("orders", "cycles") for number in (1, 2)},
            **{f"watcher-{number}": [*self.shell.program, "watch"] for number in (1, 2)},
            **{f"beat-{number}": [*serve, "beat"] for number in (1, 2)},
            **{queue: [*serve, queue] for queue in ("slow", "models")},
        }

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in reversed(self.running.values()):
            process.kill()
            process.wait()
        self.http.close()
        for log in sorted(self.folder.glob("*.log")):
            print(f"--- {log.name}\n{log.read_text()[-3000:]}")  # pytest shows it when the test fails.

    def start(self, name):
        if name == "postgresql":
            self.postgres.start()
            return
        with open(self.folder / f"{name}.log", "a") as log:
            self.running[name] = subprocess.Popen(
                self.commands[name],
                cwd=self.folder,
                env=self.shell.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,  # As under `up` or systemd.
            )

    def kill(self, name):
        if name == "postgresql":
            self.postgres.crash()
        else:
            self.running[name].kill()
            self.running[name].wait()

    def await_health(self):
        wait_for(lambda: all(self.status(f"{url}/healthz") == 200 for url in self.urls), "both web servers")
        assert [name for name, process in self.running.items() if process.poll() is not None] == []

    def status(self, url, method="GET", **options):
        with suppress(httpx.TransportError):
            return self.http.request(method, url, **options).status_code

    def column(self, query):
        with psycopg.connect(self.postgres.url) as link:
            return [row[0] for row in link.execute(query)]
