from decimal import Decimal

import pytest

from agents.arbitrage.pricing import fewest_shares, meets_minimums, price_buy, price_sale
from agents.markets.market import Side
from tests.factories import book, market

MARKET = market("a", fee_rate="0.05")
BOOK = book("a", bids={"0.40": 10, "0.30": "5.559"}, asks={"0.50": 10, "0.60": 10})


def test_a_buy_walks_the_asks_and_pays_a_fee_at_each_level():
    leg = price_buy(MARKET, BOOK, Side.YES, Decimal(15))
    assert (leg.cost, leg.limit, leg.fee) == (8, Decimal("0.60"), Decimal("0.185"))


def test_buying_no_takes_the_yes_bids():
    leg = price_buy(MARKET, BOOK, Side.NO, Decimal(12))
    assert (leg.cost, leg.limit) == (Decimal("7.40"), Decimal("0.70"))


@pytest.mark.parametrize("shares", ["20.01", "0", "-1"])
def test_a_buy_that_the_book_cannot_fill_has_no_price(shares):
    assert price_buy(MARKET, BOOK, Side.YES, Decimal(shares)) is None


def test_a_sale_takes_what_depth_there_is_in_hundredths_of_a_share():
    leg = price_sale(MARKET, BOOK, Side.YES, Decimal(100))
    assert (leg.shares, leg.cost, leg.limit) == (Decimal("15.55"), Decimal("5.665"), Decimal("0.30"))
    assert price_sale(MARKET, book("a"), Side.YES, Decimal(100)) is None


@pytest.mark.parametrize(
    ("asks", "fewest"),
    [
        ({"0.50": 10}, "5"),
        ({"0.03": 90}, "33.34"),
        ({"0.01": 50, "0.02": 50}, "75"),
        ({"0.9": 2, "0.95": 9}, "5"),
    ],
)
def test_the_smallest_order_is_five_shares_and_a_dollar(asks, fewest):
    offered, fewest = book("a", asks=asks), Decimal(fewest)
    assert fewest_shares(MARKET, offered, Side.YES) == fewest
    assert meets_minimums(MARKET, price_buy(MARKET, offered, Side.YES, fewest))
    assert not meets_minimums(MARKET, price_buy(MARKET, offered, Side.YES, fewest - Decimal("0.01")))


@pytest.mark.parametrize("asks", [{"0.01": 99}, {"0.90": "4.99"}, {}])
def test_a_book_can_be_too_thin_for_any_order(asks):
    assert fewest_shares(MARKET, book("a", asks=asks), Side.YES) is None
