from datetime import timedelta

import pytest

from agents.desk.errors import Refused
from agents.desk.leases import LeaseLost
from agents.desk.operating import duties, health, sentry
from agents.desk.operating.sentry import ROUNDS_BEFORE_ALARM, Sentry
from agents.desk.policy import halting
from agents.desk.staffing import hiring
from agents.models import AgentEvent, Duty, StoredFeed
from tests.desk.test_alerts import Webhook


def only_silent(bench, *silent):
    bench.time += health.SILENCE
    for name in health.PROCESSES.keys() - set(silent):
        health.beat(name)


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
        (health.SWEPT, "No task gets through: Redis or the workers are not running."),
    ],
)
def test_readiness_names_what_is_dead(bench, client, silent, problem):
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
    problems = ["The demo feed gives no prices."]
    assert client.get("/healthz").json() == {"ok": False, "running": True, "problems": problems}
    bench.watch()
    assert client.get("/healthz").status_code == 200


def test_two_sentries_raise_one_alarm_and_say_once_that_it_is_over(bench):
    sentries = Sentry(), Sentry()
    only_silent(bench, "orders")
    assert keep_watch(*sentries, rounds=ROUNDS_BEFORE_ALARM - 1) == []
    assert keep_watch(*sentries) == ["The orders worker is not running."]
    only_silent(bench)
    assert keep_watch(*sentries)[1:] == ["Every process and feed is at work again."]


def test_the_death_of_the_worker_that_sends_alerts_is_still_told(bench, settings):
    with Webhook() as hook:
        settings.ALERT_URLS = [hook.url]
        only_silent(bench, "slow")
        keep_watch(Sentry())
    [alert] = hook.messages
    assert "The slow worker is not running." in alert["message"]


def test_the_outbound_heartbeat_goes_only_while_all_is_well(bench, settings, exchange):
    settings.HEARTBEAT_URL = f"{exchange.addresses['gamma']}/ping"
    only_silent(bench, "cycles")
    sentry.call_out()
    assert not exchange.seen("GET /ping")
    only_silent(bench)
    sentry.call_out()
    assert len(exchange.seen("GET /ping")) == 1


def test_a_second_watcher_stands_by_until_the_first_is_silent(bench):
    first = duties.claim("watcher")
    assert duties.claim("watcher") is None
    bench.time += first.length
    assert duties.claim("watcher")
    with pytest.raises(LeaseLost):
        first.renew()


def test_a_duty_runs_once_however_many_periods_were_missed(bench):
    runs = []
    for days in (0, 0, 9, 0):
        bench.time += timedelta(days=days)
        duties.run_if_due("backup", lambda: runs.append(bench.time), every=timedelta(days=1))
    assert len(runs) == 2


def test_a_failed_duty_raises_an_alarm_and_is_tried_again_soon(bench, caplog):
    def fail():
        raise Refused("The disk is full.")

    duties.run_if_due("backup", fail, every=timedelta(days=1))
    assert AgentEvent.objects.get(level="alarm").message == "The backup failed. The disk is full."
    assert Duty.objects.values_list("due_at", "done_at").get() == (bench.time + duties.RETRY, None)
    caplog.records.clear()


def test_live_funds_are_refused_on_the_stand_in_for_redis(live, settings):
    settings.REDIS_IS_STAND_IN = True
    with pytest.raises(Refused, match="need a real Redis"):
        hiring.hire(live.admin, "second", StoredFeed.Kind.POLYMARKET, funds="live")
    live.exchange.markets.race()
    assert live.cycle() == []
    assert halting.NEEDS_REDIS in live.verdict


def test_after_a_long_sleep_proposals_expire_and_one_cycle_runs(bench):
    bench.race()
    [stale] = bench.cycle()
    bench.race(bid="0.49", ask="0.51")
    cycles = bench.agent.cycles
    bench.wait(days=3)
    bench.wait(seconds=1)
    stale.refresh_from_db()
    assert (stale.status, bench.agent.cycles) == ("expired", cycles + 1)


def test_after_a_long_sleep_the_whole_wallet_is_compared_before_anything_opens(live):
    [elsewhere, *_] = live.exchange.markets.race(["0.32"] * 3)
    live.cycle()
    live.account.shares[elsewhere.tokens[0]] = 7_000_000
    live.exchange.markets.race()
    live.time += timedelta(minutes=7)
    assert live.cycle() == []
    assert live.agent.differences == {elsewhere.tokens[0]: "7"}
