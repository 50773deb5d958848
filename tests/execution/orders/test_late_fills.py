"""A fill that the venue reports as failed, and then confirms."""

from decimal import Decimal

import pytest

from agents.execution import attention, kill_switch, late_fills, syncing
from agents.models import Trade
from tests.exchange.matching import Fate

LATE = Fate(failing=(0,), confirms_late=True)


def confirm(race, seconds=10):
    race.exchange.engine.confirm_late()
    return race.after(seconds)


def test_one_that_is_confirmed_within_seconds_is_not_bought_again(race):
    assert race.go(None, None, LATE) == "executing"
    assert (confirm(race), race.held, race.sent) == ("filled", [50, 50, 50], 3)
    assert race.trade.actual_profit == 10
    race.check_books()


def test_one_that_is_confirmed_after_the_repair_is_booked_and_its_spare_shares_are_sold(race):
    race.go(None, None, LATE)
    assert (race.after(10), race.held) == ("filled", [50, 50, 50])
    confirm(race, 3600)
    assert (race.held, len(race.events("trade.late_fill"))) == ([50, 50, 100], 1)
    assert "can lose $20.00" in race.trade.position.warning
    race.check_books()

    race.trade = race.trade.position.trades.get(kind="close")
    assert (race.go(), race.held) == ("filled", [50, 50, 50])
    assert (race.trade.position.profit, race.trade.position.warning) == (9, "")
    assert late_fills.chance(race.live.agent) == Decimal(2) / 6
    race.check_books()


def test_one_that_is_confirmed_during_the_repair_is_sold_back_by_the_trade_itself(race):
    race.go(None, None, LATE, Fate(unsettled=2))
    assert (race.after(10), race.sent) == ("executing", 4)
    race.exchange.engine.finish()
    assert (confirm(race), race.held, race.trade.actual_profit) == ("filled", [50, 50, 50], 9)
    race.check_books()


def test_one_that_completes_a_basket_ends_the_wait_for_a_person(race):
    race.go(None, None, LATE)
    kill_switch.halt(race.live.admin)
    assert race.after(10) == "needs_attention"
    choices = attention.situation_of(race.trade).choices
    assert {choice.name: (choice.result, choice.if_confirmed) for choice in choices} == {
        "complete": (10, 9),
        "unwind": (-2, -3),
        "keep": (-10, 10),
    }
    assert (confirm(race), race.sent) == ("filled", 3)


@pytest.mark.parametrize(("allowance", "status"), [(25, "filled"), (5, "needs_attention")])
def test_a_repair_must_stay_within_the_allowance_even_if_the_fill_is_confirmed(race, allowance, status):
    race.go(None, None, LATE)
    Trade.objects.update(repair_allowance=allowance)
    race.exchange.markets.reprice(race.rivals[2], asks={"0.90": 200})
    assert race.after(10) == status


def test_a_difference_prompts_a_look_however_old_the_trade_is(race):
    race.go(Fate(failing=(0,), confirms_late=True, delayed=1))
    assert race.until_it_stops() == "failed"
    assert "may still confirm it" in race.trade.status_reason
    race.after(40 * 86_400)
    confirm(race, 86_400)
    assert not race.events("trade.late_fill")

    syncing.reconcile(race.live.agent)
    race.after(1)
    assert race.trade.position.invested == 30
    race.check_books()
