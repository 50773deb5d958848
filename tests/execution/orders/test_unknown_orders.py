import math
from decimal import Decimal

import pytest

from agents.errors import Refused
from agents.execution import attention, orders
from agents.models import Order
from tests.exchange.faults import lose_reply, lose_request, refuse
from tests.exchange.matching import Fate
from tests.exchange.orders import post_order, post_orders


def hold_back(race, number):
    """Keep an order or a batch from the exchange, and return the function that delivers it after all."""
    kept = []

    async def fault(request, proceed):
        kept.extend([await race.exchange.auth.caller(request), None, await request.json()])
        return await lose_request(request, proceed)

    race.spoil(number, fault)
    return lambda: (post_orders if isinstance(kept[2], list) else post_order)(race.exchange, *kept)


def void(race):
    for order in orders.overdue():
        orders.declare_void(race.live.admin, order)


def test_a_lost_reply_is_settled_by_a_look_up_and_nothing_is_sent_twice(race):
    race.spoil(2, lose_reply)
    assert (race.go(), race.sent, race.held) == ("filled", 3, [50, 50, 50])


def test_an_unknown_order_stops_its_basket_and_keeps_its_reservation_however_long_it_takes(race):
    deliver = hold_back(race, 2)
    assert race.go() == "executing"
    assert (race.after(16), race.after(86_400), race.sent) == ("needs_attention", "needs_attention", 3)
    assert race.trade.reserved == race.trade.max_cost + race.trade.repair_allowance - 30
    assert attention.situation_of(race.trade).worst_case == -90
    with pytest.raises(Refused, match="not settled"):
        attention.choose(race.live.admin, race.trade, "keep")

    deliver()
    assert (race.after(10), race.held) == ("filled", [50, 50, 50])
    race.check_books()


def test_a_void_order_that_turns_up_before_the_repair_is_counted(race):
    deliver = hold_back(race, 2)
    race.go()
    race.after(16)
    void(race)
    deliver()
    assert (race.after(0), race.held) == ("filled", [50, 50, 50])
    race.check_books()


def test_a_void_order_that_fills_after_its_trade_has_finished_is_booked_and_halts_the_agent(race):
    deliver = hold_back(race, 1)
    race.go()
    race.after(16)
    void(race)
    assert (race.after(0), race.after(3600)) == ("failed", "failed")

    deliver()
    race.after(3600)
    assert "filled after it had finished" in race.live.agent.halt_reason
    assert (race.trade.position.invested, race.trade.position.closed_at) == (30, None)
    race.check_books()


def test_the_venue_is_not_asked_about_a_void_order_for_ever(race):
    hold_back(race, 1)
    race.go()
    race.after(16)
    void(race)
    race.after(0)
    race.after(31 * 86_400)
    assert race.trade.due_at is None


def test_voiding_erases_the_signature_and_does_not_say_that_nothing_was_filled(race):
    race.exchange.faults.add("GET /data/trades", refuse(500), None)
    race.go(Fate(delayed=1))
    race.after(181)
    void(race)
    assert not Order.objects.get().signed
    assert race.after(0) == "failed"
    assert race.trade.status_reason.startswith("Whether its order filled is not known")


def test_blank_numbers_in_the_venues_trades_do_not_stop_settlement(race):
    fates = [Fate(blank=(name,)) for name in ("fee_rate_bps", "size", "maker.price")]
    assert (race.go(*fates), race.held) == ("filled", [50, 50, 50])
    race.check_books()


def test_a_match_that_never_settles_can_be_given_up_and_is_booked_again_if_it_does(race):
    race.go(None, None, Fate(unsettled=math.inf))
    assert (race.after(179), race.after(2), race.sent) == ("executing", "needs_attention", 3)
    assert attention.situation_of(race.trade).worst_case == Decimal(-40)
    void(race)
    assert (race.after(0), race.held) == ("filled", [50, 50, 50])

    race.exchange.engine.finish()
    assert (race.after(60), race.held) == ("filled", [50, 50, 100])
    assert len(race.events("trade.late_fill")) == 1
    race.check_books()
