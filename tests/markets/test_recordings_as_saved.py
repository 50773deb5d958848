import gzip
import json
from datetime import timedelta

import pytest

from agents.markets import files
from agents.markets.files import InputError
from agents.markets.recording import read_recording
from tests.factories import NOW
from tests.markets.wire import TIMESTAMP, book_json, encoded, event_json, market_json, regatta, save_recording

EVENTS, BOOKS = regatta()


def pretty(value):
    return json.dumps(value, indent=2, ensure_ascii=False).replace("\n", "\r\n") + "\r\n"


SAVERS = {
    "gzip": lambda value: gzip.compress(encoded(value)),
    "bom and crlf": lambda value: pretty(value).encode("utf-8-sig"),
    "powershell's utf-16": lambda value: pretty(value).encode("utf-16"),
    "big-endian utf-16 without a mark": lambda value: pretty(value).encode("utf-16-be"),
    "utf-32": lambda value: pretty(value).encode("utf-32"),
    "gzipped utf-16": lambda value: gzip.compress(pretty(value).encode("utf-16")),
    "windows-1252": lambda value: pretty(value).encode("cp1252"),
    "powershell's array wrapper": lambda value: encoded({"value": value, "Count": len(value)}),
    "a data envelope": lambda value: encoded({"data": value, "pagination": {}}),
    "a list of pages": lambda value: encoded([[entry] for entry in value]),
    "json lines": lambda value: b"\n".join(map(encoded, value)),
    "appended pages": lambda value: b"".join(pretty([entry]).encode("utf-8-sig") for entry in value),
    "appended gzip pages": lambda value: b"".join(gzip.compress(encoded([entry])) for entry in value),
}


@pytest.fixture
def folder(tmp_path):
    return save_recording(tmp_path, EVENTS, BOOKS)


def refusal(folder):
    with pytest.raises(InputError) as raised:
        read_recording(folder)
    return str(raised.value)


@pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)
def test_how_it_was_saved_makes_no_difference(folder, save):
    plain = read_recording(folder)
    (folder / "events.json").write_bytes(save(EVENTS))
    (folder / "books.json").write_bytes(save(BOOKS))
    assert read_recording(folder) == plain
    assert len(plain.books) == 3


def test_a_gz_name_on_a_plain_file_does_no_harm(folder):
    (folder / "events.json").rename(folder / "Events (1).JSON.gz")
    assert len(read_recording(folder).markets) == 3


def test_keyset_pages_are_joined_and_the_later_page_wins(folder):
    (folder / "events.json").unlink()
    for page, markets in {9: [market_json(1), market_json(2)], 10: [market_json(2, closed=True)]}.items():
        reply = {"$schema": "x", "events": [event_json(7, markets)], "next_cursor": "abc"}
        (folder / f"events-{page}.json").write_bytes(encoded(reply))
    assert {id: market.closed for id, market in read_recording(folder).markets.items()} == {
        "1": False,
        "2": True,
    }


def test_the_clock_is_the_newest_books_timestamp(folder):
    (folder / "books-2.json").write_bytes(encoded([book_json(999, timestamp=str(int(TIMESTAMP) + 60_000))]))
    assert read_recording(folder).at == NOW + timedelta(minutes=1)


def test_malformed_entries_are_counted_and_the_rest_is_read(tmp_path):
    events = [*EVENTS, event_json(8, [market_json(4, outcomes="oops")])]
    recording = read_recording(save_recording(tmp_path, events, [*BOOKS, {"error": "no book"}]))
    assert (len(recording.markets), len(recording.books), len(recording.skipped)) == (3, 3, 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (encoded(BOOKS)[:-20], "is truncated"),
        (gzip.compress(encoded(BOOKS))[:-20], "is truncated"),
        (pretty(BOOKS).encode("utf-16")[:-21], "is truncated"),
        (gzip.compress(encoded(BOOKS))[:-8] + b"12345678", "damaged gzip"),
        (b" \r\n", "is empty"),
        (b"\n<html>Forbidden</html>", "not valid JSON on line 2"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[" * 50 + b"]" * 50, "nested too deeply"),
        (encoded([book_json(101, {float("nan"): 5})]), "holds NaN"),
        (encoded([book_json(101, {0.4: float("-inf")})]), "holds -Infinity"),
        (encoded([book_json(101, {"NaN": "5"})]), "token 101: price is NaN"),
        (encoded([*BOOKS, book_json(101, {"40": "5"})]), "token 101: price 40 is outside 0 to 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name_and_cause(folder, content, cause):
    (folder / "books.json").write_bytes(content)
    message = refusal(folder)
    assert "books.json" in message
    assert cause in message


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_past_the_size_limit_is_refused_packed_or_not(folder, monkeypatch, pack):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2**20)
    (folder / "books.json").write_bytes(pack(b" " * 2**21))
    assert "larger than the limit" in refusal(folder)


def test_swapped_files_are_refused_and_not_read_as_an_empty_venue(tmp_path):
    assert "no market that can be read" in refusal(save_recording(tmp_path, BOOKS, EVENTS))
    assert "no book that can be read" in refusal(save_recording(tmp_path, EVENTS, EVENTS))


def test_a_wrong_path_says_what_a_recording_is(folder):
    assert "does not exist. A recording is a folder" in refusal(folder / "nowhere")
    assert "give the folder" in refusal(folder / "events.json")
    (folder / "events.json").unlink()
    assert "has no events*.json" in refusal(folder)
