"""Whatever is odd about one market costs at most that market."""

import json

import msgspec
import pytest

from agents.markets.files import without_lone_surrogates
from agents.markets.frames import Replicas
from agents.markets.market import LONGEST_RULES_KEPT, Market
from agents.markets.recording import read_markets
from agents.text import LONGEST_TITLE
from tests.factories import market
from tests.markets.wire import book_json, event_json, market_json

HOSTILE = "Rain\x00\x1b[2J\u202e\ud83d"
SAFE = "Rain\ufffd\ufffd[2J\ufffd\ufffd"


def read(folder, odd, **event):
    events = [event_json(7, [market_json(1), market_json(2) | odd, market_json(3)], **event)]
    (folder / "events.json").write_text(json.dumps(events))
    listing = read_markets(folder)
    return {each.id: each for each in listing.markets}, listing.skipped


def test_unsafe_text_is_made_safe_and_costs_nothing(tmp_path):
    odd = dict.fromkeys(["question", "description", "slug", "groupItemTitle", "resolutionSource"], HOSTILE)
    markets, skipped = read(tmp_path, odd | {"outcomes": [HOSTILE, "No"]}, title=HOSTILE, tags=[HOSTILE])
    rain, event = markets["2"], markets["2"].event
    assert {rain.question, rain.rules, rain.slug, rain.title, rain.resolution_source} == {SAFE}
    assert {rain.labels[0], event.title, *event.tags} == {SAFE}
    assert (len(markets), skipped) == (3, [])


@pytest.mark.parametrize(
    "odd",
    [
        {"id": "2" * 101},
        {"id": "2\x00"},
        {"clobTokenIds": ["1" * 101, "2"]},
        {"conditionId": "0x\x1b"},
        {"endDate": "9999-12-31T23:59:59Z"},
        {"gameStartTime": "0001-01-01T00:00:00Z"},
    ],
    ids=lambda odd: next(iter(odd)),
)
def test_a_value_that_could_not_be_stored_or_reckoned_with_skips_its_market(tmp_path, odd):
    markets, [skipped] = read(tmp_path, odd)
    assert list(markets) == ["1", "3"]
    assert str(skipped).isprintable()


def test_text_that_was_stored_as_it_came_is_cut_and_made_safe_when_read():
    stored = msgspec.to_builtins(market(1)) | {"question": "\u202e\n" + "a" * 100_000, "rules": "b" * 10**6}
    read = msgspec.json.decode(json.dumps(stored), type=Market)
    assert read.question == "\ufffd " + "a" * (LONGEST_TITLE - 3) + "…"
    assert read.rules == "b" * (LONGEST_RULES_KEPT - 1) + "…"
    assert msgspec.json.decode(msgspec.json.encode(read), type=Market) == read


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\ud83d", "\ufffd"),
        (r"\uDE00\ud83d\ude00", "\ufffd😀"),
        (r"\ud83d\ud83d\ude00", "\ufffd😀"),
        (r"\\ud83d \\\ud83d\u00e9", "\\ud83d \\\ufffdé"),
    ],
)
def test_only_half_an_emoji_is_replaced(written, meant):
    assert msgspec.json.decode(without_lone_surrogates(f'"{written}"'.encode())) == meant


def test_a_frame_that_announces_an_odd_market_still_gives_its_books():
    events = [{"event_type": "new_market", "question": HOSTILE}, book_json(101, event_type="book")]
    assert Replicas().apply(json.dumps(events).encode()) == {"101"}
