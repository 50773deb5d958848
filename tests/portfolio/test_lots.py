"""A year's realised gains by lot, and the `export` command."""

import csv
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from django.core.management import CommandError

from agents.models import Agent, Fill, PaperBalance, Position, Trade
from agents.platform import locks
from agents.portfolio import ledger, positions, rewards, statements
from agents.strategy import manual_trades
from tests.dashboard.reading import text_of
from tests.management.test_desk_commands import run
from tests.portfolio.test_accounts import settle


def rows_of(line):
    return list(csv.DictReader(run(f"export {line}").splitlines(keepends=True)))


def buy_more(bench, position, shares, amount):
    """Book a second match of the first leg, as a repair might make."""
    with locks.trade(Trade.objects.earliest("pk")) as trade:
        order = trade.orders.get(market__venue_id="race-a")
        fill = Fill.objects.create(
            order=order, venue_id="more", shares=shares, amount=amount, fee=0, status="confirmed",
            matched_at=bench.time,
        )  # fmt: skip
        PaperBalance.objects.filter(asset=order.token).update(amount=90)
        ledger.book_fill(trade, position, fill)
        positions.conclude(Position.objects.get(pk=position.pk), trade)


def test_the_oldest_lot_is_sold_first_and_each_year_adds_up_to_the_ledger(bench, client):
    position, bought = bench.hold(), bench.time
    bench.time += timedelta(days=1)
    bench.approve(manual_trades.close(bench.admin, position, percent=Decimal(40)))
    buy_more(bench, position, Decimal(30), Decimal(10))
    with locks.account(bench.agent) as agent:
        rewards.book(agent, {"0xreward": Decimal("1.25")})
    bench.time = bought.replace(year=2027) + timedelta(days=1)
    bench.resolve("race-a", 0)
    bench.resolve("race-b", 1)
    manual_trades.redeem(bench.admin, bench.agent)
    bench.work()

    first, second = rows_of("gains --year 2026"), rows_of("gains --year 2027")
    shown = ("kind", "market", "shares", "cost", "proceeds", "term")
    assert sorted(tuple(row[name] for name in shown) for row in first) == [
        ("reward", "", "", "0", "1.25", ""),
        ("sale", "race-a", "40", "18", "19.6", "short"),
        ("sale", "race-b", "40", "18", "19.6", "short"),
    ]
    assert sorted(tuple(row[name] for name in shown) for row in second) == [
        ("redemption", "race-a", "30", "10", "30", "short"),  # On its anniversary.
        ("redemption", "race-a", "60", "27", "60", "long"),
        ("redemption", "race-b", "60", "27", "0", "long"),
    ]
    by_year = {2027: Decimal(26), 2026: Decimal("4.45")}
    assert [sum(Decimal(row["gain"]) for row in rows) for rows in (second, first)] == list(by_year.values())
    assert statements.profit_by_year(bench.agent) == by_year
    assert -bench.cash["profit"] == sum(by_year.values())
    client.force_login(bench.admin)
    assert "2027+$26.00" in text_of(client.get("/accounts/"))


def test_a_basket_that_ends_across_new_year_has_a_timing_row_in_each(bench):
    bench.hold()
    bench.time = datetime(2026, 12, 31, 23, 59, 59, tzinfo=UTC)
    bench.resolve("race-a", 1)
    manual_trades.redeem(bench.admin, bench.agent)
    bench.work()
    bench.time += timedelta(seconds=1)
    settle(bench, "race")
    assert [
        [(row["kind"], row["gain"]) for row in rows_of(f"gains --year {year}")] for year in (2026, 2027)
    ] == [
        [("redemption", "-45"), ("timing", "45")],
        [("redemption", "55"), ("timing", "-45")],
    ]


def test_an_export_has_every_agent_of_its_reader_but_never_paper_gains_beside_live_ones(bench):
    bench.hold()
    assert run("export fills --year 2025").count("\n") == 1
    assert run("export fills").startswith("matched_at,")
    bench.hire("second", mode="manual")
    bench.person("viewer", "viewer")
    assert {row["agent"] for row in rows_of("ledger")} == {"trader", "second"}
    assert {row["agent"] for row in rows_of("ledger --as viewer")} == {"second"}
    Agent.objects.filter(name="second").update(funds="live")
    assert rows_of("gains --agent second") == []
    refusals = {
        "gains": "The live ones are: second",
        "fills --year 26": "not a year",
        "fills --month 2026-13": "not a month",
        "fills --year 2026 --month 2026-03": "not both",
    }
    for line, reason in refusals.items():
        with pytest.raises(CommandError, match=reason):
            run(f"export {line}")
