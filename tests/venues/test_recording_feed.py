from datetime import timedelta

import pytest

from agents.markets.files import InputError
from agents.venues import recording
from agents.venues.feed import FeedError
from agents.venues.recording import RecordingFeed
from tests.factories import NOW, market
from tests.markets.wire import TIMESTAMP, encoded, market_json, regatta, save_recording

BOAT = market(1, tokens=("101", "102"))


def test_pages_hold_whole_events_even_from_a_shuffled_markets_reply(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "PAGE_SIZE", 2)
    markets = [market_json(id, events=[{"id": id % 2}]) for id in range(1, 6)]
    feed = RecordingFeed(save_recording(tmp_path, markets, []))
    assert [[market.id for market in page] for page in feed.catalogue()] == [["1", "3", "5"], ["2", "4"]]


def test_books_are_served_without_reading_the_events(tmp_path):
    feed = RecordingFeed(save_recording(tmp_path, *regatta()))
    (tmp_path / "events.json").write_bytes(b"not JSON")
    assert list(feed.books([BOAT, market(99)])) == ["1"]
    with pytest.raises(FeedError, match="not valid JSON"):
        list(feed.catalogue())


def test_no_book_is_ever_stale_by_the_feeds_clock(tmp_path):
    events, books = regatta()
    books[2]["timestamp"] = str(int(TIMESTAMP) + 3_600_000)
    feed = RecordingFeed(save_recording(tmp_path, events, books))
    assert feed.books([BOAT])["1"].at == feed.now() == NOW + timedelta(hours=1)


def test_refresh_leaves_out_what_it_cannot_find(tmp_path):
    feed = RecordingFeed(save_recording(tmp_path, *regatta()))
    assert [found.event.title for found in feed.refresh([BOAT, market(99)])] == ["Regatta 7"]


def test_a_folder_without_books_is_refused_at_once(tmp_path):
    (tmp_path / "events.json").write_bytes(encoded([]))
    with pytest.raises(InputError, match="no prices"):
        RecordingFeed(tmp_path)
