from decimal import Decimal

import pytest

from agents.markets.replica import FloatLevel, Replica
from agents.venues.polymarket.latest import LatestBooks


@pytest.fixture
def latest():
    return LatestBooks(lambda: None)


def replica(bids):
    return Replica([FloatLevel(price, size) for price, size in bids.items()], [], None)


def test_a_slow_reader_gets_the_last_book_of_every_market(latest):
    latest.put("a", replica({0.4: 5}))
    for size in range(1, 2001):
        latest.put("b", replica({0.4: size}))
    assert [(book.market, book.bids[0].size) for book in latest.take()] == [("a", 5), ("b", 2000)]


def test_skimming_reports_a_new_best_price_and_other_changes_only_where_asked(latest):
    latest.closely = {"close"}
    for bids, reported in (
        ({0.4: 5}, ["far", "close"]),
        ({0.4: 9, 0.3: 1}, ["close"]),
        ({0.41: 9, 0.3: 1}, ["far", "close"]),
    ):
        for market in ("far", "close"):
            latest.put(market, replica(bids))
        books = latest.take()
        assert [book.market for book in books] == reported
    assert books[0].bids == ((Decimal("0.41"), 0),)
    assert latest.book("far").bids == ((Decimal("0.41"), 9), (Decimal("0.3"), 1))


def test_a_withdrawn_book_is_reported_when_it_comes_back_unchanged(latest):
    latest.closely = ()
    latest.put("a", replica({0.4: 5}))
    latest.withdraw(["a"])
    assert [book.bids for book in latest.take()] == [()]
    latest.put("a", replica({0.4: 5}))
    assert [len(book.bids) for book in latest.take()] == [1]
