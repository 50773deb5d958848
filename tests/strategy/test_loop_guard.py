from datetime import timedelta
from unittest import mock

import pytest

from agents.execution import decisions, kill_switch
from agents.models import AgentGuard, Attempt
from agents.platform import commands
from agents.risk import pauses
from agents.strategy import manual_trades
from agents.venues.broker import NOTHING_OFFERED, OrderReport
from agents.venues.paper import PaperBroker
from tests.dashboard.reading import text_of

REFUSED = OrderReport("rejected", reason="The signature is not valid.")


def miss(bench, name="race"):
    """The agent proposes a trade whose prices have gone by the time that it is approved."""
    bench.race(name)
    [trade] = bench.cycle()
    bench.race(name, "0.49", "0.51")
    assert bench.approve(trade).status == "expired"


def fail(bench, name="race", report=REFUSED):
    """The agent proposes a trade, and the venue gives that answer to its first order."""
    bench.race(name)
    [trade] = bench.cycle()
    with mock.patch.object(PaperBroker, "send", return_value=report):
        assert bench.approve(trade).status == "failed"
    bench.race(name, "0.49", "0.51")


def test_attempts_that_keep_failing_pause_their_markets_and_then_halt_the_agent(bench, client):
    bench.rule(cool_down_minutes=0)
    for _ in range(3):
        assert not pauses.cooling_down(bench.agent, "buy")
        fail(bench)
    assert set(pauses.cooling_down(bench.agent, "buy")) == {"race-a", "race-b"}
    assert REFUSED.reason in bench.agent.events.get(kind="guard.nudged").message
    bench.race()
    assert (bench.cycle(), bench.agent.halt_reason) == ([], "")

    bench.time += timedelta(minutes=61)
    fail(bench)
    assert "loop guard" in bench.agent.halt_reason
    client.force_login(bench.admin)
    page = text_of(client.get("/agent/"))
    assert all(words in page for words in ("Score 7.0", "Stutter", "the agent was halted"))

    kill_switch.resume(bench.admin, bench.agent)
    miss(bench)
    assert (bench.agent.halt_reason, Attempt.objects.get().loop_score) == ("", 0)


def test_failures_all_over_the_venue_take_longer_to_count(bench):
    for number in range(8):
        fail(bench, f"race{number}")
    actions = list(Attempt.objects.order_by("pk").values_list("action", flat=True))
    assert actions == ["observe"] * 5 + ["nudge", "nudge", "stop"]


def test_races_that_are_lost_at_no_cost_never_halt_the_agent(bench):
    for number in range(5):
        miss(bench, f"moved{number}")
        fail(bench, f"taken{number}", OrderReport("done", reason=NOTHING_OFFERED))
    for number in range(3):
        fail(bench, f"refused{number}")
    assert bench.agent.events.filter(kind="guard.nudged").exists()
    assert (bench.agent.halt_reason, Attempt.objects.filter(action="stop").count()) == ("", 0)


def test_an_agent_that_fills_between_its_misses_is_left_alone(bench):
    for number in range(3):
        miss(bench)
        miss(bench)
        bench.hold(f"held{number}")
    assert set(Attempt.objects.values_list("action", flat=True)) == {"observe"}
    assert not Attempt.objects.filter(loop_score__gte=1).exists()


def test_lapsed_proposals_rejections_and_peoples_trades_are_no_attempts(bench):
    bench.race()
    [lapsed] = bench.cycle()
    bench.time = lapsed.expires_at
    bench.wait(seconds=1)
    [rejected] = bench.cycle()
    decisions.reject(bench.admin, rejected)
    asked = manual_trades.open_markets(bench.admin, bench.agent, ["race-a", "race-b"])
    bench.race("race", "0.49", "0.51")
    bench.approve(asked)
    assert [trade.status for trade in bench.agent.trades.order_by("pk")] == ["expired", "rejected", "expired"]
    assert not Attempt.objects.exists()


def test_a_person_who_approves_too_late_does_not_get_the_agent_halted(bench):
    for number in range(8):
        bench.race(f"race{number}")
        [trade] = bench.cycle()
        bench.race(f"race{number}", "0.49", "0.51")
        bench.watch()
        assert bench.approve(trade).status == "expired"
    assert (bench.agent.halt_reason, Attempt.objects.count()) == ("", 0)


def test_a_lost_task_is_found_by_the_sweep(bench):
    miss(bench)
    Attempt.objects.update(action="")
    bench.wait(seconds=1)
    assert Attempt.objects.get().action == "observe"


@pytest.mark.sqlite_only
def test_quiet_cycles_score_nothing(bench):
    bench.race("race", "0.49", "0.51")
    bench.watch()
    before = bench.agent.cycles
    for _ in range(100):
        commands.request(bench.agent, "cycle")
        bench.work()
    assert (bench.agent.cycles - before, bench.agent.halt_reason) == (100, "")
    assert not AgentGuard.objects.exists()
