"""An orders worker in this process, which can die or freeze after any commit and on either side of a send."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from unittest import mock

from django.db import connection, connections

from agents import tasks
from agents.execution import statuses
from agents.execution.statuses import LEASE
from agents.models import Order, Trade
from agents.platform.leases import LeaseLost
from agents.venues.polymarket.broker import PolymarketBroker


class Death(BaseException):
    """Nothing in the desk catches it, and nothing that runs after it reaches the database."""


def elsewhere(work):
    """Do the work as another process would, on a connection of its own, and wait for it."""

    def run():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run).result()


def under_way():
    """The trade that was last approved."""
    return Trade.objects.exclude(decided_at=None).exclude(status="rejected").latest("pk")


class Worker:
    """`mishaps` holds, by the number of a step, what happens at it, such as `die`, `freeze` or `twin`."""

    def __init__(self, bench):
        self.bench = bench
        self.mishaps = {}
        self.steps = []
        self.before_reply = lambda: None
        self._dead = False

    def run(self, work):
        link, send = connections["default"], PolymarketBroker.send_batch
        commit, thread = link.commit, threading.current_thread()
        self._dead = False

        def committing():
            commit()
            self._step("a commit")

        def sending(broker, batch):
            if threading.current_thread() is not thread:
                return send(broker, batch)
            assert not link.in_atomic_block
            assert all(Order.objects.get(hash=order.hash).signed == order.payload for order in batch)
            self._step("the start of a send")
            reports = send(broker, batch)
            self.before_reply()
            self._step("the end of a send")
            return reports

        with ExitStack() as stack:
            stack.enter_context(mock.patch.object(link, "commit", committing))
            stack.enter_context(mock.patch.object(PolymarketBroker, "send_batch", sending))
            stack.enter_context(link.execute_wrapper(self._execute))
            try:
                work()
            except LeaseLost:
                pass  # As the executor's threads do.
            except Death:
                link.rollback()

    def work(self):
        """Run the trade tasks and the executor's work that are queued, and drop the rest."""
        while self.bench.queued:
            name, arguments = self.bench.queued.popleft()
            if name == "run_trade":
                self.run(partial(tasks.run_trade, **arguments))
            elif name == "executor":
                self.run(**arguments)

    def wait(self, seconds):
        self.bench.time += timedelta(seconds=seconds)
        statuses.wake_due()
        self.work()

    def die(self):
        self._dead = True
        raise Death

    def freeze(self):
        """It stands still until its lease is over and another worker has had a turn, and then goes on."""
        self.bench.time += LEASE
        self.twin()

    def twin(self):
        """The same trade's task is delivered to another worker at this very moment."""
        elsewhere(lambda: tasks.run_trade(trade_id=under_way().pk))

    def _execute(self, execute, sql, *details):
        if self._dead:
            raise Death
        result = execute(sql, *details)
        if sql.startswith("UPDATE") and not connection.in_atomic_block:
            self._step("a commit")
        return result

    def _step(self, kind):
        self.steps.append(kind)
        if mishap := self.mishaps.pop(len(self.steps), None):
            mishap()
