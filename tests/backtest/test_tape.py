import gzip
from datetime import timedelta

import pytest

from agents.markets.files import InputError
from agents.markets.recording import read_recording
from agents.markets.tape import FILE_NAME, Frame, TapeWriter, read_tape
from agents.venues.demo import DemoFeed
from agents.venues.feed import FeedError
from agents.venues.recorder import Recorder
from agents.venues.recording import RecordingFeed
from agents.venues.replay import ReplayFeed
from tests.bench import ScriptedFeed
from tests.factories import NOW, book, market


def later(seconds):
    return NOW + timedelta(seconds=seconds)


@pytest.fixture
def tape(tmp_path):
    writer = TapeWriter(tmp_path, "demo")
    writer.write(Frame(NOW, markets=(market("a"),), books=(book("a", "0.40", "0.42"),)))
    writer.write(Frame(later(10), books=(book("a", "0.50", "0.52"),)))
    writer.write(Frame(later(20), markets=(market("a", payouts=(1, 0)), market("b"))))
    return tmp_path


def test_a_tape_cut_at_any_byte_keeps_every_whole_frame(tape):
    file = tape / FILE_NAME
    whole = file.read_bytes()
    TapeWriter(tape / "other", "demo").write(Frame(later(30), books=(book("a", "0.60", "0.62"),)))
    fourth = gzip.compress(gzip.decompress((tape / "other" / FILE_NAME).read_bytes()).splitlines(True)[1])
    for kept in range(len(fourth)):
        file.write_bytes(whole + fourth[:kept])
        assert [frame.at for frame in read_tape(tape)[2]][:2] == [later(10), later(20)], kept


def test_damage_and_newer_formats_are_named(tape):
    file = tape / FILE_NAME
    file.write_bytes(file.read_bytes() + gzip.compress(b"{}\n"))
    with pytest.raises(InputError, match="damaged on line 5"):
        list(read_tape(tape)[2])
    file.write_bytes(gzip.compress(b'{"version": 2, "feed": "demo"}\n'))
    with pytest.raises(InputError, match="newer Dutchbook"):
        read_tape(tape)
    with pytest.raises(InputError, match="already holds"):
        TapeWriter(tape, "demo")


def test_a_replay_shows_nothing_before_its_time(tape):
    feed, asked = ReplayFeed(tape), [market("a"), market("b")]
    feed.advance(later(9.999))
    assert str(feed.books(asked)["a"].bids[0].price) == "0.40"
    feed.advance(later(19.999))
    assert [(each.id, each.payouts) for each in feed.refresh(asked)] == [("a", None)]
    feed.advance(later(20))
    assert feed.refresh(asked)[0].payouts == (1, 0)


def test_scan_and_up_see_a_tape_as_it_ended(tape):
    recording = read_recording(tape)
    assert (recording.at, str(recording.books["a"].bids[0].price)) == (later(20), "0.50")
    assert RecordingFeed(tape).books([market("a")])["a"].at == later(20)


def test_the_recorder_keeps_outages_and_the_results_of_markets_that_left(tmp_path):
    now = NOW
    source = ScriptedFeed(lambda: now)
    source.markets, source.prices = {"a": market("a")}, {"a": ("0.40", "0.42")}
    recorder = Recorder(source, TapeWriter(tmp_path, "demo"))
    recorder.read_catalogue()
    recorder.read_books(0)
    now, source.down = later(1), True
    with pytest.raises(FeedError):
        recorder.read_books(0)
    now, source.down = later(2), False
    source.markets["a"] = market("a", closed=True, payouts=(0, 1))
    recorder.read_books(0)
    recorder.read_catalogue()

    replay = ReplayFeed(tmp_path)
    replay.advance(later(1))
    with pytest.raises(FeedError):
        replay.books([market("a")])
    replay.advance(later(2))
    assert (list(replay.catalogue()), replay.refresh([market("a")])[0].payouts) == ([[]], (0, 1))


def test_a_crossed_book_on_a_tape_is_left_out_until_it_is_sound_again(tmp_path):
    writer = TapeWriter(tmp_path, "demo")
    for second, bid in enumerate(("0.40", "0.55", "0.41")):
        writer.write(Frame(later(second), markets=(market("a"),), books=(book("a", bid, "0.45"),)))
    feed, has_book = ReplayFeed(tmp_path), []
    for second in range(3):
        feed.advance(later(second))
        has_book.append("a" in feed.books([market("a")]))
    assert has_book == [True, False, True]


def test_a_recording_stops_at_the_page_that_reaches_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("agents.venues.recorder.MOST_MARKETS", 2)
    feed = DemoFeed(1, NOW, lambda: NOW)
    feed.catalogue = lambda: ([market(key)] for key in "abc")
    recorder = Recorder(feed, TapeWriter(tmp_path / "tape", "demo"))
    recorder.read_catalogue()
    assert list(recorder.listed) == ["a", "b"]
