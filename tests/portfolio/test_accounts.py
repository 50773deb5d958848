"""Statements, the split of profit and the exports, on trades that really ran."""

import csv
from dataclasses import astuple
from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps

from agents.execution import fills
from agents.markets.market import Event
from agents.models import Fill, Order, Position, Posting, Trade
from agents.platform import locks
from agents.portfolio import attribution, exports, ledger, statements
from agents.strategy import manual_trades
from agents.venues.paper import PaperBroker


def move_money(bench, amount):
    with locks.account(bench.agent) as agent:
        PaperBroker(agent, bench.feed).deposit(Decimal(amount))
        ledger.deposit(agent, Decimal(amount), "By hand")


def settle(bench, name):
    bench.resolve(f"{name}-a", 1)
    bench.resolve(f"{name}-b", 0)
    manual_trades.redeem(bench.admin, bench.agent)
    bench.work()


def exported(bench, name, *period):
    text = "".join(exports.csv_chunks(name, [bench.agent], exports.Period(*period)))
    return list(csv.DictReader(text.splitlines(keepends=True)))


def split_of(trade):
    trade.refresh_from_db()
    split = attribution.by_trade([trade])[trade.pk]
    assert sum(astuple(split)[:-1]) == split.actual == trade.actual_profit
    return split


@pytest.fixture
def two_months(bench):
    """March opens two positions and closes one at a loss. April redeems the other."""
    won = bench.hold("won", fee_rate="0.0173", size="77.77")
    lost = bench.hold("lost")
    for rival in "ab":
        bench.price(f"lost-{rival}", "0.50", "0.60")
    bench.approve(manual_trades.close(bench.admin, lost))
    move_money(bench, "500.25")
    bench.time = statements.month_after(statements.month_of(bench.time))
    move_money(bench, "-120")
    settle(bench, "won")
    won.refresh_from_db()
    return won


def test_each_statement_adds_up_and_ends_where_the_next_begins(bench, two_months):
    april, march = (statements.of(bench.agent, month) for month in statements.months(bench.agent))
    assert astuple(march)[1:7] == (0, bench.agent.capital + Decimal("500.25"), 0, 0, -10, 0)
    assert astuple(april)[1:7] == (march.closing, 0, -120, two_months.realised, 0, 0)
    for statement in (march, april):
        assert sum(astuple(statement)[1:7]) == statement.closing
    assert april.closing == sum(bench.cash[account] for account in statements.OWN)
    assert april.profit % Decimal("0.01")
    assert (march.fees_paid > 0, april.fees_paid) == (True, 0)


def test_disposals_come_to_the_realised_profit(bench, two_months, monkeypatch):
    monkeypatch.setattr(exports, "BATCH", 3)
    rows = exported(bench, "disposals")
    assert [row["kind"] for row in rows] == ["sale", "sale", "redemption", "redemption"]
    assert (rows[0]["cost"], rows[0]["proceeds"], rows[0]["gain"]) == ("45", "40", "-5")
    assert sum(Decimal(row["gain"]) for row in rows) == -bench.cash["profit"]
    april = exported(bench, "disposals", statements.months(bench.agent)[0])
    assert april == rows[2:]
    assert (april[0]["acquired_at"], april[0]["disposed_at"]) == (
        "2026-03-11T12:00:00Z",
        "2026-04-01T00:00:00Z",
    )


def test_a_fill_that_was_reversed_and_reinstated_is_disposed_of_once(bench):
    with locks.trade(bench.hold().trades.get()) as trade:
        fill = Fill.objects.earliest("pk")
        fills.reverse(trade, fill, "was given up on")
        fills.reinstate(trade, fill)
    settle(bench, "race")
    assert [(row["shares"], row["cost"]) for row in exported(bench, "disposals")] == [("100", "45")] * 2


def test_the_ledger_and_the_fills_are_exported_whole(bench, two_months, monkeypatch):
    monkeypatch.setattr(exports, "BATCH", 4)
    postings, matches = exported(bench, "ledger"), exported(bench, "fills")
    assert len(postings) == Posting.objects.count()
    assert sum(Decimal(row["amount"]) for row in postings if row["account"] == "free") == bench.cash["free"]
    assert [row["action"] for row in matches] == ["buy"] * 4 + ["sell"] * 2
    assert {(row["approver"], row["funds"], row["feed"]) for row in matches} == {("admin", "paper", "demo")}
    assert [row["month"] for row in exported(bench, "statements")] == ["2026-03", "2026-04"]


def test_no_export_holds_a_formula_or_a_signed_order(bench):
    formula = "=1+1"
    for rival in "ab":
        bench.list(
            f"odd-{rival}",
            "0.55",
            "0.57",
            question=formula,
            event=Event("odd", title=formula),
            neg_risk_group="odd",
        )
    bench.approve(*bench.cycle())
    settle(bench, "odd")
    Order.objects.update(signed="a-signed-order")
    for name in ("fills", "disposals", "gains", "trades"):
        cells = [cell for row in exported(bench, name) for cell in row.values()]
        assert any(formula in cell for cell in cells)
        assert not any(cell.startswith("=") or "a-signed-order" in cell for cell in cells)


def test_a_worse_price_is_slippage_and_its_fee_is_told_apart(bench):
    bench.race(fee_rate="0.02")
    [trade] = bench.cycle()
    bench.price("race-a", "0.54", "0.57")
    split = split_of(bench.approve(trade))
    assert (split.slippage, split.repairs, split.size) == (-1, 0, 0)
    assert split.fees == Decimal("0.02") * 100 * (
        Decimal("0.45") * Decimal("0.55") - Decimal("0.46") * Decimal("0.54")
    )


def test_a_thinner_book_is_size(bench):
    bench.race()
    [trade] = bench.cycle()
    bench.price("race-a", {"0.55": 90}, "0.57")
    assert astuple(split_of(bench.approve(trade))) == (10, 0, 0, 0, -1, 0, 9)


def test_a_better_price_on_a_close_is_slippage_in_its_favour(bench):
    trade = manual_trades.close(bench.admin, bench.hold())
    bench.price("race-a", "0.48", "0.50")
    assert astuple(split_of(bench.approve(trade))) == (-2, 1, 0, 0, 0, 0, -1)


def test_unwinding_a_failed_leg_is_repairs(bench, monkeypatch):
    bench.race()
    [trade] = bench.cycle()
    send = PaperBroker.send

    def send_and_empty_the_other_book(broker, order):
        bench.price("race-b" if order.request.market.id == "race-a" else "race-a")
        monkeypatch.undo()
        return send(broker, order)

    monkeypatch.setattr(PaperBroker, "send", send_and_empty_the_other_book)
    bench.approve(trade)
    assert astuple(split_of(trade)) == (10, 0, 0, -12, 0, 0, -2)


def test_history_adds_up_after_an_early_close_and_never_rounds_a_quote_up(bench, client):
    position = bench.hold()
    opening, close = position.trades.get(), bench.approve(manual_trades.close(bench.admin, position))
    rows = exported(bench, "trades")
    assert sum(Decimal(row["actual"]) for row in rows) == -bench.cash["profit"] < opening.actual_profit
    assert close.actual_profit < 0
    client.force_login(bench.admin)
    Trade.objects.update(expected_profit=Decimal("10.009"))
    assert 'muted">$10.00</td>' in client.get("/history/").text


def test_a_leg_that_is_redeemed_before_the_rest_is_a_timing_difference(bench):
    bench.hold()
    bench.resolve("race-a", 1)
    manual_trades.redeem(bench.admin, bench.agent)
    bench.work()
    rows = exported(bench, "disposals")
    assert [(row["kind"], row["gain"]) for row in rows] == [("redemption", "-45"), ("timing", "45")]


def test_upgrading_restates_the_profits_that_the_first_release_stored(bench):
    sold, kept = bench.hold("sold"), bench.hold("kept")
    close = bench.approve(manual_trades.close(bench.admin, sold))
    for rival in "ab":
        bench.resolve(f"kept-{rival}", 0)
    manual_trades.redeem(bench.admin, bench.agent)
    bench.work()
    Position.objects.update(profit=0)
    Trade.objects.filter(pk=close.pk).update(actual_profit=8)
    Trade.objects.filter(kind="redeem").update(actual_profit=None, revaluation=0)

    import_module("agents.migrations.0003_one_profit_for_each_position").restate_profits(apps, None)
    assert list(Trade.objects.order_by("pk").values_list("actual_profit", flat=True)) == [10, 10, -2, 100]
    assert dict(Position.objects.values_list("pk", "profit")) == {sold.pk: 8, kept.pk: 110}


def test_the_audit_finds_trades_that_do_not_add_up_to_the_positions(bench):
    bench.hold().trades.update(actual_profit=11)
    assert bench.audit() == ["The trades' profits add up to 11, and the positions' to 10."]
