"""The demo's rehearsals, on its own feed."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from agents.errors import Refused
from agents.execution import attention, orders
from agents.models import Agent, Rehearsal, Trouble
from agents.money import dollars
from agents.platform import venues
from agents.research import rehearsals
from agents.risk import failure_chance
from agents.venues.demo.trouble import RehearsingBroker, with_disputes
from tests.dashboard.reading import text_of


def rehearse(*arguments):
    call_command("rehearse", *arguments, "--json", stdout=(out := StringIO()))
    return json.loads(out.getvalue())


def after(bench, trade, **wait):
    bench.wait(**wait)
    rehearsals.advance_all()
    trade.refresh_from_db()
    return trade


def deep_race(bench, name="race"):
    for rival in "ab":
        bench.list(
            f"{name}-{rival}", {"0.55": 100, "0.45": 500}, {"0.57": 500}, event=name, neg_risk_group=name
        )
    [trade] = bench.cycle()
    return trade


def test_a_failed_leg_reaches_a_person_although_the_allowance_would_cover_it(bench, client):
    assert rehearse("fail-leg") == {"agent": "trader", "trouble": "fail-leg", "stage": "waiting"}
    trade = after(bench, bench.approve(deep_race(bench)), seconds=30)
    results = {each.name: each.result for each in attention.situation_of(trade).choices}
    assert (trade.status, results) == ("needs_attention", {"complete": 0, "unwind": -2, "keep": -45})
    client.force_login(bench.admin)
    card = text_of(client.get("/"))
    for words in ("leaves the repair to you", "100 No missing", "Buy what is missing, for $55.00."):
        assert words in card
    assert "Under way" in text_of(client.get("/rehearsal/"))
    with pytest.raises(CommandError, match="in a rehearsal already"):
        rehearse("dispute")

    attention.choose(bench.admin, trade, "unwind")
    assert (after(bench, trade, seconds=1).actual_profit, bench.audit()) == (results["unwind"], [])
    assert (Rehearsal.objects.get().stage, failure_chance.of(bench.agent)) == (
        "over",
        failure_chance.FIRST_GUESS,
    )
    call_command("trades", "list", "--all", stdout=(listed := StringIO()))
    assert listed.getvalue().split()[-1] == dollars(results["unwind"])
    assert bench.hold("next").is_sure


@pytest.mark.parametrize("way_out", ["void", "stop"])
def test_a_lost_reply_stays_unknown_until_a_person_acts_and_then_the_desk_repairs(bench, way_out):
    rehearse("lose-reply")
    trade = after(bench, bench.approve(deep_race(bench)), seconds=16)
    assert (after(bench, trade, minutes=1).status, trade.orders.count()) == ("needs_attention", 2)
    if way_out == "void":
        orders.declare_void(bench.admin, orders.overdue().get())
    else:
        rehearse("stop")
    after(bench, trade, seconds=11)
    assert (after(bench, trade, seconds=2).status, trade.actual_profit, bench.audit()) == ("filled", 10, [])


def test_a_dispute_waits_for_a_position_and_holds_up_its_result_for_a_while(bench, client):
    scripted = bench.feed.refresh
    bench.feed.refresh = lambda markets: with_disputes(scripted(markets))
    Agent.objects.update(converts=True)
    assert rehearse("dispute")["stage"] == "waiting"
    position = bench.hold()
    assert bench.cycle() == []
    rehearsals.advance_all()
    position.refresh_from_db()
    client.force_login(bench.admin)
    assert "is disputed" in position.warning
    assert "is disputed" in text_of(client.get("/"))
    assert bench.agent.events.filter(kind="position.disputed", level="alarm").count() == 1

    disputed = Rehearsal.objects.get().market_id
    bench.resolve(disputed, 0)
    assert bench.feed.refresh([bench.feed.markets[disputed]])[0].payouts is None
    bench.time += rehearsals.DISPUTE_LASTS
    rehearsals.advance_all()
    position.refresh_from_db()
    assert (position.warning, bench.stored.markets.get(venue_id=disputed).settled) == ("", True)


def test_a_rehearsal_reaches_no_other_agent_and_none_but_the_demos(bench):
    rehearsals.start(bench.admin, first := bench.agent, Trouble.FAILED_LEG)
    second = bench.hire("second")
    assert bench.hold().is_sure
    assert Rehearsal.objects.waiting().get().agent == first

    for funds, feed in (("live", "demo"), ("paper", "polymarket"), ("paper", "recording")):
        second.funds, second.feed.kind = funds, feed
        with pytest.raises(Refused, match="Only an agent with paper funds on the demo feed"):
            rehearsals.start(bench.admin, second, Trouble.LOST_REPLY)
    assert not isinstance(venues.broker_of(second), RehearsingBroker)
