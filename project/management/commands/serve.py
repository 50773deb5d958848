import os
import signal
import sys
import time
import warnings
from collections.abc import Callable
from importlib import import_module
from threading import Event, Thread

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import connection

from agents.errors import DutchbookError
from agents.management import base
from agents.management.base import Options, argument, verb
from agents.management.database import database_errors_explained, has_pending_migrations
from agents.ops.watchdog import Watchdog
from project.celery import app
from project.environment import home, is_wallet_secret, read_variables
from project.launcher.ports import DEFAULT_PORT, LOOPBACK, host_address, port_number, require_free
from project.tuning import tune_orders, tune_web, tune_worker

THREADS = argument("--threads", type=int, default=4, help="how many tasks run at once (default: 4)")


class Command(base.Command):
    help = "Run one of the desk's processes. `up` runs them all, and `watch` too."
    needs_database = False  # Each verb loads its libraries first, and then waits for it.
    prints_json = False

    def handle(self, *args: object, **options: object) -> None:
        if settings.REDIS_URL is None:
            raise DutchbookError("Set REDIS_URL, so that the desk's processes can reach each other.")
        super().handle(*args, **options)

    @verb(
        "web",
        "Serve the dashboard.",
        argument(
            "--host",
            type=host_address,
            default=LOOPBACK,
            help="the address to listen on (default: %(default)s)",
        ),
        argument("--port", type=port_number, default=DEFAULT_PORT),
    )
    def web(self, options: Options) -> None:
        from daphne.endpoints import build_endpoint_description_strings
        from daphne.server import Server

        from dashboard.outage import remember_approvers
        from project.asgi import application
        from project.origins import admitting_own_addresses

        await_migrations()
        tune_web()
        require_free(options["port"], options["host"])
        endpoints = build_endpoint_description_strings(host=options["host"], port=options["port"])
        server = Server(admitting_own_addresses(application), endpoints=endpoints)
        Watchdog(each_round=remember_approvers).start()
        server.run()
        if server.abort_start:
            raise DutchbookError(f"The web server could not listen on port {options['port']}.")

    @verb("beat", "Send the sweeps that find due work.")
    def beat(self, options: Options) -> None:
        await_migrations()
        Watchdog("beat").start()
        app.Beat(quiet=True, redirect_stdouts=False).run()

    @verb("cycles", "Run the agents' cycles.", THREADS)
    def cycles(self, options: Options) -> None:
        import_module("agents.graphs.agent")  # Now, so that the first cycle does not wait for it.
        work("cycles", options["threads"])

    @verb("orders", "Execute trades. No other process is given the wallet's key.", THREADS)
    def orders(self, options: Options) -> None:
        os.environ.update(
            {name: value for name, value in read_variables(home).items() if is_wallet_secret(name)}
        )
        import_module("agents.graphs.trade")
        from agents.executor import service

        tune_orders()
        work("orders", options["threads"], beside=service.serve)

    @verb("slow", "Do what must never delay a trade, such as sending alerts.", THREADS)
    def slow(self, options: Options) -> None:
        work("slow", options["threads"], Watchdog())

    @verb("models", "Run the work of language and embedding models, which can take minutes.", THREADS)
    def models(self, options: Options) -> None:
        # Embedding a catalogue must not take the processor from the watcher. And as its tasks can hold
        # every thread for minutes, it shows that it is alive from another.
        work("models", options["threads"], Watchdog("models"), niceness=10)

    @verb("chat", "Run the Telegram bot.")
    def chat(self, options: Options) -> None:
        from agents.ops.chat.bot import Bot

        if not settings.TELEGRAM_TOKEN:
            raise DutchbookError("Set DUTCHBOOK_TELEGRAM_TOKEN to the token that BotFather gave you.")
        await_migrations()
        Watchdog("chat").start()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: sys.exit())
        Bot().run()


def await_migrations() -> None:
    with database_errors_explained():
        if has_pending_migrations():
            print("Waiting for `dutchbook upgrade` to bring the database up to date.", flush=True)
        while has_pending_migrations():
            time.sleep(0.25)
    connection.close()


def work(
    queue: str,
    threads: int,
    watchdog: Watchdog | None = None,
    *,
    niceness: int = 0,
    beside: Callable[[Event], None] | None = None,
) -> None:
    """Run a Celery worker. `beside` runs on a thread of its own, until the event that it is given is set."""
    import_module("agents.tasks")
    await_migrations()
    if watchdog:
        watchdog.start()
    os.nice(niceness)
    tune_worker()
    # Celery warns root about pickled messages, and this app accepts only JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    worker = app.Worker(
        hostname=f"{queue}@{os.getpid()}",
        queues=[queue],
        pool="threads",
        concurrency=threads,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    stop = Event()
    companion = Thread(target=beside, args=[stop], name=queue, daemon=True)
    companion.start()
    worker.start()
    stop.set()
    companion.join()
    sys.exit(worker.exitcode)
