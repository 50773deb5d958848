import time
from datetime import timedelta

import pytest

from agents.execution import sending
from agents.execution.statuses import LEASE
from agents.models import Agent
from agents.platform import leases
from agents.strategy import manual_trades
from agents.venues.broker import NOTHING_OFFERED, OrderReport
from agents.venues.paper import PaperBroker


def test_a_lease_outlasts_a_slow_call_but_not_its_worker(bench):
    row, length = Agent.objects.all(), timedelta(milliseconds=30)
    lease = leases.acquire(row, length=length)
    with lease.kept_alive():
        bench.time += timedelta(minutes=5)
        while row.get().lease_until < bench.time:
            time.sleep(0.01)
        assert leases.acquire(row) is None
    time.sleep(0.1)
    bench.time += length
    assert leases.acquire(row)
    with pytest.raises(leases.LeaseLost):
        lease.renew()


def test_a_fault_in_the_desks_own_code_raises_one_alarm_and_the_trade_goes_on_later(
    bench, monkeypatch, caplog
):
    bench.race()
    [trade] = bench.cycle()
    with monkeypatch.context() as broken:
        broken.setattr(sending, "settle", None)
        bench.approve(trade)
        bench.wait(seconds=5)
    assert trade.events.filter(kind="trade.fault", level="alarm").count() == 1
    bench.wait(seconds=LEASE.total_seconds())
    trade.refresh_from_db()
    assert trade.status == "filled"
    caplog.records.clear()


def test_an_alarm_is_raised_once_when_orders_stop_filling(bench, monkeypatch):
    monkeypatch.setattr(
        PaperBroker, "send", lambda broker, order: OrderReport("done", reason=NOTHING_OFFERED)
    )
    # A person's trades, because the loop guard would halt the agent's own sooner.
    bench.rule(trades_per_cycle=0)
    for number in range(11):
        bench.race(f"race{number}")
    bench.cycle()
    for number in range(11):
        bench.approve(
            manual_trades.open_markets(bench.admin, bench.agent, [f"race{number}-a", f"race{number}-b"])
        )
    [alarm] = bench.agent.events.filter(kind="agent.fill_rate")
    assert alarm.message == f"Only 0 of the last 10 orders filled. {NOTHING_OFFERED}"


def test_a_worker_that_wakes_after_another_has_repaired_its_trade_sends_nothing(bench, monkeypatch):
    def send(broker, order):
        sent.append(order.request.market.id)
        if len(sent) == 1:
            stale.append(bench.agent.trades.get())
        if len(sent) == 2:
            bench.price(sent[1], {}, "0.57")
        return really_send(broker, order)

    sent, stale, really_send = [], [], PaperBroker.send
    monkeypatch.setattr(PaperBroker, "send", send)
    bench.race()
    trade = bench.approve(*bench.cycle())
    assert (trade.repairs, stale[0].repairs, len(sent)) == (1, 0, 3)
    assert not sending.send_next_batch(stale[0], lease=None)
