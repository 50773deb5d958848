"""A close and an unwind, when the books or the position change under them."""

import pytest

from agents.desk.sending import endings
from agents.desk.staffing import hiring
from agents.desk.trading import cycles, requests
from agents.venues.paper import PaperBroker

# The asks for YES are the bids for NO: 99 shares at 60 cents, and then nothing above a cent.
THIN = {"0.40": 99, "0.99": 1000}


def test_a_close_into_thin_books_waits_for_a_person_and_shows_what_it_could_bring(bench):
    bench.hold()
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    bench.price("race-a", "0.38", THIN)
    bench.price("race-b", "0.48", "0.50")
    [trade] = bench.cycle()
    assert (trade.status, trade.min_proceeds) == ("pending", 51 + 25)
    assert "at its limit prices it brings only $51.00" in trade.status_reason
    assert bench.approve(trade).status == "filled"


def test_a_close_expires_if_its_books_have_become_thin(bench):
    position = bench.hold()
    bench.price("race-a", "0.38", "0.40")
    trade = requests.close(bench.admin, position)
    bench.price("race-a", "0.38", THIN)
    assert (bench.approve(trade).status, trade.orders.count()) == ("expired", 0)
    assert "could now bring only $50.00" in trade.status_reason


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
    trade = requests.close(bench.admin, position)
    bench.price("race-a", "0.48", "0.52")
    bench.price("race-b", "0.50", "0.53")
    assert (bench.approve(trade).status, trade.orders.count()) == ("expired", 0)


@pytest.mark.parametrize("mode", ["oversight", "auto"])
def test_a_cycle_that_saw_a_position_half_opened_does_not_close_it(bench, monkeypatch, mode):
    def finish(*arguments):
        bench.race("race", "0.52", "0.54")
        seen.append(cycles.observe(bench.agent))
        really_finish(*arguments)

    seen, really_finish = [], endings.finish
    monkeypatch.setattr(endings, "finish", finish)
    bench.race()
    assert bench.approve(*bench.cycle()).status == "filled"
    [cycle] = seen
    cycle.agent = hiring.adjust(bench.admin, bench.agent, mode=mode)
    cycles.review_holdings(cycle)
    assert cycle.queued == []
