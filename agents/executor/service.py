"""The executor's threads: one listens, many send, and one does what can wait."""

import gc
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from functools import cache

from django.db import DatabaseError, close_old_connections, connection

from agents.errors import DutchbookError
from agents.executor.handling import Executor
from agents.marketdata import handover
from agents.models import Agent
from agents.platform import periodic, priority, venues
from agents.platform.leases import Lease, LeaseLost
from agents.venues.polymarket.broker import PolymarketBroker

logger = logging.getLogger(__name__)

# How many baskets can be on their way at once.
SENDERS = 24
# How long a second executor stands by after the first has died.
LEASE = timedelta(seconds=10)
# In seconds: between rounds of keeping wallets ready, and the longest that other work waits for a burst.
READY_EVERY, LONGEST_WAIT = 2, 2.5


class Threads:
    """Runs urgent work at once, and the rest when none is under way, since both need the one processor."""

    def __init__(self) -> None:
        self._senders = ThreadPoolExecutor(SENDERS, thread_name_prefix="executor")
        self._clerk = ThreadPoolExecutor(1, thread_name_prefix="executor-later")

    def now(self, work: Callable[[], None]) -> None:
        priority.count_urgent(1)
        self._senders.submit(_run, work).add_done_callback(lambda _: priority.count_urgent(-1))

    def later(self, work: Callable[[], None]) -> None:
        # Once it is stopping, what is left over is found by the sweep.
        with suppress(RuntimeError):
            self._clerk.submit(_run_when_quiet, work, time.monotonic() + LONGEST_WAIT)

    def finish(self) -> None:
        """Wait for the baskets that are on their way, so that stopping leaves none half built."""
        self._senders.shutdown()
        self._clerk.shutdown()


def serve(stop: threading.Event) -> None:
    """Be the desk's one executor whenever no other is, until `stop` is set."""
    while not stop.is_set():
        try:
            if lease := periodic.claim("executor", length=LEASE):
                _serve_under(lease, stop)
        except LeaseLost:
            continue
        except DatabaseError as error:
            logger.warning("The executor cannot reach the database: %s", error)
            connection.close()
        except Exception:
            logger.exception("The executor failed, and starts again")
        stop.wait(1)


def _serve_under(lease: Lease, stop: threading.Event) -> None:
    threads, over = Threads(), threading.Event()
    executor = Executor(threads.now, threads.later)
    listener = threading.Thread(target=_listen, args=[executor, over], name="executor-listener", daemon=True)
    listener.start()
    try:
        while listener.is_alive() and not stop.is_set():
            lease.renew()
            with priority.yielding():
                executor.warm_up()
                _stay_ready(executor, over)
            stop.wait(READY_EVERY)
    finally:
        over.set()
        listener.join()
        threads.finish()
        with suppress(DatabaseError):
            lease.release()


def _listen(executor: Executor, over: threading.Event) -> None:
    for message in handover.messages(over):
        executor.handle(message)


def _stay_ready(executor: Executor, over: threading.Event) -> None:
    for agent in Agent.objects.running().filter(funds=Agent.Funds.LIVE):
        # A trade says why, if the venue still cannot be reached when it comes.
        with suppress(DutchbookError):
            if isinstance(broker := venues.broker_of(agent), PolymarketBroker):
                broker.stay_ready(executor.on_order_news, over)
                _freeze_sdk()


@cache
def _freeze_sdk() -> None:
    """Exempt what signing in has loaded from garbage collection, whose full pass holds up all threads."""
    gc.collect()
    gc.freeze()


def _run_when_quiet(work: Callable[[], None], deadline: float) -> None:
    priority.await_quiet(deadline - time.monotonic())
    _run(work)


def _run(work: Callable[[], None]) -> None:
    close_old_connections()
    try:
        work()
    except LeaseLost:
        pass
    except Exception:
        logger.exception("The executor failed, and leaves the work to the next cycle or sweep")
