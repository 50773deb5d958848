import time
from dataclasses import replace
from decimal import Decimal

import pytest

from agents.venues.feed import FeedError
from agents.venues.polymarket.books import read_replicas
from agents.venues.polymarket.public_api import PublicApi
from tests.exchange.faults import answer, delay, lose_reply, refuse
from tests.markets.wire import book_json
from tests.venues.polymarket.reading import PACE, listed, quick_feed

BOOKS = "POST /books"


@pytest.fixture
def boat(exchange):
    return exchange.markets.add(bids={"0.30": 5, "0.40": 7}, asks={"0.45": 9, "0.99": 11})


@pytest.fixture
def markets(boat):
    return listed(quick_feed())


def test_the_best_level_comes_first_and_depth_counts_once(boat, markets):
    book = quick_feed().books(markets)[boat.id]
    assert book.bids == ((Decimal("0.40"), 7), (Decimal("0.30"), 5))
    assert book.asks == ((Decimal("0.45"), 9), (Decimal("0.99"), 11))


def test_a_quiet_book_is_as_fresh_as_the_request_for_it(boat, markets):
    boat.changed_at -= 86_400_000
    feed = quick_feed()
    assert feed.now() <= feed.books(markets)[boat.id].at <= feed.now()


def test_a_slow_reply_is_dated_by_when_it_was_asked_for(exchange, boat, markets):
    exchange.faults.add(BOOKS, delay(0.1))
    feed = quick_feed()
    at = feed.books(markets)[boat.id].at
    assert (feed.now() - at).total_seconds() >= 0.1


def test_books_are_read_in_batches_and_a_missing_one_is_left_out(exchange):
    boats = exchange.markets.race(["0.001"] * 260)
    feed = quick_feed()
    markets = listed(feed)
    exchange.markets.resolve(boats[0], yes=0)
    assert feed.books(markets).keys() == {boat.id for boat in boats[1:]}
    assert len(exchange.seen(BOOKS)) == 2


@pytest.mark.parametrize("fault", [refuse(425), refuse(429), refuse(503), lose_reply])
def test_a_passing_failure_is_tried_again_and_a_lasting_one_is_an_error(exchange, boat, markets, fault):
    feed = quick_feed()
    exchange.faults.add(BOOKS, fault, times=2)
    assert boat.id in feed.books(markets)
    exchange.faults.add(BOOKS, fault, times=None)
    with pytest.raises(FeedError, match="order book service"):
        feed.books(markets)


def test_a_refusal_is_not_tried_again(exchange, markets):
    exchange.faults.add(BOOKS, refuse(403))
    with pytest.raises(FeedError, match="answered 403"):
        quick_feed().books(markets)


def test_a_read_that_hangs_times_out(exchange, markets):
    exchange.faults.add(BOOKS, delay(60), times=None)
    with pytest.raises(FeedError, match="timed out"):
        quick_feed(replace(PACE, timeout=0.02)).books(markets)


@pytest.mark.parametrize("body", [b"<html>", {"error": "busy"}])
def test_a_reply_without_books_is_not_taken_for_empty_markets(exchange, markets, body):
    exchange.faults.add(BOOKS, answer(body))
    with pytest.raises(FeedError, match="cannot be read"):
        quick_feed().books(markets)


def test_a_poll_leaves_out_a_bad_book_but_refuses_a_bad_reply(exchange, boat):
    clob, yes = PublicApi("The CLOB", exchange.endpoints.clob, PACE), boat.tokens[0]
    assert list(read_replicas(clob, [yes, "7"])) == [yes]
    exchange.faults.add(BOOKS, answer([book_json(yes, {"1.5": "5"})]))
    assert read_replicas(clob, [yes]) == {}
    for body in (b"<html>", {"error": "busy"}):
        exchange.faults.add(BOOKS, answer(body))
        with pytest.raises(FeedError, match="cannot be read"):
            read_replicas(clob, [yes])


def test_a_short_retry_after_is_waited_out(exchange, boat, markets):
    exchange.faults.add(BOOKS, refuse(429, headers={"Retry-After": "0.2"}))
    feed, began = quick_feed(), time.monotonic()
    assert boat.id in feed.books(markets)
    assert time.monotonic() - began >= 0.2


@pytest.mark.parametrize("header", ["120", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_nothing_is_sent_during_a_long_retry_after(exchange, markets, header):
    exchange.faults.add(BOOKS, refuse(429, headers={"Retry-After": header}))
    feed = quick_feed()
    for _ in range(2):
        with pytest.raises(FeedError, match="pause"):
            feed.books(markets)
    assert len(exchange.seen(BOOKS)) == 1


def test_requests_keep_to_the_pace(markets):
    feed, began = quick_feed(replace(PACE, requests=2, seconds=0.1)), time.monotonic()
    for _ in range(5):
        feed.books(markets)
    assert time.monotonic() - began >= 0.2
