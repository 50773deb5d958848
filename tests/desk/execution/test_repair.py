from decimal import Decimal

import pytest

from agents.desk.errors import Refused
from agents.desk.policy import halting
from agents.desk.sending import attention
from agents.desk.trading import requests
from agents.models import Rule
from tests.exchange.faults import refuse
from tests.exchange.matching import Fate

FAILS = Fate(failing=(0,))


def choices(trade):
    return {choice.name: choice.result for choice in attention.situation_of(trade).choices}


def stall(race):
    """The last leg's price jumps, and nobody bids much for the first two."""
    for rival in race.rivals[:2]:
        race.exchange.markets.reprice(rival, asks={"0.72": 200})
    assert race.go(None, None, race.moved({"0.01": 200})) == "needs_attention"


@pytest.fixture
def tight(live):
    Rule.objects.update(repair_allowance=5)


def test_a_leg_that_moved_a_little_is_completed(race):
    assert race.go(None, None, race.moved({"0.38": 200})) == "filled"
    assert (race.held, race.trade.actual_profit) == ([50, 50, 50], 9)


def test_a_leg_that_ran_away_is_unwound(race):
    race.exchange.markets.reprice(race.rivals[0], asks={"0.42": 200})
    assert race.go(None, None, race.moved({"0.01": 200})) == "failed"
    assert (race.held, race.trade.actual_profit) == ([0, 0, 0], -2)
    race.check_books()


def test_a_fill_that_fails_after_the_later_legs_went_is_reversed_and_bought_again(race):
    assert (race.go(Fate(failing=(0,), unsettled=4)), race.sent) == ("executing", 3)
    race.exchange.markets.reprice(race.rivals[0], {"0.39": 200})
    race.exchange.engine.finish()
    assert (race.after(1), race.held) == ("filled", [50, 50, 50])
    assert len(race.events("trade.reversed")) == 1
    race.check_books()


def test_repairs_are_bounded(race):
    race.exchange.markets.reprice(race.rivals[2], {"0.40": 900})
    assert (race.go(None, None, *[FAILS] * 9), race.sent) == ("needs_attention", 6)
    assert "3 repairs have not mended it" in race.trade.status_reason


def test_beyond_the_allowance_a_person_sees_the_worst_loss_and_each_price(tight, race):
    stall(race)
    assert attention.situation_of(race.trade).worst_case == -10
    assert choices(race.trade) == {"complete": Decimal("-9.5"), "unwind": -32, "keep": -10}
    assert (race.after(60), race.sent) == ("needs_attention", 3)

    halting.halt(race.live.admin)
    attention.choose(race.live.admin, race.trade, "complete")
    assert (race.after(0), race.held) == ("filled", [50, 50, 50])
    race.check_books()


def test_a_choice_is_not_carried_out_at_a_worse_price_than_was_shown(tight, race):
    stall(race)
    attention.choose(race.live.admin, race.trade, "unwind")
    race.exchange.markets.reprice(race.rivals[0], asks={"0.80": 200})
    assert (race.after(0), race.sent) == ("needs_attention", 3)
    assert choices(race.trade)["unwind"] == -36

    attention.choose(race.live.admin, race.trade, "keep")
    assert race.after(0) == "failed"
    assert "unhedged. It can lose $10.00" in race.trade.position.warning


def test_a_repair_waits_for_prices_and_then_goes_on_by_itself(race):
    def vanish(order):
        race.exchange.markets.reprice(order.market, {"0.38": 200})
        race.exchange.faults.add("POST /books", refuse(400), None)

    assert race.go(None, None, Fate(before=vanish)) == "needs_attention"
    assert race.after(10) == "needs_attention"
    race.exchange.faults.clear()
    assert race.after(10) == "filled"


def test_nothing_opens_and_no_repair_is_spent_while_the_venue_restarts(race):
    race.spoil(3, refuse(425, "the matching engine is restarting"))
    assert race.go() == "needs_attention"
    with pytest.raises(Refused, match="taking no orders for another 120 s"):
        race.relist()
    assert (race.after(119), race.sent) == ("needs_attention", 3)
    assert (race.after(1), race.trade.repairs) == ("filled", 1)


def test_under_the_kill_switch_a_persons_close_goes_on_but_is_not_repaired_for_them(race):
    race.go()
    halting.halt(race.live.admin)
    race.trade = requests.close(race.live.admin, race.trade.position)
    assert (race.go(None, None, FAILS), race.sent) == ("needs_attention", 6)
    attention.choose(race.live.admin, race.trade, "complete")
    assert (race.after(0), race.held) == ("filled", [0, 0, 0])
    race.check_books()
