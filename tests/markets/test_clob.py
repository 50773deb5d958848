from datetime import timedelta
from decimal import Decimal

import pytest

from agents.markets.clob import TokenBooks
from agents.markets.market import Side
from tests.factories import NOW, book, market
from tests.markets.wire import TIMESTAMP, book_json, books_in, encoded

BOAT = market(1, tokens=("101", "102"))
YES_VIEW = book_json(101, {"0.38": "50", "0.40": "10"}, {"0.45": "70", "0.42": "20"})
NO_VIEW = book_json(102, {"0.55": "70", "0.58": "20"}, {"0.62": "50", "0.60": "10"})
LATER = str(int(TIMESTAMP) + 5000)


def parsed(*entries):
    return books_in(encoded(entries), [BOAT]).get("1")


@pytest.mark.parametrize("views", [[YES_VIEW], [NO_VIEW], [NO_VIEW, YES_VIEW]], ids=["yes", "no", "both"])
def test_either_token_or_both_give_the_same_book_best_level_first(views):
    assert parsed(*views) == book(1, {"0.40": 10, "0.38": 50}, {"0.42": 20, "0.45": 70})


def test_views_that_disagree_show_as_a_crossed_book_as_old_as_the_older():
    both = parsed(YES_VIEW, book_json(102, asks={"0.50": "30"}, timestamp=LATER))
    assert both.crossed
    assert both.offers(Side.NO) == ((Decimal("0.50"), 30),)
    assert both.at == NOW


@pytest.mark.parametrize(("token", "others"), [(101, []), (102, []), (101, [NO_VIEW]), (102, [YES_VIEW])])
def test_a_token_whose_bid_is_above_its_ask_leaves_its_market_without_a_book(token, others):
    assert parsed(book_json(token, {"0.55": "100"}, {"0.45": "100"}), *others) is None


def test_of_two_books_for_one_token_the_newer_is_kept():
    newer = book_json(101, {"0.30": "5"}, timestamp=LATER)
    assert parsed(newer, YES_VIEW) == book(1, {"0.30": 5}, at=NOW + timedelta(seconds=5))


def test_empty_levels_and_prices_that_cannot_trade_are_dropped():
    assert parsed(book_json(101, {"0": "9", "0.4": "0"}, {"1": "9"})) == book(1)


def test_noise_from_floats_is_rounded_away():
    assert parsed(book_json(101, {1 - 0.7: 99.99999999999999}, {"1e-999999": "5"})) == book(1, {"0.3": 100})


def test_a_repeated_price_counts_once():
    assert parsed(book_json(101, {"0.4": "10", "0.40": "10"})) == book(1, {"0.4": 10})


def test_numbers_may_be_json_numbers():
    assert parsed(book_json(101, {0.1: 7.25}, tick_size=0.001, timestamp=int(TIMESTAMP))) == book(
        1, {"0.1": "7.25"}, tick="0.001"
    )


@pytest.mark.parametrize("timestamp", [TIMESTAMP[:-3], "2026-03-11T13:00:00+01:00"])
def test_a_timestamp_may_be_in_seconds_or_iso(timestamp):
    assert parsed(book_json(101, timestamp=timestamp)).at == NOW


def test_a_market_without_a_book_is_left_out():
    assert parsed(book_json(999, {"0.4": "10"})) is None


@pytest.mark.parametrize(
    "level",
    [
        {"1.01": "5"},
        {"-0.1": "5"},
        {"NaN": "5"},
        {"0,4": "5"},
        {"0.4": "-5"},
        {"0.4": "Infinity"},
        {"0.4": "1e99"},
    ],
)
def test_one_impossible_level_voids_its_whole_book(level):
    books = TokenBooks()
    books.read(encoded([book_json(101, {"0.3": "5"} | level), NO_VIEW]))
    assert list(books.by_token) == ["102"]
    assert len(books.corrupt) == 1
