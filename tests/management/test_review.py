import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.markets.wire import encoded, event_json, market_json
from tests.panel.ladders import ladder, reworded


def run(*args):
    out = StringIO()
    call_command(*map(str, args), stdout=out, stderr=StringIO())
    return out.getvalue()


@pytest.fixture
def recording(tmp_path):
    """Of six rungs, the fourth has another time zone."""
    markets = reworded(ladder(6), " ET", " UTC", "4")
    listed = [market_json(each.id, question=each.question, description=each.rules) for each in markets]
    (tmp_path / "events.json").write_bytes(encoded([event_json(7, listed)]))
    return tmp_path


@pytest.mark.parametrize(
    ("ids", "verdict", "eliminated"),
    [("1,2,3", "sound", []), ("1, 2,3,4", "unsound", ["4"]), ("4,5", "unsound", ["4"])],
)
def test_it_prints_the_verdict_and_the_eliminated(recording, ids, verdict, eliminated):
    report = json.loads(run("review", recording, "--markets", ids, "--json"))
    assert (report["verdict"], report["eliminated"]) == (verdict, eliminated)


def test_a_person_is_shown_the_words_that_differ(recording):
    assert "time: “UTC” against “ET”" in run("review", recording, "--markets", "4")


@pytest.mark.parametrize(
    ("ids", "complaint"),
    [
        ("1,99", "has no market 99"),
        (",", "needs market ids"),
        ("1,1", "1 is named more than once"),
        ("1,2,3,2", "2 is named more than once"),
    ],
)
def test_bad_ids_are_named(recording, ids, complaint):
    with pytest.raises(CommandError, match=complaint):
        run("review", recording, "--markets", ids)


def test_a_drill_plays_on_a_recording_or_on_bare_words(recording):
    score = json.loads(run("drill", recording, "--markets", "1,2,3", "--games", 2, "--json"))["score"]
    assert (score["others_won"], score["false_eliminations"]) == (2, 0)
    assert "Of 1, the others won 1" in run("drill", "--games", 1)


def test_markets_that_share_no_term_are_not_called_sound(tmp_path):
    asked = {"1": "Will Pat Vale win the election?", "2": "Who is the nominee?"}
    events = [
        event_json(id, [market_json(id, question=text, description=text)]) for id, text in asked.items()
    ]
    (tmp_path / "events.json").write_bytes(encoded(events))
    assert json.loads(run("review", tmp_path, "--markets", "1,2", "--json"))["verdict"] == "not_compared"
    assert run("review", tmp_path, "--markets", "1,2").startswith("Not compared: ")
