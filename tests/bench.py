"""A whole desk in one process: the real database, graphs and paper broker, on a scripted feed."""

from collections import deque
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest
from django.contrib.auth.models import Group, User

from agents import tasks
from agents.access import permissions
from agents.execution import decisions
from agents.executor.handling import Executor
from agents.marketdata import catalogue, handover
from agents.marketdata.watcher.fast import FastPass
from agents.marketdata.watcher.slow import SlowPass
from agents.markets.market import Resolution
from agents.models import Rule, Trade
from agents.ops import audit
from agents.platform import bus, clock, commands, dispatch, venues
from agents.portfolio import ledger
from agents.strategy import hiring
from agents.venues.feed import FeedError
from agents.venues.polling import PollingStream
from tests.factories import NOW, book, market


class ScriptedFeed:
    def __init__(self, now):
        self.now = now
        self.markets = {}
        self.prices = {}
        self.down = False

    def catalogue(self):
        yield [each for each in self.markets.values() if not each.closed]

    def refresh(self, markets):
        return [self.markets[each.id] for each in markets]

    def books(self, markets):
        if self.down:
            raise FeedError("The feed is down.")
        return {m.id: book(m.id, *self.prices[m.id], at=self.now()) for m in markets if m.id in self.prices}

    def stream(self):
        return PollingStream(self, 0)


class Bench:
    """Tasks wait in `queued` until `work()` runs them, and time moves only by `wait()`."""

    def __init__(self):
        self.time = NOW
        self.queued = deque()
        self.feed = ScriptedFeed(lambda: self.time)
        self.admin = permissions.vouch_for(User.objects.first() or User.objects.create_superuser("admin"))
        self.agent = None

    def __enter__(self):
        self.stack = ExitStack()
        self.stack.enter_context(clock.replaced(lambda: self.time))
        self.stack.enter_context(dispatch.replaced(lambda *task: self.queued.append(task)))
        self.stored = catalogue.ensure_feed("demo")
        self.stack.enter_context(venues.replaced(self.stored, self.feed))
        return self

    def __exit__(self, *exception):
        self.stack.close()

    def hire(self, name="trader", converts=False, **options):
        """Unless asked, it does not convert, so that a race stays held."""
        self.agent = hiring.hire(self.admin, name, converts=converts, **options)
        self.work()
        return self.agent

    def start_executor(self):
        """From now on windows and approvals take the fast path. Its work is queued as tasks are."""

        def queue(work):
            self.queued.append(("executor", {"work": work}))

        def publish(channel, message):
            if channel == handover.EXECUTOR and not self.drops_messages:
                self.executor.handle(handover.read(message))
            return int(channel == handover.EXECUTOR)

        self.executor, self.drops_messages = Executor(queue, queue), False
        self.stack.enter_context(bus.replaced(publish))

    def person(self, name, role="approver", *, shared=True):
        user = permissions.vouch_for(User.objects.create_user(name))
        if role == "approver":
            user.groups.add(Group.objects.get_or_create(name=permissions.APPROVERS)[0])
        if shared:
            self.agent.shared_with.add(user)
        return user

    def rule(self, scope="global", target="", agent=None, **values):
        feed = None if scope == "global" else self.stored
        return Rule.objects.update_or_create(
            scope=scope, target=target, agent=agent, feed=feed, caused_by=None, defaults=values
        )[0]

    def list(self, id, bids=(), asks=(), **fields):
        self.feed.markets[id] = market(id, **fields)
        self.price(id, bids, asks)

    def price(self, id, bids=(), asks=()):
        self.feed.prices[id] = (bids, asks)

    def race(self, name="race", bid="0.55", ask="0.57", size=100, **fields):
        """Two rivals, of which at most one wins. As it comes, NO on both costs $90 and pays $100."""
        for rival in "ab":
            self.list(f"{name}-{rival}", {bid: size}, {ask: size}, event=name, neg_risk_group=name, **fields)

    def change(self, id, **fields):
        self.feed.markets[id] = replace(self.feed.markets[id], **fields)

    def resolve(self, id, yes):
        payouts = (Decimal(yes), 1 - Decimal(yes))
        self.change(id, payouts=payouts, resolution=Resolution.RESOLVED, closed=True, tradable=False)

    def watch(self):
        """One slow pass and one fast pass."""
        fast = FastPass(self.stored)
        for index in SlowPass(self.stored).indexes():
            fast.adopt(index)
        fast.step(0)

    def work(self):
        while self.queued:
            name, arguments = self.queued.popleft()
            arguments["work"]() if name == "executor" else getattr(tasks, name)(**arguments)
        if self.agent:
            self.agent.refresh_from_db()

    def wait(self, **duration):
        """Let time pass, and beat's sweeps run once."""
        self.time += timedelta(**duration)
        tasks.sweep()
        tasks.sweep_orders()
        self.work()

    def cycle(self):
        """Watch, run one cycle and all that follows from it, and return the trades that it queued."""
        known = list(Trade.objects.values_list("pk", flat=True))
        self.watch()
        commands.request(self.agent, "cycle")
        self.work()
        return list(self.agent.trades.exclude(pk__in=known).order_by("pk"))

    def approve(self, trade, actor=None):
        decisions.approve(actor or self.admin, trade)
        self.work()
        trade.refresh_from_db()
        return trade

    def hold(self, name="race", **fields):
        """Open a position in a race, after which its prices come back into line."""
        self.race(name, **fields)
        [trade] = self.cycle()
        if trade.status == "pending":
            self.approve(trade)
        assert trade.status == "filled", trade.status_reason
        for rival in "ab":
            self.price(f"{name}-{rival}", "0.49", "0.51")
        return trade.position

    @property
    def cash(self):
        return ledger.cash(self.agent)

    @property
    def verdict(self):
        return self.agent.verdicts.latest("updated_at", "pk").reason

    def audit(self):
        return audit.run(self.agent).differences


@pytest.fixture
def bench(transactional_db, caplog):
    """A desk with one paper agent in OVERSIGHT. An error that a graph only logged fails the test."""
    with Bench() as bench:
        bench.hire()
        yield bench
    assert not [record.getMessage() for record in caplog.get_records("call") if record.exc_info]
