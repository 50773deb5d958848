"""A close and an unwind, when the books or the position change under them."""

from decimal import Decimal

import pytest

from agents.errors import Refused
from agents.execution import finishing
from agents.strategy import cycles, hiring, manual_trades
from agents.venues.paper import PaperBroker

# The asks for YES are the bids for NO: 99 shares at 60 cents, and then nothing above a cent.
THIN = {"0.40": 99, "0.99": 1000}


def test_an_agent_takes_no_gain_that_the_limits_of_its_orders_would_not_bring(bench):
    bench.hold()
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    bench.price("race-a", "0.38", THIN)
    bench.price("race-b", "0.48", "0.50")
    assert bench.cycle() == []


def test_a_close_is_quoted_at_its_limits_and_brings_that_when_the_better_bids_go(bench):
    position = bench.hold()
    bench.price("race-a", "0.38", {"0.40": 50, "0.45": 100})
    trade = manual_trades.close(bench.admin, position)
    assert (trade.amount, trade.expected_profit, trade.min_proceeds) == (104, 4, Decimal("103.20"))
    bench.price("race-a", "0.38", "0.45")
    assert (bench.approve(trade).status, trade.actual_profit) == ("filled", 4)


def test_an_agent_sells_only_the_part_whose_leg_risk_fits_its_allowance(bench):
    bench.hold()
    bench.rule(repair_allowance=6)
    bench.race(bid="0.35", ask="0.45")
    [trade] = bench.cycle()
    assert (trade.kind, trade.part, trade.leg_risk) == ("close", Decimal("0.5"), 5)


def test_a_persons_close_that_risks_more_than_the_allowance_waits_and_says_so(bench):
    position = bench.hold()
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    bench.race(bid="0.15", ask="0.45")
    trade = manual_trades.close(bench.admin, position)
    assert (trade.status, trade.leg_risk) == ("pending", 30)
    assert "a failed leg could lose $30.00" in trade.status_reason
    assert bench.approve(trade).status == "filled"


def test_a_position_is_closed_in_part(bench):
    position = bench.hold()
    trade = bench.approve(manual_trades.close(bench.admin, position, Decimal(40)))
    position.refresh_from_db()
    assert (trade.status, trade.expected_profit, trade.actual_profit) == ("filled", *[Decimal("-0.80")] * 2)
    assert [holding.shares for holding in position.holdings.all()] == [60, 60]
    assert (position.closed_at, position.invested, position.guaranteed, bench.audit()) == (None, 54, 60, [])


@pytest.mark.parametrize(
    ("percent", "said"),
    [(2, "needs 5 shares"), (98, "needs 5 shares"), (0, "above 0%"), (101, "at most 100%")],
)
def test_a_part_that_cannot_be_sold_or_kept_is_refused(bench, percent, said):
    with pytest.raises(Refused, match=said):
        manual_trades.close(bench.admin, bench.hold(), Decimal(percent))


def test_a_close_expires_if_its_books_have_become_thin(bench):
    position = bench.hold()
    bench.price("race-a", "0.38", "0.40")
    trade = manual_trades.close(bench.admin, position)
    bench.price("race-a", "0.38", THIN)
    assert (bench.approve(trade).status, trade.orders.count()) == ("expired", 0)
    assert "would now bring $50.00" in trade.status_reason


def test_an_unwind_whose_limit_could_pass_the_allowance_is_left_to_a_person(bench, monkeypatch):
    def send(broker, order):
        sent.append(order.request.market.id)
        if len(sent) == 2:
            bench.price(sent[0], "0.50", {"0.57": 99, "0.99": 1000})
            bench.price(sent[1], {}, "0.57")
        return really_send(broker, order)

    sent, really_send = [], PaperBroker.send
    monkeypatch.setattr(PaperBroker, "send", send)
    bench.race()
    trade = bench.approve(*bench.cycle())
    assert (trade.status, len(sent)) == ("needs_attention", 2)
    assert "beyond the allowance" in trade.status_reason


def test_a_close_sells_no_leg_that_its_approver_did_not_see(bench):
    position = bench.hold()
    bench.price("race-a", "0.04", "0.05")
    bench.price("race-b", "0.50", {})
    trade = manual_trades.close(bench.admin, position)
    bench.price("race-a", "0.48", "0.52")
    bench.price("race-b", "0.50", "0.53")
    assert (bench.approve(trade).status, trade.orders.count()) == ("expired", 0)


@pytest.mark.parametrize("mode", ["oversight", "auto"])
def test_a_cycle_that_saw_a_position_half_opened_does_not_close_it(bench, monkeypatch, mode):
    def finish(*arguments):
        bench.race("race", "0.52", "0.54")
        seen.append(cycles.observe(bench.agent))
        really_finish(*arguments)

    seen, really_finish = [], finishing.finish
    monkeypatch.setattr(finishing, "finish", finish)
    bench.race()
    assert bench.approve(*bench.cycle()).status == "filled"
    [cycle] = seen
    cycle.agent = hiring.adjust(bench.admin, bench.agent, mode=mode)
    cycles.review_holdings(cycle)
    assert cycle.queued == []
