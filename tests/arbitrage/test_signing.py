from decimal import Decimal

import pytest

from agents.arbitrage.signing import as_signed, signed_buy
from agents.arbitrage.solver import best_basket
from agents.markets.market import Side
from tests.arbitrage.cases import case, inverted_pair, tie
from tests.factories import book, market


def signed(asks, shares, *, tick=None, **fields):
    return signed_buy(market("a", **fields), book("a", asks=asks, tick=tick), Side.YES, Decimal(shares))


def test_the_dollars_are_the_walked_cost_rounded_up_to_a_cent():
    leg = signed({"0.47": 10, "0.49": 50}, "10.33")
    assert (leg.shares, leg.cost, leg.limit) == (Decimal("10.33"), Decimal("4.87"), Decimal("0.49"))


def test_the_fee_covers_what_the_extra_fraction_of_a_cent_buys():
    leg = signed("0.47", "10.33", fee_rate="0.07")
    on_all_bought = Decimal("4.86") * Decimal("0.07") * Decimal("0.53")
    assert on_all_bought <= leg.fee <= on_all_bought + Decimal("0.00002")


def test_a_small_order_over_two_levels_is_topped_up_to_the_minimum_that_the_venue_sees():
    leg = signed({"0.40": 3, "0.50": 50}, 5)
    assert (leg.shares, leg.cost) == (5, Decimal("2.50"))


@pytest.mark.parametrize(("price", "shares"), [("0.50", "4.9"), ("0.01", "99"), ("0.50", "101")])
def test_an_order_that_is_too_small_or_too_large_is_not_signed(price, shares):
    assert signed(price, shares) is None


def test_a_market_that_takes_no_orders_is_not_signed():
    assert signed("0.50", 10, tradable=False) is None


def test_the_limit_is_on_the_tick_and_the_books_tick_wins():
    assert signed("0.473", 10).limit == Decimal("0.48")
    assert signed("0.473", 10, tick="0.001").limit == Decimal("0.473")
    assert signed("0.995", 10) is None


def test_an_edge_that_rounding_eats_is_not_signed():
    books = book("a", bids={"0.503": "5.01"}, tick="0.001"), book("b", asks="0.501", tick="0.001")
    thin = case([tie("implies", "a", "b")], *books)
    assert as_signed(best_basket(*thin), thin.markets, thin.books) is None


def test_signing_prices_the_basket_against_the_books_it_is_given():
    pair = inverted_pair()
    basket = best_basket(*pair)
    assert as_signed(basket, pair.markets, pair.books) == basket
    assert as_signed(basket, pair.markets, pair.books | {"b": book("b", asks="0.55")}).worst_case_profit == 5
    assert as_signed(basket, pair.markets, {"a": pair.books["a"]}) is None
