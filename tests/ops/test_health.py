from datetime import timedelta
from unittest import mock

import pytest

from agents.errors import Refused
from agents.execution import sending
from agents.marketdata.watcher.crawl import CatalogueWatch
from agents.messages.portfolio import Reconciliation
from agents.messages.risk import Blocked
from agents.models import AgentEvent, Failure, ScheduledJob, StoredFeed
from agents.ops import health, incidents, watchdog
from agents.ops.watchdog import ROUNDS_BEFORE_ALARM, Watchdog
from agents.platform import heartbeats, periodic
from agents.platform.leases import LeaseLost
from agents.strategy import cycles, hiring
from agents.venues.feed import FeedError
from project.launcher.ports import free_port
from tests.ops.test_alerts import Webhook
from tests.running_desk import wait_for


def only_silent(bench, *silent):
    bench.time += health.SILENCE
    for name in health.PROCESSES.keys() - set(silent):
        heartbeats.beat(name)


def keep_watch(*sentries, rounds=ROUNDS_BEFORE_ALARM):
    for _ in range(rounds):
        for each in sentries:
            each.look()
    return list(AgentEvent.objects.filter(kind__startswith="desk.").values_list("message", flat=True))


@pytest.mark.parametrize(
    ("silent", "problem"),
    [
        (["orders"], "The orders worker is not running."),
        (["watcher"], "The watcher is not running."),
        (["beat", *health.SWEPT], "Beat is not running."),
        (health.SWEPT, "Redis does not answer, so no task gets through."),
    ],
)
def test_readiness_names_what_is_dead(bench, client, settings, silent, problem):
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}"
    only_silent(bench)
    assert client.get("/healthz").status_code == 200
    only_silent(bench, *silent)
    response = client.get("/healthz")
    assert (response.status_code, response.json()["problems"]) == (503, [problem])


def test_readiness_notices_a_feed_that_has_stopped(bench, client):
    bench.race()
    bench.watch()
    bench.time += health.FEED_SILENCE
    only_silent(bench)
    found = ["The demo feed gives no prices."]
    assert client.get("/healthz").json() == {"ok": False, "running": True, "problems": found}
    bench.watch()
    assert client.get("/healthz").status_code == 200


def test_two_sentries_raise_one_alarm_and_say_once_that_it_is_over(bench):
    sentries = Watchdog(), Watchdog()
    only_silent(bench, "orders")
    assert keep_watch(*sentries, rounds=ROUNDS_BEFORE_ALARM - 1) == []
    assert keep_watch(*sentries) == ["The orders worker is not running."]
    only_silent(bench)
    assert keep_watch(*sentries)[1:] == ["Every process and feed is at work again."]


def test_a_process_that_keeps_dying_raises_one_alarm_until_it_stays_up(bench, client):
    how, watch = "The orders worker stopped with status 1.", Watchdog()
    for _ in range(3):
        only_silent(bench)
        keep_watch(watch, rounds=1)
        incidents.process_died("orders", how)
        assert client.get("/healthz").json()["problems"] == [how]
    assert keep_watch(watch) == [how]
    only_silent(bench)
    incidents.process_stayed_up("orders")
    assert keep_watch(watch, rounds=1) == [how, "Every process and feed is at work again."]


def problems(bench, client):
    for name in health.PROCESSES:
        heartbeats.beat(name)
    return client.get("/healthz").json()["problems"]


def test_cycles_that_keep_failing_are_a_problem_whose_cause_only_the_alarm_gives(bench, client):
    with mock.patch.object(cycles, "observe", side_effect=FeedError("/home/me/tape is gone.")):
        for _ in range(health.FAILURES_IN_A_ROW):
            assert problems(bench, client) == []
            bench.cycle()
    summary = f"The cycles of agent {bench.agent.pk} keep failing."
    assert problems(bench, client) == [summary]
    assert keep_watch(Watchdog()) == [f"{summary} /home/me/tape is gone."]
    assert AgentEvent.objects.get(kind="desk.unhealthy").agent == bench.agent
    bench.cycle()
    assert problems(bench, client) == []


def test_a_trade_that_keeps_failing_is_a_problem_until_it_goes_on(bench, client, caplog):
    bench.race()
    [trade] = bench.cycle()
    with mock.patch.object(sending, "settle", side_effect=KeyError):
        bench.approve(trade)
        for _ in range(health.FAILURES_IN_A_ROW - 1):
            assert problems(bench, client) == []
            bench.wait(seconds=5)
    assert problems(bench, client) == [f"{trade} keeps failing."]
    bench.wait(seconds=5)
    assert (problems(bench, client), Failure.objects.count()) == ([], 0)
    caplog.records.clear()


def test_a_catalogue_that_cannot_be_read_is_a_problem_although_prices_come(bench, client):
    bench.race()
    bench.watch()
    with mock.patch.object(bench.feed, "catalogue", side_effect=FeedError("Page 3 is not JSON.")):
        watch = CatalogueWatch(bench.stored)
        try:
            wait_for(lambda: watch.report() or Failure.objects.exists(), "the crawl to fail")
        finally:
            watch.stopped.set()
            for thread in watch.threads:
                thread.join()
    assert problems(bench, client) == []
    bench.time += health.FEED_SILENCE
    StoredFeed.objects.update(books_read_at=bench.time)
    assert problems(bench, client) == ["The demo feed's catalogue cannot be read."]
    assert keep_watch(Watchdog()) == ["The demo feed's catalogue cannot be read. Page 3 is not JSON."]


def test_the_death_of_the_worker_that_sends_alerts_is_still_told(bench, settings):
    with Webhook() as hook:
        settings.ALERT_URLS = [hook.url]
        only_silent(bench, "slow")
        keep_watch(Watchdog())
    [alert] = hook.messages
    assert "The slow worker is not running." in alert["message"]


def test_the_outbound_heartbeat_goes_only_while_all_is_well(bench, settings, exchange):
    settings.HEARTBEAT_URL = f"{exchange.addresses['gamma']}/ping"
    only_silent(bench, "cycles")
    watchdog.ping_monitor()
    assert not exchange.seen("GET /ping")
    only_silent(bench)
    watchdog.ping_monitor()
    assert len(exchange.seen("GET /ping")) == 1


def test_a_second_watcher_stands_by_until_the_first_is_silent(bench):
    first = periodic.claim("watcher")
    assert periodic.claim("watcher") is None
    bench.time += first.length
    assert periodic.claim("watcher")
    with pytest.raises(LeaseLost):
        first.renew()


def test_a_duty_runs_once_however_many_periods_were_missed(bench):
    runs = []
    for days in (0, 0, 9, 0):
        bench.time += timedelta(days=days)
        periodic.run_if_due("backup", lambda: runs.append(bench.time), every=timedelta(days=1))
    assert len(runs) == 2


def test_a_failed_duty_raises_an_alarm_and_is_tried_again_soon(bench, caplog):
    def fail():
        raise Refused("The disk is full.")

    periodic.run_if_due("backup", fail, every=timedelta(days=1))
    assert AgentEvent.objects.get(level="alarm").message == "The backup failed. The disk is full."
    assert ScheduledJob.objects.values_list("due_at", "done_at").get() == (bench.time + periodic.RETRY, None)
    caplog.records.clear()


def test_live_funds_are_refused_on_the_stand_in_for_redis(live, settings):
    settings.REDIS_IS_STAND_IN = True
    with pytest.raises(Refused, match="need a real Redis"):
        hiring.hire(live.admin, "second", StoredFeed.Kind.POLYMARKET, funds="live", without_alerts=True)
    live.exchange.markets.race()
    assert live.cycle() == []
    assert Blocked.NEEDS_REDIS() in live.verdict


def test_after_a_long_sleep_proposals_expire_and_one_cycle_runs(bench):
    bench.race()
    [stale] = bench.cycle()
    bench.race(bid="0.49", ask="0.51")
    before = bench.agent.cycles
    bench.wait(days=3)
    bench.wait(seconds=1)
    stale.refresh_from_db()
    assert (stale.status, bench.agent.cycles) == ("expired", before + 1)


def test_after_a_long_sleep_the_whole_wallet_is_compared_before_anything_opens(live):
    [elsewhere, *_] = live.exchange.markets.race(["0.32"] * 3)
    live.cycle()
    live.account.shares[elsewhere.tokens[0]] = 7_000_000
    live.exchange.markets.race()
    live.time += timedelta(minutes=7)
    [trade] = live.cycle()
    assert live.agent.differences == {elsewhere.tokens[0]: "7"}
    # A surplus stops nothing, but it was found first.
    assert live.agent.events.get(message__code=Reconciliation.MORE).pk < trade.events.earliest("pk").pk
