import time
from contextlib import suppress
from ipaddress import ip_address
from threading import Thread
from typing import Any

from channels import layers
from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection

from agents import extras
from agents.management import base
from agents.management.database import database_errors_explained
from agents.models import Agent
from agents.ops import health
from agents.strategy.hiring import ensure_paper_agent
from project.environment import home
from project.launcher.children import desk_processes
from project.launcher.deaths import DeathReporter
from project.launcher.first_run import create_first_admin
from project.launcher.lock import only_desk_in
from project.launcher.ports import DEFAULT_PORT, LOOPBACK, address, host_address, port_number, require_free
from project.launcher.readiness import problems_at
from project.launcher.redis_server import chosen_redis
from project.launcher.supervisor import Supervisor
from project.launcher.upgrading import upgrade
from project.redis_clients import channel_layers

PATIENCE_SECONDS = 60


class Command(base.Command):
    help = "Start the whole desk, with a paper agent. Ctrl-C stops it."
    needs_database = False  # It sets the database up itself.
    prints_json = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--port",
            type=port_number,
            default=DEFAULT_PORT,
            help="the dashboard's port (default: %(default)s)",
        )
        parser.add_argument(
            "--host",
            type=host_address,
            default=LOOPBACK,
            help="the IP address to listen on (default: %(default)s, this machine only)",
        )
        parser.add_argument(
            "--feed",
            default="demo",
            metavar="demo|polymarket|PATH",
            help="simulated markets (the default), real ones, or the folder of a recording",
        )
        parser.add_argument(
            "--mode",
            type=str.lower,
            choices=["auto", "oversight", "manual"],
            help="the agent's mode (default: as it was, and for a new agent as POLY_MANUAL_APPROVAL says)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = options["host"], options["port"]
        url = settings.DUTCHBOOK_URL or address(host, port)
        with only_desk_in(home, address=address(host, port), say=self.say):
            require_free(port, host)
            if not ip_address(host).is_loopback:
                self.say(f"Listening on {host} without encryption. Keep that to a private network.")
            with chosen_redis(home, self.say) as (redis_url, servers), DeathReporter() as reporter:
                children = [*servers, *desk_processes(host=host, port=port, redis_url=redis_url)]
                supervisor = Supervisor(
                    children, say=self.say, on_death=reporter.died, on_steady=reporter.stayed_up
                )
                use_redis(None)  # It may have yet to start. The first sweep finds the work.
                self.prepare(options)
                use_redis(redis_url)
                Thread(target=self.announce, args=[host, port, url], daemon=True).start()
                supervisor.run()
        self.say("Stopped.")

    def prepare(self, options: base.Options) -> None:
        with database_errors_explained():
            upgrade(home, self.say)
            health.forget()
            create_first_admin(self.say)
            agent = ensure_paper_agent(self.actor(options), options["feed"], options["mode"])
        if agent.lifecycle in (Agent.Lifecycle.STOPPING, Agent.Lifecycle.STOPPED):
            self.say(f"The agent '{agent}' was fired, and stays so until you hire it again.")
        else:
            self.say(f"The agent '{agent}' trades paper funds, in {agent.mode.upper()} mode.")
        if settings.MODEL_ENDPOINT and not extras.has_models():
            self.say(extras.needs_models("The language model that DUTCHBOOK_MODEL names"))
        self.say(f"The desk's data is in {home.path}.")
        connection.close()

    def announce(self, host: str, port: int, url: str) -> None:
        said_at = time.monotonic()
        while problems := problems_at(host, port):
            if time.monotonic() - said_at > PATIENCE_SECONDS:
                self.say(f"Still starting. {' '.join(problems)}")
                said_at = time.monotonic()
            time.sleep(0.2)
        self.say(f"Dutchbook is running at {url}  (Ctrl-C stops it)")

    def say(self, message: str) -> None:
        with suppress(OSError):  # A closed terminal must not get in the way of a clean stop.
            self.stdout.write(message)
            self.stdout.flush()


def use_redis(url: str | None) -> None:
    """Point this process at Redis, which had no address yet when the settings were read."""
    settings.REDIS_URL = url
    settings.CHANNEL_LAYERS = channel_layers(url)
    layers.channel_layers.backends.clear()
