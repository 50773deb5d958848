"""What paper funds share with real ones: merging, converting, and size that cannot be taken twice."""

from datetime import timedelta
from decimal import Decimal

import pytest

from agents.arbitrage.conversion import cash_freed
from agents.execution import decisions, syncing
from agents.marketdata import catalogue
from agents.markets.market import Event
from agents.models import Operation
from agents.platform import clock, venues
from agents.portfolio import metrics, positions
from agents.strategy import cycles, hiring
from agents.venues.paper import GONE_AFTER
from tests.factories import NOW


def switch_on(bench, **options):
    bench.agent = hiring.adjust(bench.admin, bench.agent, converts=True, **options)


def test_a_new_agent_converts_at_its_next_cycle_with_no_approval(bench):
    bench.agent = hiring.hire(bench.admin, "as it comes")
    bench.work()
    position = bench.hold()
    [trade] = bench.cycle()
    position.refresh_from_db()
    assert (trade.status, trade.status_reason) == ("filled", "It paid $100.00.")
    assert (position.realised, position.closed_at) == (10, bench.time)
    assert (bench.cash["free"], Operation.objects.get().kind, bench.audit()) == (10_010, "convert", [])


def test_it_frees_what_was_counted_on_and_keeps_yes_on_the_other_rivals(bench):
    bench.list("outsider", event="race", neg_risk_group="race")
    position = bench.hold()
    counted_on = cash_freed(positions.shares_of(position), bench.feed.markets, position.relations)
    before = bench.cash["free"]
    switch_on(bench)
    bench.cycle()
    assert bench.cash["free"] - before == counted_on == 100
    assert {str(outcome): shares for outcome, shares in positions.shares_of(position).items()} == {
        "outsider:yes": 100
    }
    assert metrics.of(bench.agent).total_profit == 10

    for market in bench.feed.markets:
        bench.resolve(market, int(market == "outsider"))
    syncing.sync(bench.agent)
    cycles.redeem_resolved(bench.agent)
    bench.work()
    assert (metrics.of(bench.agent).realised_profit, bench.audit()) == (110, [])


def test_nothing_is_converted_once_another_rival_has_won(bench):
    bench.list("outsider", event="race", neg_risk_group="race")
    bench.hold()
    bench.resolve("outsider", 1)
    catalogue.store(bench.stored, [bench.feed.markets["outsider"]])
    switch_on(bench)
    assert bench.cycle() == []


def test_nothing_is_converted_where_the_event_charges_for_it(bench):
    bench.hold()
    for rival in "ab":
        bench.change(f"race-{rival}", event=Event("race", charges_to_convert=True))
    switch_on(bench)
    assert bench.cycle() == []


@pytest.mark.parametrize("rejected", ["opening", "conversion"])
def test_rejecting_a_card_does_not_hold_up_redemption(bench, rejected):
    bench.hold()
    if rejected == "opening":
        bench.race(bid="0.56", ask="0.58")
    else:
        switch_on(bench, auto_redeem=False)
    decisions.reject(bench.admin, *bench.cycle())
    assert bench.cycle() == []
    bench.resolve("race-a", 1)
    bench.resolve("race-b", 0)
    syncing.sync(bench.agent)
    assert cycles.redeem_resolved(bench.agent).markets.count() == 2


def test_rejecting_an_opening_holds_up_neither_a_conversion_nor_a_close(bench):
    for name in ("sold", "converted"):
        bench.hold(name)
        bench.race(name, bid="0.56", ask="0.58")
        decisions.reject(bench.admin, *bench.cycle())
    bench.race("sold", bid="0.43", ask="0.45")
    assert [trade.purpose for trade in bench.cycle()] == ["sell"]
    switch_on(bench)
    assert [trade.purpose for trade in bench.cycle()] == ["convert"]


def test_a_taken_level_is_forgotten_only_when_it_has_stayed_away(bench):
    def offered(bid, after=timedelta(0)):
        bench.time += after
        bench.price("race-a", bid, "0.57")
        book = venues.fresh_books(bench.agent, [bench.feed.markets["race-a"]])["race-a"]
        return dict(book.bids).get(Decimal("0.55"), 0)

    bench.hold()
    for _ in range(2):
        offered(())
        assert offered("0.55", after=GONE_AFTER) == 0
    assert offered({"0.55": 130}) == 30
    offered("0.49")
    offered("0.49", after=GONE_AFTER)
    assert offered("0.55") == 100


@pytest.mark.parametrize(("game", "seconds"), [({}, 0.1), ({"game_starts_at": NOW, "seconds_delay": 3}, 3.1)])
def test_a_paper_order_meets_the_book_of_a_round_trip_and_the_venues_delay_later(bench, game, seconds):
    def sleep(duration):
        waits.append(duration)
        for rival in "ab":
            bench.price(f"race-{rival}", "0.49", "0.51")

    waits = []
    bench.rule(trade_in_play=True)
    bench.race(**game)
    [trade] = bench.cycle()
    with clock.replaced(lambda: bench.time, sleep):
        bench.approve(trade)
    assert (trade.status, trade.position, waits) == ("failed", None, [seconds])
