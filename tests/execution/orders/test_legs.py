from decimal import Decimal

import pytest

from agents.errors import Refused
from agents.execution import kill_switch
from agents.models import Order
from tests.exchange.faults import refuse
from tests.exchange.matching import Fate


def test_the_thinnest_leg_goes_first_and_no_signature_is_kept_afterwards(race):
    race.exchange.markets.reprice(race.rivals[0], {"0.40": 300})
    race.exchange.markets.reprice(race.rivals[2], {"0.40": 50})
    assert race.go() == "filled"
    assert race.exchange.posted[0][1]["tokenId"] == race.rivals[2].tokens[1]
    assert set(Order.objects.values_list("signed", flat=True)) == {""}


def test_later_legs_are_cut_to_what_the_first_really_filled(race):
    assert race.go(race.moved({"0.40": 20})) == "filled"
    assert (race.held, race.trade.actual_profit, race.trade.repairs) == ([20, 20, 20], 4, 0)
    race.check_books()


def test_an_overfill_is_booked_and_does_not_enlarge_the_other_legs(race):
    assert race.go(race.moved({"0.50": 100}, {"0.52": 100})) == "filled"
    assert race.held == [60, 50, 50]
    race.check_books()


def test_the_next_leg_waits_for_a_delayed_one_but_not_for_its_settlement(race):
    assert (race.go(Fate(delayed=2, unsettled=9)), race.sent) == ("executing", 1)
    assert (race.after(1), race.sent) == ("executing", 3)
    race.exchange.engine.finish()
    assert race.after(1) == "filled"


def test_nothing_is_sent_if_the_venue_would_refuse_the_last_leg(race):
    race.live.account.cash = 70 * 10**6
    assert (race.go(), race.sent) == ("failed", 0)
    assert "sees $70.00 in the wallet, and the orders need $90.00" in race.trade.status_reason


def test_a_fee_that_was_not_priced_stops_the_basket(race):
    race.rivals[2].fee_rate = Decimal("0.07")
    assert (race.go(), race.sent) == ("failed", 0)
    assert "fee" in race.trade.status_reason


def test_a_basket_waits_while_the_venue_cannot_check_it(race):
    race.exchange.faults.add("GET /balance-allowance", refuse(500))
    assert (race.go(), race.sent) == ("approved", 0)
    assert race.after(2) == "filled"


def test_the_kill_switch_stops_a_basket_between_its_legs(race):
    race.go(Fate(delayed=2))
    kill_switch.halt(race.live.admin)
    assert (race.after(1), race.sent) == ("needs_attention", 1)
    assert "Halted by admin" in race.trade.status_reason


def test_the_desks_own_halt_lets_a_basket_that_has_begun_be_hedged(race):
    race.go(Fate(delayed=2), None, race.moved({"0.38": 200}))
    kill_switch.halt_agent(race.live.agent, "Attempts keep failing.")
    assert (race.after(1), race.held, race.trade.repairs) == ("filled", [50, 50, 50], 1)
    with pytest.raises(Refused, match="halted"):
        race.relist()


def test_a_persons_halt_stops_hedging_even_if_the_desk_had_halted_first(race):
    race.go(Fate(delayed=2))
    kill_switch.halt_agent(race.live.agent, "Attempts keep failing.")
    kill_switch.halt(race.live.admin, race.live.agent)
    kill_switch.halt_agent(race.live.agent, "They still fail.")
    assert (race.after(1), race.sent) == ("needs_attention", 1)
    assert "Halted by admin" in race.trade.status_reason
