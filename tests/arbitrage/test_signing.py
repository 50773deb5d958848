from decimal import Decimal

import pytest

from agents.arbitrage.signing import highest_fee, signed_buy, signed_sale
from agents.markets.fees import FeeSchedule
from agents.markets.market import Side
from tests.factories import book, market


def signed(asks, shares, *, tick=None, **fields):
    return signed_buy(market("a", **fields), book("a", asks=asks, tick=tick), Side.YES, Decimal(shares))


def test_the_dollars_buy_all_the_shares_at_the_limit():
    leg = signed({"0.47": 10, "0.49": 50}, "10.33")
    assert (leg.shares, leg.cost, leg.limit) == (Decimal("10.33"), Decimal("5.07"), Decimal("0.49"))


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


def test_the_fee_covers_spending_it_all_at_the_cheapest_level():
    leg = signed({"0.40": 50, "0.50": 50}, 100, fee_rate="0.07")

    assert leg.fee == 125 * Decimal("0.07") * Decimal("0.24") + Decimal("0.00001")


@pytest.mark.parametrize("exponent", [1, 2])
def test_no_price_charges_more_than_the_highest_fee(exponent):
    fees = FeeSchedule(Decimal("0.07"), Decimal(exponent))
    leg = signed("0.80", 100, fees=fees)
    charged = max(fees.fee(leg.cost / price, price) for price in (Decimal(n) / 1000 for n in range(1, 801)))

    assert leg.fee < charged <= highest_fee(market("a", fees=fees), leg) < charged + Decimal("0.001")


def test_a_sale_counts_only_on_its_limit():
    leg = signed_sale(market("a"), book("a", bids={"0.60": 50, "0.40": 500}), Side.YES, Decimal(100))

    assert (leg.shares, leg.limit, leg.cost) == (100, Decimal("0.40"), 40)
