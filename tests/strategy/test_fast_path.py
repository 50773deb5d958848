"""A window's way from the watcher to the exchange, through the executor."""

from datetime import timedelta
from decimal import Decimal
from threading import Event

import pytest
from django.db import connection

from agents.execution import decisions, kill_switch
from agents.marketdata import trust
from agents.marketdata.watcher.fast import FastPass
from agents.marketdata.watcher.slow import SlowPass
from agents.models import AgentCommand, Opportunity, Order, Trade
from agents.platform import priority, venues
from agents.risk import pauses
from agents.strategy import hiring, quotes
from agents.venues.paper import PaperBroker
from agents.venues.polling import PollingStream
from tests.exchange.faults import lose_reply
from tests.exchange.matching import Fate
from tests.running_desk import wait_for


@pytest.fixture(autouse=True)
def streamed(monkeypatch):
    monkeypatch.setattr(PollingStream, "healthy", lambda stream, market: True)


@pytest.fixture
def auto(bench):
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    bench.start_executor()
    return bench


def watcher(bench):
    """One that goes on, as a step of it tells only of what has changed since the last."""
    fast = FastPass(bench.stored)
    for index in SlowPass(bench.stored).indexes():
        fast.adopt(index)
    fast.step(0)
    return fast


def test_a_window_is_traded_without_a_cycle_a_second_solve_or_a_second_read(live, monkeypatch):
    live.adjust(mode="auto")
    live.start_executor()
    live.executor.warm_up()
    live.exchange.markets.race(size=50)
    live.watch()
    reads = len(live.exchange.seen("POST /books"))
    monkeypatch.setattr(quotes, "best_basket", None)
    assert not AgentCommand.objects.exists()
    live.work()
    trade = Trade.objects.get()
    assert (trade.status, trade.actual_profit, trade.opportunity) == ("filled", 10, Opportunity.objects.get())
    assert len(live.exchange.seen("POST /books")) == reads
    assert (live.verdict, live.audit()) == (f"Proposed as {trade}.", [])


def test_a_trade_and_its_first_order_are_one_commit(auto, monkeypatch):
    def commit():
        really_commit()
        states.append((Trade.objects.count(), Order.objects.count()))

    states, really_commit = [], connection.commit
    auto.race()
    auto.watch()
    monkeypatch.setattr(connection, "commit", commit)
    auto.work()
    assert states[0] == (1, 1)


def test_a_burst_is_limited_by_money_and_not_by_a_count(auto):
    auto.rule(max_exposure=5 * (92 + 25))
    for number in range(7):
        auto.race(f"race{number}")
    auto.watch()
    auto.work()
    assert Trade.objects.filter(status="filled").count() == 5
    assert ["exposure limit" in verdict.reason for verdict in auto.agent.verdicts.all()].count(True) == 2


def test_a_cycle_counts_only_the_trades_that_wait_for_a_person(bench):
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    bench.rule(trades_per_cycle=1, approval_amount=100)
    for number, size in enumerate((300, 200, 50, 50)):
        bench.race(f"race{number}", size=size)
    assert [trade.status for trade in bench.cycle()] == ["pending", "filled", "filled"]


@pytest.mark.parametrize(("bids", "shares"), [({"0.40": 100}, None), ({"0.55": 40}, 40)])
def test_a_window_that_the_next_frame_takes_back_is_not_sent_as_it_was(auto, bids, shares):
    auto.race()
    fast = watcher(auto)
    auto.price("race-b", bids, {"0.57": 100})
    fast.step(0)
    auto.work()
    assert [order.shares for order in Order.objects.all()] == ([shares] * 2 if shares else [])
    assert shares or auto.verdict == "Its prices moved back before an order could go."
    assert auto.audit() == []


def test_books_that_no_socket_vouches_for_or_that_have_waited_are_read_again(auto, monkeypatch):
    monkeypatch.setattr(PaperBroker, "send", None)
    for name, healthy, seconds in (("polled", False, 0), ("late", True, 3)):
        monkeypatch.setattr(PollingStream, "healthy", lambda stream, market, healthy=healthy: healthy)
        auto.race(name)
        auto.watch()
        auto.price(f"{name}-a", "0.40", "0.42")
        auto.wait(seconds=seconds)
    assert not Trade.objects.exists()


@pytest.mark.parametrize(
    "meddle",
    [
        lambda bench: kill_switch.halt(bench.admin),
        lambda bench: trust.distrust(bench.admin, bench.stored.relations.get()),
        lambda bench: bench.rule(agent=bench.agent, decision="watch"),
        lambda bench: bench.rule(agent=bench.agent, max_trade=Decimal("0.50")),
        lambda bench: bench.rule(trades_per_cycle=0),
        lambda bench: bench.rule(min_profit=11),
        lambda bench: bench.adjust(mode="manual"),
        lambda bench: pauses.pause(bench.agent, bench.stored.markets.all(), "A loss.", None),
    ],
)
def test_what_has_changed_since_the_executor_warmed_up_holds(live, meddle):
    live.adjust(mode="auto")
    live.start_executor()
    live.executor.warm_up()
    live.exchange.markets.race(size=50)
    live.watch()
    meddle(live)
    live.work()
    assert (Trade.objects.count(), live.agent.verdicts.get().proposed) == (0, False)


def test_a_basket_is_sized_again_on_the_cash_that_the_one_before_it_left(live):
    live.adjust(mode="auto")
    live.rule(agent=live.agent, max_exposure=92 + 25 + 45 + 25)
    live.start_executor()
    live.executor.warm_up()
    for _ in range(2):
        live.exchange.markets.race(size=50)
    live.watch()
    live.work()
    assert [(trade.status, trade.max_cost) for trade in Trade.objects.all()] == [
        ("filled", 92),
        ("filled", 45),
    ]


def test_a_trade_that_needs_a_person_waits_and_its_approval_takes_the_same_path(auto):
    auto.rule(approval_amount=10)
    auto.race()
    auto.watch()
    auto.work()
    trade = Trade.objects.get(status="pending", orders=None)
    decisions.approve(auto.admin, trade)
    [(name, task)] = auto.queued
    assert name == "executor"
    auto.queued.clear()
    task["work"]()
    assert trade.orders.filter(status="done").count() == 2
    auto.work()
    assert (Trade.objects.get().status, auto.audit()) == ("filled", [])


def test_with_its_messages_dropped_the_desk_still_trades_only_later(auto):
    auto.drops_messages = True
    auto.race()
    auto.watch()
    auto.work()
    assert not Trade.objects.exists()
    auto.wait(seconds=auto.agent.interval.total_seconds())
    auto.wait(seconds=1)
    assert (Trade.objects.get().status, auto.audit()) == ("filled", [])


def test_a_wallet_that_has_not_been_checked_lately_is_checked_first(live):
    live.adjust(mode="auto")
    live.start_executor()
    live.exchange.markets.race(size=50)
    live.account.cash -= 10**6 * 500
    live.time += timedelta(seconds=100)
    live.watch()
    live.work()
    assert (live.agent.is_short, Trade.objects.count()) == (True, 0)


def test_the_user_stream_settles_an_order_whose_reply_was_lost_with_no_look_up(live):
    stop, news = Event(), []
    live.start_executor()
    venues.broker_of(live.agent).stay_ready(news.append, stop)
    try:
        wait_for(lambda: live.exchange.engine.listeners, "the user stream")
        live.exchange.markets.race(size=50)
        [trade] = live.cycle()
        live.exchange.faults.add("POST /order", lose_reply)
        live.exchange.engine.fates.append(Fate(unsettled=1))
        decisions.approve(live.admin, trade)
        live.queued.popleft()[1]["work"]()
        live.queued.clear()
        assert Order.objects.get().status == "unknown"

        live.exchange.engine.finish()
        wait_for(lambda: len(news) >= 3, "the order's events")
        live.executor.on_order_news(news[0])
        live.queued.popleft()[1]["work"]()
        order = Order.objects.get()
        assert (order.status, order.filled, order.fills.get().status) == ("done", 50, "confirmed")
        assert not live.exchange.seen("GET /data/trades")
        live.work()
    finally:
        stop.set()
    assert (live.finish(trade).status, live.audit()) == ("filled", [])


def test_a_trades_graph_stands_aside_for_urgent_work_but_not_for_ever(bench, monkeypatch):
    waits = []
    monkeypatch.setattr(priority, "STAND_ASIDE", 0)
    bench.race()
    [trade] = bench.cycle()
    priority.count_urgent(1)
    try:
        really_wait = priority.await_quiet
        monkeypatch.setattr(
            priority, "await_quiet", lambda seconds: really_wait(waits.append(seconds) or seconds)
        )
        assert bench.approve(trade).status == "filled"
    finally:
        priority.count_urgent(-1)
    assert waits
    assert max(waits) <= 0
