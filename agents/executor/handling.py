"""What the executor does with each message."""

import threading
from collections.abc import Callable, Sequence
from functools import partial

from django.db import transaction

from agents import log_context
from agents.errors import DutchbookError
from agents.execution import decisions, orders, placing, sending, starting, statuses
from agents.executor.windows import OpenWindows
from agents.marketdata import opportunities
from agents.marketdata.handover import Approved, Closed, Message, Window
from agents.models import Agent, Opportunity, Order, Trade, TradeStatus
from agents.platform import clock, commands
from agents.platform.leases import Lease
from agents.strategy import fast_path, lifecycle
from agents.strategy.fast_path import Opened, Overtaken
from agents.strategy.quotes import Quoter

# How often a window that keeps moving is sized again, and how often its opportunity is looked for.
MOST_TRIES, MOST_LOOKS = 3, 10

Runner = Callable[[Callable[[], None]], object]


class Executor:
    """`now` runs what sends orders, and `later` what can wait for them. Either may use another thread."""

    def __init__(self, now: Runner, later: Runner) -> None:
        self._now, self._later = now, later
        self._windows = OpenWindows()
        self._turn = threading.Lock()
        self._warm: list[Quoter] = []

    def handle(self, message: Message) -> None:
        if isinstance(message, Approved):
            self._now(partial(self._start, message.trade_id))
        elif isinstance(message, Closed):
            self._windows.close(message)
        elif self._windows.add(message):
            self._now(partial(self._offer, message))

    def warm_up(self) -> None:
        """Read the rules and balances of the live agents in AUTO, ready for the next window."""
        live = fast_path.agents_in_auto().filter(funds=Agent.Funds.LIVE)
        self._warm = [
            Quoter(agent).warmed() for agent in live if not lifecycle.must_check_wallet(agent, "look")
        ]

    def on_order_news(self, order_hash: str) -> None:
        self._later(partial(_take_news, order_hash))

    def _offer(self, window: Window) -> None:
        warm = [quoter for quoter in self._warm if quoter.agent.feed_id == window.feed_id]
        for quoter in warm:
            self._take(quoter.agent, window, quoter)
        others = fast_path.agents_in_auto().filter(feed=window.feed_id)
        for agent in others.exclude(pk__in=[quoter.agent.pk for quoter in warm]):
            if lifecycle.must_check_wallet(agent, "look"):
                self._later(partial(_leave_to_a_cycle, agent, window))
            else:
                self._now(partial(self._take, agent, window))

    def _take(self, agent: Agent, window: Window, warm: Quoter | None = None) -> None:
        try:
            opened = self._open(agent, window, warm)
        except DutchbookError as refusal:
            if self._windows.is_new_refusal(window, agent.pk, str(refusal)):
                self._later(partial(_record, agent, window, refusal))
            return
        self._later(partial(_record, agent, window, opened.trade))
        if opened.lease:
            self._send(opened.trade, opened.lease, opened.batch)

    def _send(self, trade: Trade, lease: Lease, batch: Sequence[Order]) -> None:
        """Send a committed batch. If it is the whole basket and has matched, its booking can wait."""
        with lease.kept_alive():
            replies = placing.post(trade, batch)
        book = partial(orders.record_replies, trade, replies)
        if len(trade.batches) == 1 and replies.have_all_matched:
            self._later(partial(self._execute, trade, lease, book))
        else:
            self._execute(trade, lease, book)

    def _open(self, agent: Agent, window: Window, warm: Quoter | None, tries: int = MOST_TRIES) -> Opened:
        newest = partial(self._windows.newest, window)
        try:
            return fast_path.open_window(agent, window, newest=newest, turn=self._turn, warm=warm)
        except Overtaken:
            if tries > 1 and (moved := newest()):
                return self._open(agent, moved, warm, tries - 1)
            raise

    def _start(self, trade_id: int) -> None:
        approved = Trade.objects.filter(pk=trade_id, status=TradeStatus.APPROVED)
        if trade := approved.select_related("agent__feed").prefetch_related("markets").first():
            trade = decisions.expire_if_due(trade)
            if lease := statuses.claim(trade):
                self._execute(trade, lease, partial(starting.start, trade, lease))

    def _execute(self, trade: Trade, lease: Lease, first_step: Callable[[], object]) -> None:
        """Take a first step, and send the legs that are left. Its graph then takes the trade over."""
        has_matched = False
        try:
            with log_context.about(agent=trade.agent_id, trade=trade.pk), lease.kept_alive():
                first_step()
                trade = lease.row.select_related("agent__feed").prefetch_related("markets").get()
                while trade.status == TradeStatus.EXECUTING and sending.send_next_batch(trade, lease):
                    pass
                has_matched = sending.has_all_matched(trade)
        finally:
            if has_matched:
                self._later(partial(_hand_back, trade, lease))
            else:
                _hand_back(trade, lease)


@transaction.atomic
def _hand_back(trade: Trade, lease: Lease) -> None:
    lease.release()
    statuses.wake(trade)


def _take_news(order_hash: str) -> None:
    if order := Order.objects.filter(hash=order_hash).select_related("trade__agent__feed", "market").first():
        orders.take_news(order)


def _record(agent: Agent, window: Window, outcome: Trade | DutchbookError) -> None:
    if opportunity := _stored(agent, window):
        fast_path.record_outcome(agent, opportunity, outcome)


def _leave_to_a_cycle(agent: Agent, window: Window) -> None:
    if _stored(agent, window):
        commands.request(agent, "look")


def _stored(agent: Agent, window: Window) -> Opportunity | None:
    """The window's opportunity, which the watcher stores a moment after it has told of it."""
    for _ in range(MOST_LOOKS):
        if opportunity := opportunities.at(agent.feed, window.group_key, window.seen_at):
            return opportunity
        clock.sleep(0.05)
    return None
