from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from threading import Barrier

import pytest
from django.db import connection

from agents import tasks
from agents.errors import Forbidden, NotFound, Refused
from agents.execution import decisions, kill_switch
from agents.marketdata import relations, trust
from agents.models import Order
from agents.strategy import hiring, manual_trades, resizing


def race(*actions):
    """Run the actions at the same moment, and return what each was refused with, or None."""
    barrier = Barrier(len(actions))

    def run(action):
        barrier.wait()
        try:
            action()
        except Refused as refusal:
            return str(refusal)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


@pytest.fixture
def trade(bench):
    bench.race()
    return bench.cycle()[0]


def test_two_simultaneous_approvals_make_one_execution(bench, trade):
    people = bench.admin, bench.person("colleague")
    refusals = race(*(lambda person=person: decisions.approve(person, trade) for person in people))
    assert refusals.count(None) == 1
    race(*[lambda: tasks.run_trade(trade_id=trade.pk)] * 2)
    assert (Order.objects.count(), bench.cash["invested"], bench.audit()) == (2, 90, [])


@pytest.mark.parametrize(
    ("limit", "approved"),
    [({"max_exposure": 600}, 5), ({"cash_reserve": 9600}, 3)],
    ids=["exposure", "reserve"],
)
def test_twenty_racing_approvals_never_pass_a_limit(bench, limit, approved):
    bench.rule(trades_per_cycle=20, **limit)
    for number in range(20):
        bench.race(f"race{number}")
    trades = bench.cycle()
    refusals = race(*(lambda trade=trade: decisions.approve(bench.admin, trade) for trade in trades))
    assert (len(refusals), refusals.count(None)) == (20, approved)
    assert bench.cash["reserved"] == approved * (92 + 25)
    assert all("leaves" in refusal for refusal in refusals if refusal)


def test_a_finished_trade_cannot_be_approved(bench, trade):
    decisions.reject(bench.admin, trade, "Too thin.")
    with pytest.raises(Refused, match=r"is rejected\. Too thin"):
        decisions.approve(bench.admin, trade)


def test_a_trade_past_its_time_cannot_be_approved_even_before_the_sweep(bench, trade):
    bench.time = trade.expires_at
    with pytest.raises(Refused, match=r"is expired\. Nobody approved it in time"):
        decisions.approve(bench.admin, trade)


def test_a_foreign_trade_cannot_be_approved(bench, trade):
    with pytest.raises(NotFound, match="not shared"):
        decisions.approve(bench.person("outsider", shared=False), trade)


def test_a_viewer_cannot_approve(bench, trade):
    with pytest.raises(Forbidden, match="Only an approver"):
        decisions.approve(bench.person("viewer", "viewer"), trade)


def test_a_trade_whose_relation_was_distrusted_cannot_be_approved(bench, trade):
    trust.distrust(bench.admin, bench.stored.relations.get())
    assert relations.tradable(bench.stored) == []
    with pytest.raises(Refused, match="no longer trusted"):
        decisions.approve(bench.admin, trade)


def test_a_smaller_size_is_solved_again_and_voids_earlier_approvals(bench):
    bench.rule(two_person_amount=10)
    bench.race()
    [trade] = bench.cycle()
    colleague = bench.person("colleague")
    decisions.approve(colleague, trade)
    smaller = resizing.resize(bench.admin, trade, Decimal(45))
    assert (smaller.max_cost, smaller.expected_profit) == (45, 5)
    with pytest.raises(Refused, match="changed since you saw them"):
        decisions.approve(bench.admin, trade)
    assert bench.approve(smaller).status == "pending"
    assert bench.approve(smaller, colleague).status == "filled"
    assert bench.cash["invested"] == 45


def test_a_rejection_cools_its_markets_down(bench, trade):
    decisions.reject(bench.admin, trade)
    assert bench.cycle() == []
    assert "Cooling down" in bench.verdict
    bench.wait(minutes=15)
    assert bench.agent.trades.filter(status="pending").count() == 1


def test_an_expired_trade_brings_no_cool_down_and_can_be_quoted_again(bench, trade):
    hiring.adjust(bench.admin, bench.agent, mode="manual")
    bench.wait(minutes=10)
    trade.refresh_from_db()
    assert (trade.status, bench.agent.pauses.count()) == ("expired", 0)
    assert bench.approve(manual_trades.requote(bench.admin, trade)).status == "filled"


@pytest.mark.parametrize("whole_desk", [True, False])
def test_a_halt_cancels_what_is_approved_and_stops_what_is_new(bench, trade, whole_desk):
    target, colleague = None if whole_desk else bench.agent, bench.person("colleague")
    decisions.approve(bench.admin, trade)
    kill_switch.halt(colleague, target)
    assert bench.cycle() == []
    assert (bench.agent.trades.get().status, bench.cash["free"]) == ("canceled", 10_000)
    with pytest.raises(Forbidden):
        kill_switch.resume(colleague, target)
    kill_switch.resume(bench.admin, target)
    assert len(bench.cycle()) == 1


def test_the_kill_switch_setting_halts_every_agent(bench, trade, settings):
    settings.POLY_KILL_SWITCH = True
    with pytest.raises(Refused, match="POLY_KILL_SWITCH"):
        decisions.approve(bench.admin, trade)
    with pytest.raises(Refused, match="Unset it"):
        kill_switch.resume(bench.admin)


def test_a_person_can_still_close_while_the_desk_is_halted(bench):
    position = bench.hold()
    kill_switch.halt(bench.admin)
    assert bench.approve(manual_trades.close(bench.admin, position)).status == "filled"
    assert bench.cash["free"] == 10_008


def test_a_two_person_amount_reaches_a_trade_that_already_waits(bench):
    bench.race()
    [trade] = bench.cycle()
    bench.rule(two_person_amount=10)
    assert bench.approve(trade).status == "pending"
    assert bench.approve(trade, bench.person("second")).status == "filled"
