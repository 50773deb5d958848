from datetime import timedelta
from decimal import Decimal

import pytest

from agents.errors import Refused
from agents.models import Agent
from agents.platform import commands, leases
from agents.strategy import hiring


def path(bench):
    return [step["node"] for step in bench.agent.last_run["path"]]


def test_hiring_funds_the_agent_and_runs_a_first_cycle(bench):
    kinds = list(bench.agent.events.order_by("pk").values_list("kind", flat=True))
    assert kinds == ["agent.hired", "agent.waiting-funds", "agent.funded", "agent.running"]
    assert (bench.agent.cycles, bench.cash["free"]) == (1, 10_000)
    assert path(bench)[2:] == ["check_allowances", "observe", "solve", "rank", "propose", "summarize"]


def test_only_public_state_is_published(bench):
    assert not bench.agent.last_run.keys() & {"agent_id", "proceed"}


def test_firing_cancels_waiting_trades_and_keeps_positions(bench):
    position = bench.hold()
    bench.race("other")
    [trade] = bench.cycle()
    hiring.fire(bench.admin, bench.agent)
    bench.wait(minutes=1)
    trade.refresh_from_db()
    assert (bench.agent.lifecycle, trade.status) == ("stopped", "canceled")
    assert bench.agent.positions.get(closed_at=None) == position


def test_an_agent_that_is_hired_again_is_not_funded_twice(bench):
    hiring.fire(bench.admin, bench.agent)
    bench.work()
    hiring.rehire(bench.admin, bench.agent)
    bench.work()
    assert (bench.agent.lifecycle, bench.cash["free"]) == ("running", 10_000)


@pytest.mark.parametrize(
    ("command", "nodes"),
    [("sync", ["sync_positions"]), ("dance", ["sync_positions"]), ("update_approval", ["check_allowances"])],
)
def test_other_commands_run_no_cycle(bench, command, nodes):
    commands.request(bench.agent, command)
    bench.work()
    assert (path(bench), bench.agent.cycles) == (nodes, 1)


def test_every_fifth_cycle_syncs_and_every_tenth_also_redeems(bench):
    upkeep = {}
    for _ in range(10):
        bench.wait(seconds=5)
        if nodes := [node for node in path(bench) if node in ("sync_positions", "redeem")]:
            upkeep[bench.agent.cycles] = nodes
    assert upkeep == {5: ["sync_positions"], 10: ["sync_positions", "redeem"]}


def test_cycles_come_an_interval_apart_up_to_the_maximum(bench):
    bench.hire("brief", interval=timedelta(seconds=60), max_iterations=3)
    counts = []
    for seconds in (59, 1, 3600, 3600):
        bench.wait(seconds=seconds)
        counts.append(bench.agent.cycles)
    assert counts == [1, 2, 3, 3]


def test_a_failed_price_read_proposes_nothing_and_is_logged_once(bench):
    bench.race()
    bench.watch()
    bench.feed.down = True
    for _ in range(3):
        bench.wait(seconds=5)
    assert not bench.agent.trades.exists()
    assert [event.message for event in bench.agent.events.filter(kind="cycle.failed")] == [
        "The feed is down."
    ]
    bench.feed.down = False
    bench.wait(seconds=5)
    assert bench.agent.trades.count() == 1


def test_a_cycle_waits_for_the_lease_of_a_worker_that_died(bench):
    leases.acquire(Agent.objects.filter(pk=bench.agent.pk))
    bench.wait(seconds=5)
    assert bench.agent.cycles == 1
    bench.wait(seconds=leases.LENGTH.total_seconds())
    assert bench.agent.cycles == 2


def test_new_agents_take_their_defaults_from_the_settings(bench, settings):
    settings.POLY_MANUAL_APPROVAL = settings.POLY_CONTINUOUS_POLLING = settings.POLY_AUTO_REDEEM = False
    settings.POLY_POLL_INTERVAL_MS = 1500
    agent = bench.hire("tuned")
    assert (agent.mode, agent.interval.total_seconds(), agent.auto_redeem) == ("auto", 1.5, False)
    assert (agent.cycles, agent.next_cycle_at) == (1, None)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("trader", {}, "already an agent named"),
        ("", {}, "name: This field cannot be blank"),
        ("12", {}, "only digits"),
        ("poor", {"capital": Decimal(0)}, "above zero"),
        ("hasty", {"interval": timedelta(0)}, "interval must be"),
        ("odd", {"mode": "yolo"}, "not a valid choice"),
        ("real", {"funds": "live"}, "need the polymarket feed"),
    ],
)
def test_a_bad_hire_is_refused_with_its_cause(bench, name, options, message):
    with pytest.raises(Refused, match=message):
        hiring.hire(bench.admin, name, **options)


def test_a_new_opportunity_is_weighed_alone_and_leaves_the_schedule_as_it_was(bench):
    bench.hold("held")
    bench.race("old")
    bench.cycle()
    before = bench.agent.cycles, bench.agent.next_cycle_at
    bench.time += timedelta(seconds=1)
    bench.race("new")
    bench.watch()
    bench.work()
    assert (bench.agent.last_run["opportunities"], bench.agent.last_run["queued"]) == (1, 1)
    assert bench.agent.trades.latest("pk").title == "Event new"
    assert (bench.agent.cycles, bench.agent.next_cycle_at) == before


def test_a_cycle_that_is_due_takes_the_place_of_a_look(bench):
    before = bench.agent.cycles
    for name in "abcd":
        bench.race(name)
    bench.watch()
    bench.wait(seconds=5)
    assert bench.agent.cycles == before + 1
    assert bench.agent.trades.count() == 3
