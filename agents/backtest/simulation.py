"""One trial. It writes to the database as a desk does, so it runs in a scratch one: see `worker`."""

from collections import deque
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise

from django.contrib.auth.models import User
from django.db.models import Min

from agents import tasks
from agents.backtest.results import Result, Sample, Trial
from agents.errors import Refused
from agents.execution import attention, decisions, statuses, syncing
from agents.marketdata import catalogue
from agents.marketdata.watcher.fast import FastPass
from agents.marketdata.watcher.slow import SlowPass
from agents.models import Agent, Fill, Order, Trade, TradeStatus
from agents.money import CENT, ZERO, total
from agents.platform import clock, dispatch, venues
from agents.portfolio import metrics
from agents.risk import halts, rule_files
from agents.strategy import cycles, hiring, schedule
from agents.venues.feed import FeedError
from agents.venues.replay import ReplayFeed

# The slow pass is asked this often whether it has anything to do.
SLOW_TICK = timedelta(seconds=5)


def simulate(trial: Trial) -> Result:
    feed, queued = ReplayFeed(trial.recording, trial.latency), deque[tuple[str, dict[str, int]]]()
    with clock.replaced(feed.now), dispatch.replaced(lambda task, ids: queued.append((task, ids))):
        stored = catalogue.ensure_feed(feed.header.feed)
        with venues.replaced(stored, feed):
            return _Simulation(trial, feed, queued).run()


class _Simulation:
    def __init__(self, trial: Trial, feed: ReplayFeed, queued: deque[tuple[str, dict[str, int]]]) -> None:
        self.trial, self.feed, self.queued = trial, feed, queued
        # Two, for trades that need two people.
        self.people = [User.objects.create_superuser(name) for name in ("first", "second")]
        self.agent = hiring.hire(
            self.people[0],
            trial.agent,
            feed.header.feed,
            capital=trial.bankroll,
            mode=Agent.Mode.OVERSIGHT,
            interval=trial.interval,
        )
        if trial.rules:
            rule_files.import_rules(self.people[0], trial.rules, dry_run=False)
        self.samples = [Sample(feed.now(), ZERO, ZERO)]
        # When each waiting trade, by id and status, gets its answer. None once it has had it.
        self.answers: dict[tuple[int, str], datetime | None] = {}

    def run(self) -> Result:
        slow, fast = SlowPass(self.agent.feed), FastPass(self.agent.feed)
        slow_at = desk_at = self.feed.now()
        catalogue_version = 0
        while True:
            with suppress(FeedError):
                if self.feed.now() >= slow_at:
                    slow_at = self.feed.now() + SLOW_TICK
                    # The recorder has already waited for the catalogue, so it is not waited for twice.
                    if catalogue_version != self.feed.catalogue_version:
                        catalogue_version, slow.due_at = self.feed.catalogue_version, self.feed.now()
                    for index in slow.indexes():
                        fast.adopt(index)
                fast.step(0)
            if self.queued or self.feed.now() >= desk_at:
                desk_at = self._work()
            if (change_at := self.feed.next_change_at) is None:
                break
            self.feed.advance(min(change_at, desk_at))
        with suppress(FeedError):
            syncing.sync(self.agent)
        cycles.redeem_resolved(self.agent)
        self._drain()
        self._sample()
        return self._result()

    def _work(self) -> datetime:
        """Run all that is due, and return when the next thing is."""
        schedule.request_due()
        statuses.wake_due()
        self._drain()
        self._answer()
        self._sample()
        self.agent.refresh_from_db()
        due = (
            Trade.objects.aggregate(at=Min("due_at"))["at"],
            self.agent.next_cycle_at,
            *self.answers.values(),
        )
        return min(filter(None, due), default=self.feed.now() + self.trial.interval)

    def _drain(self) -> None:
        while self.queued:
            task, ids = self.queued.popleft()
            getattr(tasks, task)(**ids)

    def _answer(self) -> None:
        """Simulate a person who approves everything after a fixed delay."""
        waiting = Trade.objects.filter(status__in=[TradeStatus.PENDING, TradeStatus.NEEDS_ATTENTION])
        trades = {(trade.pk, trade.status): trade for trade in waiting.in_running_order()}
        self.answers = {key: self.answers.get(key, self.feed.now() + self.trial.delay) for key in trades}
        for key, trade in trades.items():
            if (at := self.answers[key]) and at <= self.feed.now():
                try:
                    self._decide(trade)
                    del self.answers[key]
                except Refused:
                    # It no longer fits a limit, and is left to expire.
                    self.answers[key] = None
                self._drain()

    def _decide(self, trade: Trade) -> None:
        if trade.status == TradeStatus.PENDING:
            for person in self.people[: trade.approvals_needed]:
                decisions.approve(person, trade)
        elif choices := attention.situation_of(trade).choices:
            attention.choose(self.people[0], trade, max(choices, key=lambda choice: choice.result).name)

    def _sample(self) -> None:
        now = metrics.of(self.agent)
        sample = Sample(self.feed.now(), now.total_profit, now.invested + now.reserved_cash)
        if sample[1:] != self.samples[-1][1:]:
            self.samples.append(sample)

    def _result(self) -> Result:
        samples = (*self.samples, self.samples[-1]._replace(at=self.feed.now()))
        tick = timedelta(milliseconds=1)
        area = total(a.locked * ((b.at - a.at) // tick) for a, b in pairwise(samples))
        openings = Trade.objects.filter(kind=Trade.Kind.OPEN)
        return Result(
            delay_seconds=self.trial.delay.total_seconds(),
            started_at=samples[0].at,
            ended_at=samples[-1].at,
            profit=samples[-1].profit,
            realised_profit=metrics.of(self.agent).realised_profit,
            fees=total(fill.fee for fill in Fill.objects.all()),
            peak_locked=max(sample.locked for sample in samples),
            average_locked=(area / max((samples[-1].at - samples[0].at) // tick, 1)).quantize(CENT),
            opportunities=self.agent.feed.opportunities.count(),
            proposed=openings.count(),
            filled=openings.filter(status=TradeStatus.FILLED).count(),
            expired=openings.filter(status=TradeStatus.EXPIRED).count(),
            failed_legs=sum(order.filled < order.shares for order in Order.objects.prefetch_related("fills")),
            open_positions=self.agent.positions.filter(closed_at=None).count(),
            halted=halts.why_halted(self.agent),
            samples=samples,
        )
