import json
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import call_command

from agents.models import Order, Trade
from tests.dashboard.mishaps import fail_a_leg


def printed(*arguments):
    out = StringIO()
    call_command(*arguments, "--json", stdout=out)
    return json.loads(out.getvalue())


@pytest.fixture
def trade(bench):
    bench.race()
    return bench.cycle()[0]


def test_a_trade_is_made_smaller_approved_held_and_closed(api, bench, trade):
    smaller = api.post(f"trades/{trade.pk}/resize", max_cost="45")
    assert (smaller["status"], smaller["version"]) == ("pending", 2)
    assert "have changed" in api.post(f"trades/{trade.pk}/approve", 409, version=1)["detail"]

    assert api.post(f"trades/{trade.pk}/approve", version=2)["decided_by"] == "admin"
    bench.work()
    [position] = api.rows("positions", open="true")
    assert Decimal(position["invested"]) <= 45 < Decimal(position["guaranteed"])

    closing = api.post(f"positions/{position['id']}/close", 201)
    api.post(f"trades/{closing['id']}/approve")
    bench.work()
    assert api.rows("positions", open="true") == []
    assert len(api.rows("positions", open="false")) == 1
    assert bench.audit() == []


def test_part_of_a_position_is_closed(api, bench):
    address = f"positions/{bench.hold().pk}/close"
    assert "at most 100%" in api.post(address, 409, percent="150")["detail"]
    closing = api.post(address, 201, percent="25")
    assert Decimal(closing["part"]) == Decimal("0.25")
    api.post(f"trades/{closing['id']}/approve")
    bench.work()
    [position] = api.rows("positions", open="true")
    assert [Decimal(holding["shares"]) for holding in position["holdings"]] == [75, 75]


def test_the_api_and_the_commands_give_the_same_json(api, bench, trade):
    bench.approve(trade)
    assert api.rows("trades") == printed("trades", "list", "--all")
    assert api.get(f"trades/{trade.pk}") == printed("trades", "show", str(trade.pk))
    assert api.rows("agents") == printed("agents", "list")
    assert api.rows("rules") == printed("rules", "list")
    assert api.get("rules/effective") == printed("rules", "get")


def test_ids_and_amounts_are_strings_and_a_signed_order_never_leaves(api, bench, trade):
    bench.approve(trade)
    Order.objects.update(signed="whoever-holds-this-can-post-it")
    shown = api.get(f"trades/{trade.pk}")
    assert (shown["id"], shown["position_id"]) == (str(trade.pk), str(trade.position_id))
    assert shown["actual_profit"] == "10.000000"
    assert len(shown["orders"]) == 2
    assert "whoever-holds" not in json.dumps(shown)


def test_one_refusal_does_not_stop_a_bulk_approval(api, bench):
    bench.race("first")
    bench.race("second")
    first, second = bench.cycle()
    wanted = [{"id": first.pk, "version": 7}, {"id": "999999"}, {"id": str(second.pk), "version": 1}]
    answer = api.post("trades/approve-many", trades=wanted)
    assert [(each["id"], each["status"]) for each in answer["accepted"]] == [(str(second.pk), "approved")]
    assert [(each["id"], each["status"]) for each in answer["refused"]] == [
        (str(first.pk), 409),
        ("999999", 404),
    ]


def test_a_basket_is_priced_and_then_queued_from_its_address(api, bench):
    bench.race()
    bench.watch()
    quote = api.post("trades/price", addresses=["race-a", "race-b"], budget=45)
    assert Decimal(quote["basket"]["worst_case_profit"]) == 5
    assert not Trade.objects.exists()
    queued = api.post("trades", 201, addresses=["race-a", "race-b"], budget=45)
    assert (queued["source"], Decimal(queued["expected_profit"])) == ("person", 5)


def test_an_expired_trade_is_refused_with_its_reason_and_can_be_quoted_again(api, bench, trade):
    bench.time = trade.expires_at
    assert "Nobody approved it in time" in api.post(f"trades/{trade.pk}/approve", 409)["detail"]
    assert api.post(f"trades/{trade.pk}/requote", 201)["id"] != str(trade.pk)


def test_a_half_built_basket_is_repaired(api, bench):
    trade = fail_a_leg(bench)
    situation = api.get(f"trades/{trade.pk}")["situation"]
    [unwind] = [choice for choice in situation["choices"] if choice["name"] == "unwind"]
    api.post(f"trades/{trade.pk}/repair", choice="unwind", seen=unwind["result"])
    bench.work()
    assert api.rows("positions", open="true") == []
    assert bench.audit() == []


def test_an_opportunity_says_why_it_was_not_proposed_and_can_be_queued_anyway(api, api_as, bench):
    bench.rule(min_profit=50)
    bench.race()
    assert bench.cycle() == []
    viewer = api_as(bench.person("viewer", "viewer"))
    bench.hire("private")
    bench.cycle()

    [opportunity] = viewer.rows("opportunities", open="true")
    [verdict] = opportunity["verdicts"]
    assert (verdict["agent"], verdict["proposed"], verdict["reason"]) == ("trader", False, bench.verdict)
    assert "Say which agent" in api.post(f"opportunities/{opportunity['id']}/queue", 404)["detail"]
    assert api.post(f"opportunities/{opportunity['id']}/queue", 201, agent="trader")["status"] == "pending"


def test_a_distrusted_relation_blocks_its_trade_until_it_is_confirmed(api, trade):
    [relation] = api.rows("relations", market="race-a", trusted="true")
    assert not api.post(f"relations/{relation['id']}/distrust")["trusted"]
    assert len(api.rows("relations", trusted="false")) == 1
    assert "no longer trusted" in api.post(f"trades/{trade.pk}/approve", 409)["detail"]
    assert api.post(f"relations/{relation['id']}/confirm")["confirmed_by"] == "admin"
    api.post(f"trades/{trade.pk}/approve")


def test_a_relation_is_added_on_a_persons_word(api, bench):
    bench.list("final", "0.60", "0.62")
    bench.list("title", "0.30", "0.32")
    bench.watch()
    tie = {"kind": "implies", "reason": "The champion plays the final."}
    assert "not an outcome" in api.post("relations", 400, outcomes=["title", "final"], **tie)["detail"]
    added = api.post("relations", 201, outcomes=["title:yes", "final:yes"], **tie)
    assert (added["basis"], added["trusted"]) == ("person", True)


def test_an_agent_is_hired_changed_and_fired(api, bench):
    hired = api.post("agents", 201, name="second", capital="500", mode="manual")
    path = f"agents/{hired['id']}"
    changed = api.send("PATCH", path, body={"interval_seconds": 90})
    assert (changed["mode"], changed["interval_seconds"]) == ("manual", 90)
    bench.work()
    assert Decimal(api.get(path)["metrics"]["free_cash"]) == 500
    api.post(f"{path}/fire")
    bench.work()
    assert [each["name"] for each in api.rows("agents", lifecycle="stopped")] == ["second"]


def test_the_kill_switch_refuses_approval_until_it_is_lifted(api, trade):
    api.post("desk/halt", reason="Odd prices.")
    assert api.get("desk/kill-switch") == {"halted": "Halted by admin: Odd prices."}
    api.post(f"trades/{trade.pk}/approve", 409)
    assert api.post("desk/resume") == {"halted": ""}
    api.post(f"trades/{trade.pk}/approve")


def test_a_rule_is_previewed_set_cleared_and_deleted(api, bench):
    bench.race()
    bench.watch()
    wanted = {
        "scope": "market",
        "target": "race-a",
        "min_return": "50%",
        "max_trade": 500,
        "trade_in_play": True,
    }
    assert api.post("rules/preview", **wanted)["effects"][0]["after"].startswith("Left alone")
    assert api.rows("rules", scope="market") == []

    path = f"rules/{api.post('rules', 201, **wanted)['id']}"
    assert bench.cycle() == []
    assert "percent sign" in api.send("PATCH", path, 400, {"min_return": 0.5})["detail"]
    left = api.send("PATCH", path, body={"min_return": None})
    assert (left.get("min_return"), left["max_trade"], left["trade_in_play"]) == (None, "500", "yes")
    assert len(bench.cycle()) == 1
    api.send("DELETE", path, 204)
    api.get(path, 404)
