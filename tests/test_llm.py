from dataclasses import replace

import pytest

from agents.llm import ChatError, Failure, Reply, ask
from tests.scripted_model import KEY, Refusal, Silence, Status

HELLO = [("user", "Hello")]
SHAPE = {"type": "object"}


def test_a_reply_comes_with_its_tokens(model):
    model.say({"a": 1})
    assert ask(model.endpoint, HELLO, schema=SHAPE) == Reply('{"a": 1}', 100)
    assert model.requests[0]["response_format"]["json_schema"]["schema"] == SHAPE
    assert model.keys == [KEY]


def test_an_endpoint_that_knows_no_schemas_is_asked_without_one(model):
    model.say(Status(400, "response_format is unknown"), "{}")
    assert ask(model.endpoint, HELLO, schema=SHAPE).text == "{}"
    assert "response_format" not in model.requests[1]


@pytest.mark.parametrize(
    ("refusals", "keeps_schema"),
    [
        ([Status(422, "Extra inputs are not permitted: body.max_completion_tokens")], True),
        ([Status(400, "Unrecognized request argument supplied: max_completion_tokens")], True),
        ([Status(422), Status(422)], False),
    ],
)
def test_an_endpoint_that_knows_only_max_tokens_still_gets_the_limit(model, refusals, keeps_schema):
    model.say(*refusals, "{}")
    assert ask(model.endpoint, HELLO, schema=SHAPE, max_tokens=50).text == "{}"
    first, *_, last = model.requests
    assert (first["max_completion_tokens"], last["max_tokens"]) == (50, 50)
    assert ("max_completion_tokens" in last, "response_format" in last) == (False, keeps_schema)


@pytest.mark.parametrize(
    ("reply", "failure", "words"),
    [
        (Status(429), Failure.RATE_LIMITED, "rate limit"),
        (Status(401, f"Wrong key {KEY}"), Failure.UNAVAILABLE, "DUTCHBOOK_MODEL_KEY"),
        (Status(500, f"Crashed on {KEY}"), Failure.UNAVAILABLE, "500. Crashed on"),
        (Status(422, "No such model"), Failure.UNAVAILABLE, "422. No such model"),
        (Status(200), Failure.UNAVAILABLE, "not a chat completion"),
        (Refusal(), Failure.REFUSED, "cannot help"),
    ],
)
def test_a_failure_is_named_without_the_key(model, reply, failure, words):
    model.say(reply)
    with pytest.raises(ChatError, match=words) as raised:
        ask(model.endpoint, HELLO)
    assert raised.value.failure is failure
    assert KEY not in str(raised.value) + repr(model.endpoint)


def test_silence_is_a_timeout(model):
    model.say(Silence())
    with pytest.raises(ChatError, match=r"within 0\.2 seconds"):
        ask(replace(model.endpoint, timeout=0.2), HELLO)


def test_a_reply_is_made_safe_to_store(model):
    model.say(f"{KEY}\0\ud800")
    assert ask(model.endpoint, HELLO).text == "[key]?"


def test_a_key_meant_for_another_service_is_not_sent(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-someone-else")
    model.say("Hi")
    ask(replace(model.endpoint, key=""), HELLO)
    assert model.keys == ["none"]
