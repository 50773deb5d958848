"""Tokens, bad input, paging, filters and throttling."""

from datetime import timedelta, timezone

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from rest_framework.throttling import UserRateThrottle

from agents.access import credentials, people
from agents.models import ApiToken
from agents.platform import events


def test_a_token_is_stored_only_as_a_hash_and_stops_working_when_revoked(api, bench):
    assert api.get("desk/me")["role"] == "admin"
    [stored] = ApiToken.objects.values()
    assert api.secret.removeprefix("dutchbook_") not in str(stored)
    assert stored["last_used_at"] == bench.time
    credentials.revoke_token(bench.admin, stored["id"])
    assert "revoked" in api.get("desk/me", 401)["detail"]


def test_a_removed_persons_token_stops_working(api_as, bench):
    api = api_as(approver := bench.person("approver"))
    people.remove(bench.admin, approver)
    api.get("trades", 401)


def test_a_read_token_cannot_write(api_as, bench):
    api = api_as(bench.admin, "read")
    api.get("trades")
    assert api.post("desk/halt", 403)["detail"] == "This token may only read."


def test_a_browsers_login_needs_the_csrf_token_to_write(bench):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(bench.admin)
    assert browser.get("/api/v1/trades/").status_code == 200
    assert browser.post("/api/v1/desk/halt/").status_code == 403


def test_lists_hold_only_the_callers_agents(api_as, bench):
    bench.hold()
    viewer = api_as(bench.person("viewer", "viewer"))
    stranger = api_as(bench.person("stranger", shared=False))
    for path in ("agents", "trades", "positions", "opportunities", "relations", "events"):
        assert viewer.rows(path), path
        assert stranger.rows(path) == [], path


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (
            {"addresses": ["race"], "budgt": 5},
            "budgt: No such field. The fields are: agent, addresses, budget.",
        ),
        ({"addresses": ["race"], "budget": "NaN"}, "budget: A valid number is required."),
        ({"addresses": ["race"], "budget": None}, "budget: This field may not be null."),
        ({"addresses": ["a\x00b"]}, "Null characters"),
        ({"\ud800": 1}, "No such field"),
        ("[1]", "Expected a dictionary"),
        ("null", "No data provided"),
        ("{", "JSON parse error"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_bad_input_is_named(api, body, complaint):
    assert complaint in api.send("POST", "trades", 400, body)["detail"]


def test_an_approval_with_a_size_is_refused_rather_than_approved_in_full(api, bench):
    bench.race()
    [trade] = bench.cycle()
    api.post(f"trades/{trade.pk}/approve", 400, max_cost=10)
    assert api.get(f"trades/{trade.pk}")["status"] == "pending"


@pytest.mark.parametrize("query", [{"status": "waiting"}, {"since": "soon"}, {"position": "9" * 30}])
def test_a_misspelt_filter_is_refused(api, query):
    assert api.get("trades", 400, **query)["fields"].keys() == query.keys()


def test_the_log_is_paged_and_can_be_followed(api, bench):
    for number in range(5):
        events.record(bench.agent, "note.written", str(number))
    page = api.get("events", kind="note", page_size=2, page=2)
    assert (page["count"], [event["message"] for event in page["results"]]) == (5, ["2", "1"])
    assert [event["message"] for event in api.rows("events", after=page["results"][0]["id"])] == ["4", "3"]


def test_a_longer_list_takes_no_more_queries(api, bench):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for path in ("trades", "positions", "opportunities", "relations", "events"):
                api.get(path)
        return len(made)

    bench.hold("first")
    api.get("desk/me")
    few = queries()
    bench.hold("second")
    assert queries() == few


def test_a_throttled_caller_can_still_halt(api, monkeypatch):
    monkeypatch.setitem(UserRateThrottle.THROTTLE_RATES, "user", "2/minute")
    api.get("trades")
    api.get("trades")
    api.get("trades", 429)
    assert api.post("desk/halt")["halted"]


def test_no_odd_number_gets_through(api):
    for number in ("NaN", "Infinity", "1e999", "-1", "9" * 40):
        api.post("agents", 400, name="second", capital=number)
        api.post("agents", 400, name="second", interval_seconds=number)
        for field in ("max_trade", "position_days"):
            answer = api.client.post("/api/v1/rules/", {field: number}, "application/json")
            assert answer.status_code in (400, 409), (field, number)


def test_a_time_may_have_any_offset(api, bench):
    ahead = bench.time.astimezone(timezone(timedelta(hours=20)))
    assert api.rows("events", since=ahead.isoformat())
    assert api.rows("events", since=(ahead + timedelta(seconds=1)).isoformat()) == []
