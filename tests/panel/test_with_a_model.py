import json

import pytest
from msgspec.structs import replace

from agents.panel import host
from agents.panel.behaviours.agent import PREFIX, STRATEGIES
from agents.panel.graph import Panel
from agents.panel.settings import read_settings
from agents.panel.tables import Table
from tests.panel.ladders import ladder, reworded
from tests.scripted_model import Refusal, ScriptedModel, Status

SETTINGS = read_settings().in_mode("agent")


@pytest.fixture
def model():
    with ScriptedModel() as model:
        model.otherwise = player
        yield model


def briefing(request):
    return json.loads(request["messages"][1]["content"])


def player(request):
    """Votes Birch out. Its note and its suspicions carry its own name, so that a leak shows."""
    told = briefing(request)
    me, others = told["you"], told["other_seats"]
    return {
        "odd": 0.9 if me == "Birch" else 0.1,
        "suspicions": [{"seat": seat, "confidence": 0.5, "reason": f"private-{me}"} for seat in others],
        "note": f"private-{me}",
        "speech": "Mine is about an index.",
        "vote": "Birch" if "Birch" in others else "abstain",
        "reason": "It was vague.",
    }


def sit(model, settings=SETTINGS):
    """Birch, the second seat, has another source."""
    markets = reworded(ladder(4), "Tidewater Exchange", "Backwater Exchange", "2")
    return Panel(settings, model.endpoint).run(host.seat_table(Table(tuple(markets)), settings))


def eliminated(state):
    return [each["seat"] for each in state["eliminations"]]


def test_no_seat_is_shown_anothers_secret_or_mindset(model):
    state = sit(model)
    assert (state["verdict"], eliminated(state), state["fallback"]) == ("unsound", ["Birch"], "")
    assert not any(speech["recital"] for speech in state["speeches"])
    for request in model.requests:
        me, prompt = briefing(request)["you"], json.dumps(request["messages"])
        assert ("Backwater" in prompt) == (me == "Birch")
        assert "private-" not in prompt.replace(f"private-{me}", "")


def test_a_seat_remembers_and_follows_its_confidence_after_a_fixed_prefix(model):
    sit(model)
    assert {request["messages"][0]["content"] for request in model.requests} == {PREFIX}
    turns = {
        seat: [told for told in map(briefing, model.requests) if told["you"] == seat]
        for seat in SETTINGS.names
    }
    assert [told["strategy"] for told in turns["Birch"]] == [STRATEGIES["unsure"], STRATEGIES["odd"]]
    last = turns["Alder"][-1]
    assert (last["strategy"], last["your_mindset"]["notes"]) == (STRATEGIES["common"], ["private-Alder"] * 3)


@pytest.mark.parametrize(
    ("turns_before", "failure"),
    [
        (2, Status(500)),
        (2, "Sorry, what?"),
        (6, Refusal()),
        (6, lambda request: player(request) | {"vote": "Nobody"}),
        (6, lambda request: player(request) | {"odd": 7}),
    ],
)
def test_a_model_that_fails_in_mid_round_falls_back_and_says_so(model, turns_before, failure):
    model.say(*[lambda request: player(request) | {"vote": "Alder"}] * turns_before, failure)
    state = sit(model)
    # What the model had voted before it failed is stale.
    assert (state["verdict"], eliminated(state)) == ("unsound", ["Birch"])
    assert state["fallback"].startswith("Fell back to workflow in round 1.")
    assert (state["speeches"][0]["mode"], state["speeches"][-1]["mode"]) == ("agent", "workflow")
    assert len(model.requests) <= 8


def test_one_seat_can_be_given_to_the_model(model):
    state = sit(model, replace(read_settings(), seats={2: "agent"}))
    assert {briefing(request)["you"] for request in model.requests} == {"Birch"}
    assert eliminated(state) == ["Birch"]
