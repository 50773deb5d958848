from decimal import Decimal

from agents.execution import decisions
from agents.models import Order
from agents.portfolio import metrics
from agents.venues.paper import GONE_AFTER


def test_an_approved_basket_is_filled_booked_and_redeemed(bench):
    bench.race()
    [trade] = bench.cycle()
    assert (trade.status, trade.expected_profit, trade.min_profit, trade.max_cost) == ("pending", 10, 8, 92)

    bench.approve(trade)
    assert (trade.status, trade.actual_profit) == ("filled", 10)
    assert (bench.cash["free"], bench.cash["reserved"], bench.cash["invested"]) == (9910, 0, 90)
    assert metrics.of(bench.agent).unrealised_profit == 10

    bench.resolve("race-a", 1)
    bench.resolve("race-b", 0)
    while bench.agent.cycles < 10:
        bench.cycle()
    result = metrics.of(bench.agent)
    assert (result.realised_profit, result.free_cash, result.open_positions) == (10, 10_010, 0)
    assert bench.audit() == []


def test_fees_are_paid_on_paper_and_counted_in_the_quote(bench):
    bench.race(fee_rate="0.04")
    [trade] = bench.cycle()
    bench.approve(trade)
    assert trade.expected_profit == trade.actual_profit == Decimal("8.02")
    assert bench.cash["invested"] == Decimal("91.98")


def test_liquidity_that_was_used_up_is_not_proposed_again_until_its_level_has_gone(bench):
    bench.race()
    bench.approve(*bench.cycle())
    assert bench.cycle() == []

    bench.race(bid="0.49", ask="0.70")
    bench.cycle()
    bench.time += GONE_AFTER
    bench.cycle()
    bench.race()
    assert [trade.kind for trade in bench.cycle()] == ["open"]


def test_a_task_that_is_delivered_twice_executes_once(bench):
    bench.race(size=1000)
    [trade] = bench.cycle()
    decisions.approve(bench.admin, trade)
    bench.queued.extend(list(bench.queued) * 2)
    bench.work()
    assert Order.objects.count() == 2


def test_an_approval_whose_task_is_lost_is_found_by_the_sweep(bench):
    bench.race()
    [trade] = bench.cycle()
    decisions.approve(bench.admin, trade)
    bench.queued.clear()
    bench.wait(seconds=1)
    trade.refresh_from_db()
    assert trade.status == "filled"


def test_a_trade_whose_terms_can_no_longer_be_met_expires_and_sends_nothing(bench):
    bench.race()
    [trade] = bench.cycle()
    bench.price("race-a", "0.52", "0.57")
    bench.approve(trade)
    assert trade.status == "expired"
    assert "only $6.91 is sure now, and at least $8.00 was approved" in trade.status_reason
    assert (Order.objects.count(), bench.cash["free"]) == (0, 10_000)


def test_a_deeper_book_never_takes_a_trade_past_the_approved_cost(bench):
    bench.race()
    [trade] = bench.cycle()
    bench.race(size=5000)
    bench.approve(trade)
    assert 90 <= bench.cash["invested"] <= trade.max_cost


def test_an_approved_trade_waits_while_prices_cannot_be_read(bench):
    bench.race()
    [trade] = bench.cycle()
    bench.feed.down = True
    assert bench.approve(trade).status == "approved"
    bench.feed.down = False
    bench.wait(seconds=3)
    trade.refresh_from_db()
    assert trade.status == "filled"


def test_yes_and_no_under_a_dollar_is_traded_only_if_a_fresh_read_confirms_it(bench):
    bench.list("lone", "0.55", "0.50")
    bench.watch()
    bench.price("lone", "0.49", "0.50")
    bench.work()
    assert not bench.agent.trades.exists()
    assert "fresh books" in bench.verdict

    bench.price("lone", "0.55", "0.50")
    assert bench.approve(*bench.cycle()).actual_profit == 5
