from decimal import Decimal

import pytest

from agents.errors import Refused
from agents.execution import attention, kill_switch
from agents.marketdata import trust
from agents.models import Fill, Rule
from agents.strategy import manual_trades
from tests.exchange.faults import refuse
from tests.exchange.matching import Fate


def choices(trade):
    return {choice.name: choice.result for choice in attention.situation_of(trade).choices}


def stall(race):
    """The last leg's price jumps, and nobody bids much for the first two."""

    def jump(order):
        for rival in race.rivals[:2]:
            race.exchange.markets.reprice(rival, asks={"0.72": 200})
        race.exchange.markets.reprice(order.market, {"0.01": 200})

    assert race.go(None, None, Fate(before=jump)) == "needs_attention"


def distrust(race):
    trust.distrust(race.live.admin, race.live.stored.relations.get())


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
    assert (race.after(1), race.after(10), race.held) == ("executing", "filled", [50, 50, 50])
    assert len(race.events("trade.reversed")) == 1
    race.check_books()


def test_a_refused_repair_backs_off_and_then_the_other_choice_is_tried(race):
    race.refuse_the_last_leg()
    race.spoil(3, refuse(400, "not enough balance / allowance"), 2)
    assert (race.go(), race.sent) == ("executing", 4)
    assert [(race.after(1), race.sent) for _ in range(3)] == [
        ("executing", 5),
        ("executing", 5),
        ("failed", 7),
    ]
    assert (race.held, race.trade.repairs_tried) == ([0, 0, 0], ["complete", "complete", "unwind"])
    race.check_books()


def test_repairs_are_bounded(race):
    race.refuse_the_last_leg()
    race.spoil(3, refuse(400), 100)
    race.go()
    assert race.until_it_stops() == "needs_attention"
    assert sorted(race.trade.repairs_tried) == ["complete"] * 3 + ["unwind"] * 3
    assert "6 repairs have not hedged it" in race.trade.status_reason


def test_a_repair_asks_nothing_of_the_node_and_the_amounts_are_corrected_once_it_answers(race):
    asked_after = []

    async def down(request, proceed):
        asked_after.append(race.sent)
        return await refuse(500)(request, proceed)

    race.exchange.faults.add("POST /", down, None)
    moved = race.moved({"0.37": 20, "0.38": 20, "0.39": 20})
    assert (race.go(None, None, moved), race.sent) == ("executing", 4)
    assert (race.after(59), race.after(2), set(asked_after)) == ("executing", "filled", {4})

    race.exchange.engine.reorganise(race.exchange.engine.trades[-1])
    race.exchange.faults.clear()
    race.after(10)
    assert not Fill.objects.filter(estimated=True).exists()
    race.check_books()


def test_a_basket_whose_proof_has_gone_is_sold_back_and_never_completed(race):
    race.go(Fate(delayed=2))
    distrust(race)
    assert (race.after(1), race.held, race.trade.repairs_tried) == ("failed", [0, 0, 0], ["unwind"])
    race.check_books()


def test_a_person_cannot_complete_a_basket_whose_proof_has_gone(tight, race):
    stall(race)
    attention.choose(race.live.admin, race.trade, "complete")
    distrust(race)
    assert (race.after(0), race.sent) == ("needs_attention", 3)
    assert "no longer trusted" in race.trade.status_reason
    assert choices(race.trade) == {"unwind": -32, "keep": -60}


def test_beyond_the_allowance_a_person_sees_the_worst_loss_and_each_price(tight, race):
    stall(race)
    assert attention.situation_of(race.trade).worst_case == -10
    assert choices(race.trade) == {"complete": Decimal("-9.5"), "unwind": -32, "keep": -10}
    assert (race.after(60), race.sent) == ("needs_attention", 3)

    kill_switch.halt(race.live.admin)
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
    race.spoil(2, refuse(425, "the matching engine is restarting"))
    assert race.go() == "needs_attention"
    with pytest.raises(Refused, match="taking no orders for another 120 s"):
        race.relist()
    assert (race.after(119), race.sent) == ("needs_attention", 3)
    assert (race.after(1), race.trade.repairs) == ("filled", 1)


def test_under_the_kill_switch_a_persons_close_goes_on_but_is_not_repaired_for_them(race):
    race.go()
    kill_switch.halt(race.live.admin)
    race.trade = manual_trades.close(race.live.admin, race.trade.position)
    assert (race.go(None, None, race.moved(None, {"0.43": 200})), race.sent) == ("needs_attention", 6)
    attention.choose(race.live.admin, race.trade, "complete")
    assert (race.after(0), race.held) == ("filled", [0, 0, 0])
    race.check_books()


@pytest.mark.parametrize(
    ("name", "percent"), [("complete", 100), ("complete", 40), ("unwind", 40), ("keep", 40)]
)
def test_each_choice_of_a_failed_close_shows_the_figure_that_results(race, name, percent):
    race.go()
    position, shares = race.trade.position, percent / 2
    kill_switch.halt(race.live.admin)
    race.trade = manual_trades.close(race.live.admin, position, Decimal(percent))
    assert race.go(None, None, race.moved({"0.30": 200}, {"0.50": 200})) == "needs_attention"
    shown = choices(race.trade)[name]
    attention.choose(race.live.admin, race.trade, name)
    race.after(0)
    position.refresh_from_db()
    assert shown == position.realised + position.guaranteed - position.invested
    left = 50 - shares
    assert sorted(race.held) == {"complete": [left] * 3, "unwind": [50] * 3, "keep": [left, left, 50]}[name]
    race.check_books()


def test_a_partial_close_is_repaired_within_its_allowance_and_leaves_the_rest_held(race):
    race.go()
    race.trade = manual_trades.close(race.live.admin, race.trade.position, Decimal(40))

    def jump(order):
        for rival in race.rivals:
            race.exchange.markets.reprice(rival, {"0.20": 200}, {"0.43": 200})

    assert race.go(None, None, Fate(before=jump)) == "filled"
    assert (race.held, race.trade.repairs_tried) == ([30, 30, 30], ["complete"])
    assert race.trade.position.is_sure
    race.check_books()
