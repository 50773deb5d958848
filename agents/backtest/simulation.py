"""One trial. It writes to the database as a desk does, so it runs in a scratch one: see `worker`."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import Min
from django.test.utils import override_settings

from agents import tasks
from agents.backtest import summary
from agents.backtest.given_relations import Overlay
from agents.backtest.idling import Idling
from agents.backtest.results import Result, Sample, Trial
from agents.errors import Refused
from agents.execution import attention, decisions, statuses, syncing
from agents.marketdata import catalogue
from agents.marketdata.watcher.fast import FastPass
from agents.marketdata.watcher.slow import SlowPass
from agents.models import Agent, Trade, TradeStatus
from agents.money import ZERO
from agents.platform import clock, dispatch, venues
from agents.portfolio import metrics
from agents.risk import rule_files
from agents.strategy import cycles, hiring, lifecycle, schedule
from agents.venues.feed import FeedError
from agents.venues.replay import ReplayFeed

# A catalogue arrives a page at a time, and is read no more often than this.
CRAWL_EVERY = timedelta(seconds=5)
NEVER = datetime.max.replace(tzinfo=UTC)

# Is told the share of the tape that is done, and whether any trade has been queued.
Report = Callable[[float, bool], None]
Queue = deque[tuple[str, dict[str, int]]]


def simulate(trial: Trial, report: Report = lambda *_: None, *, skip_idle: bool = True) -> Result:
    """Replay a trial. Without `skip_idle` it runs every cycle, which gives the same result more slowly."""
    feed, queued = ReplayFeed(trial.recording), Queue()
    with (
        clock.replaced(feed.now, feed.sleep),
        dispatch.replaced(lambda task, ids: queued.append((task, ids))),
        override_settings(DUTCHBOOK_ROUND_TRIP_MS=trial.latency / timedelta(milliseconds=1)),
    ):
        stored = catalogue.ensure_feed(feed.header.feed)
        with venues.replaced(stored, feed):
            return _Simulation(trial, feed, queued, skip_idle).run(report)


class _Simulation:
    def __init__(self, trial: Trial, feed: ReplayFeed, queued: Queue, skip_idle: bool) -> None:
        self.trial, self.feed, self.queued, self.skip_idle = trial, feed, queued, skip_idle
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
        self._open_account()
        for file in trial.rules:
            rule_files.import_rules(self.people[0], file, dry_run=False)
        self.slow, self.fast = SlowPass(self.agent.feed), FastPass(self.agent.feed, reports=False)
        self.overlay = Overlay(self.agent.feed, trial.relations)
        self.idling = Idling(self.agent, feed)
        self.samples = [Sample(feed.now(), ZERO, ZERO)]
        # When each waiting trade, by id and status, gets its answer. None once it has had it.
        self.answers: dict[tuple[int, str], datetime | None] = {}
        self.has_traded = False
        # The version of the catalogue that was last read, and the soonest that another may be.
        self.crawled, self.crawl_at = 0, feed.now()

    def run(self, report: Report) -> Result:
        desk_at = self.feed.now()
        while True:
            self._watch()
            if self.idling.holds_nothing and all(task == "recheck" for task, _ in self.queued):
                self._drain()  # New relations ask for these, and they are no reason to wake the agent.
            if self.queued or self.feed.now() >= desk_at or self.idling.is_disturbed():
                desk_at = self._work()
                self._watch(trust_may_have_changed=True)
            report(self.feed.share_read, self.has_traded)
            if self.queued:
                continue
            if (change_at := self.feed.next_change_at) is None:
                break
            self.feed.advance(min(change_at, desk_at, self._next_crawl()))
        with suppress(FeedError):
            syncing.sync(self.agent)
        cycles.redeem_resolved(self.agent)
        self._drain()
        self._sample()
        return summary.of(self.trial, self.agent, self.samples, self.feed)

    def _open_account(self) -> None:
        """Do what the agent's graph does on hiring. A quiet tape then never waits for LangGraph to load."""
        self.agent.commands.all().delete()
        self.queued.clear()
        lifecycle.check_credentials(self.agent)
        lifecycle.bootstrap(self.agent)
        schedule.end_cycle(self.agent.pk)
        self.agent.refresh_from_db()

    def _watch(self, *, trust_may_have_changed: bool = False) -> None:
        """Do the watcher's work on the frames that have passed."""
        crawl = self.feed.now() >= self._next_crawl()
        if crawl:
            self.crawled, self.crawl_at = self.feed.catalogue_version, self.feed.now() + CRAWL_EVERY
        if crawl or trust_may_have_changed:
            # The tape says when the catalogue changes, so the slow pass needs no schedule of its own.
            self.slow.due_at = self.feed.now() if crawl else NEVER
            indexes = list(self.slow.indexes())
            if crawl and self.overlay.apply():
                indexes += self.slow.indexes()
            if indexes:
                self.fast.adopt(indexes[-1])
        with suppress(FeedError):
            self.fast.step(0)

    def _next_crawl(self) -> datetime:
        return NEVER if self.crawled == self.feed.catalogue_version else self.crawl_at

    def _work(self) -> datetime:
        """Run all that is due, and return when the next thing is."""
        self.idling.count_skipped_cycles()
        schedule.request_due()
        statuses.wake_due()
        self._drain()
        self._answer()
        self._sample()
        self.agent.refresh_from_db()
        self.has_traded = self.has_traded or self.agent.trades.exists()
        due = (
            Trade.objects.aggregate(at=Min("due_at"))["at"],
            self.idling.next_cycle_that_matters() if self.skip_idle else self.agent.next_cycle_at,
            *self.answers.values(),
        )
        return min(filter(None, due), default=NEVER)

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
