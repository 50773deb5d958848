import io
import json
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command

from agents.marketdata import trust
from agents.models import PaperBalance


def run(line):
    out = io.StringIO()
    call_command(*line.split(), stdout=out)
    return json.loads(out.getvalue()) if "--json" in line else out.getvalue()


def test_trades_are_listed_shown_and_approved_in_bulk(bench):
    bench.race("one")
    bench.race("two")
    first, second = bench.cycle()
    listed = [(each["id"], each["status"], each["kind"]) for each in run("trades list --json")]
    assert listed == [(str(first.pk), "pending", "open"), (str(second.pk), "pending", "open")]
    assert "at most $92.00, for a sure $8.00" in run(f"trades show {first.pk}")
    run("trades approve --all")
    bench.work()
    assert run("trades list --json") == []
    assert [each["status"] for each in run("trades list --all --json")] == ["filled", "filled"]
    assert len(run(f"trades show {first.pk} --json")["orders"]) == 2


def test_part_of_a_position_is_closed_by_percent_and_never_by_budget(bench):
    position = bench.hold()
    with pytest.raises(CommandError, match="give --percent"):
        run(f"trades queue --close {position.pk} --budget 20")
    with pytest.raises(CommandError, match="goes with --close"):
        run(f"trades queue --roll {position.pk} --percent 25")
    assert run("trades list --json") == []
    run(f"trades queue --close {position.pk} --percent 25")
    run("trades approve --all")
    bench.work()
    assert [holding.shares for holding in position.holdings.all()] == [75, 75]


def test_one_refusal_fails_the_command_but_not_the_other_approvals(bench):
    bench.race()
    [trade] = bench.cycle()
    with pytest.raises(CommandError, match="no trade 999999"):
        run(f"trades approve 999999 {trade.pk} --max-cost 45")
    bench.work()
    assert bench.cash["invested"] == 45


def test_a_person_queues_executes_and_cancels(bench):
    run("agents mode manual")
    bench.race()
    bench.cycle()
    [queued] = run("trades queue race --budget 45 --json")
    with pytest.raises(CommandError, match="Only an approved trade"):
        run(f"trades execute {queued['id']}")
    assert run(f"trades cancel {queued['id']} --json")[0]["status"] == "canceled"


def test_agents_are_hired_halted_resumed_and_fired(bench):
    run("agents hire second --mode auto --interval 2.5 --bankroll 500")
    run("agents halt --reason lunch")
    bench.work()
    second = run("agents list --json")[1]
    assert (second["mode"], second["metrics"]["free_cash"]) == ("auto", "500.00")
    assert second["halted"] == "Halted by admin: lunch"
    with pytest.raises(CommandError, match="Say which agent"):
        run("agents fire")
    run("agents resume")
    run("agents fire second")
    bench.work()
    assert "stopped" in run("agents list")


def test_rules_are_set_read_cleared_and_deleted(bench):
    def max_trade():
        return next(row for row in run("rules get --market race-a --json") if row["field"] == "max_trade")

    bench.race()
    bench.watch()
    run("rules set max_trade=$1,500 decision=watch --event race")
    assert (max_trade()["value"], max_trade()["source"]) == ("1500", "rule for event race")
    run("rules clear max_trade --event race")
    assert max_trade()["value"] == "2000"
    run("rules delete --event race")
    assert len(run("rules list --json")) == 1
    with pytest.raises(CommandError, match="cannot be deleted"):
        run("rules delete")


def test_the_audit_fails_on_any_difference(bench):
    bench.hold()
    assert run("audit --json")["ok"]
    PaperBalance.objects.filter(asset="cash").update(amount=1)
    with pytest.raises(CommandError, match="audit failed"):
        run("audit")


def test_positions_and_opportunities_are_listed(bench):
    def listed(line, *keys):
        return [tuple(each[key] for key in keys) for each in run(f"{line} --json")]

    sold, doubted = bench.hold("sold"), bench.hold("doubted")
    run(f"trades queue --close {sold.pk}")
    run("trades approve --all")
    bench.work()
    trust.distrust(bench.admin, bench.stored.relations.filter(markets__venue_id="doubted-a").get())
    bench.race("waiting")
    bench.race("thin", bid="0.502", ask="0.52")
    [trade] = bench.cycle()

    assert listed("positions list --all", "id", "title", "cost", "realised_profit") == [
        (str(sold.pk), "Event sold", "90.00", "8.00"),
        (str(doubted.pk), "Event doubted", "90.00", "0.00"),
    ]
    [(warning,)] = listed("positions list", "warning")
    assert "no longer sure" in warning
    assert warning in run("positions list")

    waiting, thin = run("opportunities list --json")
    assert (waiting["id"], waiting["worst_case_profit"]) == (str(trade.opportunity_id), "10.00")
    assert Decimal(waiting["net_edge"]) == trade.edge.net
    assert Decimal(thin["net_edge"]) < 0
    assert thin["reason"] in run("opportunities list")
    assert "net edge" in thin["reason"].lower()
    assert len(run("opportunities list --all --json")) == 4
