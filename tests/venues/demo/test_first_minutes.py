from datetime import timedelta
from decimal import Decimal

import pytest

from agents.arbitrage.edge import Costs
from agents.arbitrage.opening import best_opening
from agents.relations.groups import Group
from agents.relations.relation import Basis
from tests.venues.demo.exchange import START, Exchange


@pytest.fixture(params=[0, 1, 2**31 - 1])
def exchange(request):
    exchange = Exchange(request.param, START + timedelta(hours=request.param % 24))
    exchange.relate()
    return exchange


def test_a_neg_risk_basket_is_there_at_once_and_holds_still_for_four_minutes(exchange):
    [basket] = exchange.baskets()
    assert Basis.VENUE in {relation.basis for relation in basket.relations}
    assert 2 < basket.worst_case_profit < 10
    assert 200 < basket.outlay < 500
    assert basket in exchange.at(seconds=239).baskets()
    assert basket not in exchange.at(seconds=240).baskets()


def test_the_first_basket_is_worth_trading_and_not_too_good_to_be_true(exchange):
    [widest] = exchange.baskets()
    costs = Costs(exchange.now, Decimal("0.04"), Decimal("0.2"), Decimal(25))
    group = Group(widest.markets, widest.relations)
    opening = best_opening(widest, group, exchange.markets, exchange.books(), costs, budget=Decimal(975))
    assert opening.is_worth_trading(costs)
    assert opening.edge.net > 2
    assert opening.top_return < Decimal("0.15")


def test_every_early_basket_passes_the_default_rule_and_pays_out_within_nine_minutes(exchange):
    early = [basket for second in range(0, 420, 60) for basket in exchange.at(seconds=second).baskets()]
    assert len({basket.markets for basket in early}) >= 3
    exchange.at(minutes=9)
    for basket in early:
        settled = exchange.refreshed(basket.markets)
        paid = sum(leg.shares * settled[leg.market].payouts[leg.side.slot] for leg in basket.legs)
        assert paid >= basket.worst_payout > basket.outlay
        for market in settled.values():
            assert market.game_starts_at is None
            assert market.ends_at > exchange.now + timedelta(minutes=15)


def test_a_clock_a_little_behind_the_start_sees_the_opening_books(exchange):
    assert exchange.at(seconds=-2).books() == exchange.at(seconds=0).books()
