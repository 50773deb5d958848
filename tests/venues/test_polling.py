import threading

import pytest

from agents.venues.feed import FeedError
from agents.venues.polling import PollingStream
from tests.factories import NOW, book, market


class Shelf:
    """A feed whose books the test sets."""

    def __init__(self):
        self.stock = {"a": book("a", "0.4"), "b": book("b", "0.5")}
        self.reads = 0

    def now(self):
        return NOW

    def books(self, markets):
        self.reads += 1
        if self.stock is None:
            raise FeedError("down")
        return {market.id: self.stock[market.id] for market in markets if market.id in self.stock}


def following(feed, *ids, interval=0):
    stream = PollingStream(feed, interval)
    stream.follow([[market(id) for id in ids]])
    assert stream.changes(0) == [feed.stock[id] for id in ids]
    return stream


def test_only_books_whose_orders_changed_are_reported():
    feed = Shelf()
    stream = following(feed, "a", "b")
    feed.stock = {"a": book("a", "0.4", at=NOW.replace(hour=13)), "b": book("b", "0.6")}
    assert stream.changes(0) == [feed.stock["b"]]
    assert stream.changes(0) == []


def test_a_newly_followed_book_is_reported_without_waiting_for_the_interval():
    feed = Shelf()
    stream = following(feed, "a", interval=3600)
    stream.follow([[market("a"), market("b")]])
    assert stream.changes(0) == [feed.stock["b"]]


def test_the_feed_is_not_read_again_within_the_interval():
    feed = Shelf()
    assert following(feed, "a", interval=3600).changes(0.01) == []
    assert feed.reads == 1


def test_a_book_that_has_gone_is_reported_once_as_empty():
    feed = Shelf()
    stream = following(feed, "a")
    feed.stock = {}
    assert stream.changes(0) == [book("a")]
    assert stream.changes(0) == []


def test_a_failed_read_is_raised_and_loses_no_change():
    feed = Shelf()
    stream = following(feed, "a")
    feed.stock = None
    with pytest.raises(FeedError):
        stream.changes(0)
    feed.stock = {"a": book("a", "0.7")}
    assert stream.changes(0) == [feed.stock["a"]]


def test_a_feed_that_is_down_never_looks_quiet():
    feed = Shelf()
    feed.stock = None
    stream = PollingStream(feed, 3600)
    for _ in range(2):
        with pytest.raises(FeedError):
            stream.changes(0)
    assert feed.reads == 1


def test_closing_ends_a_wait():
    stream = following(Shelf(), "a", interval=3600)
    threading.Timer(0.01, stream.close).start()
    assert stream.changes(3600) == []
