"""Each kind of person against each row of routes.txt."""

import re
from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from agents.models import Agent
from agents.platform import venues
from agents.venues.paper import PaperBroker
from tests.entry_points.table import PEOPLE, EntryPoint, entry_points, faults, undone

ENTRY_POINTS = entry_points("routes.txt")
# A form and a bulk approval are answered with 200, and with the refusal inside.
REFUSAL = re.compile(r"Only an (approver|admin) may|needs a second factor|among the agents of|has no agent")


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern).removeprefix("^")
        yield from (
            routes(each.url_patterns, route) if isinstance(each, URLResolver) else [(route, each.callback)]
        )


def verbs_of(view):
    """An API view has a row for each of its methods."""
    return {method.upper() for method in getattr(view, "actions", ())} - {"HEAD"}


def admin_entry_points():
    plain = (re.sub(r"<\w+:object_id>", "1", route) for route, _ in routes() if route.startswith("admin/"))
    return [EntryPoint("admin", True, f"GET /{route}") for route in plain if not re.search(r"[<(]", route)]


def attempt(entry, things, visitor, *, csrf=False):
    (method, address, *body), (cookie, token) = entry.filled(things).split(maxsplit=2), visitor
    if hasattr(resolve(urlsplit(address).path).func, "cls"):
        headers, kind = {"Authorization": f"Bearer {token}"} if token else {}, "application/json"
    else:
        headers, kind = {"Cookie": cookie}, "application/x-www-form-urlencoded"
    with undone() as writes:
        response = Client(csrf).generic(method, address, "".join(body), kind, headers=headers)
        shown = "" if response.streaming else response.text
    assert response.status_code not in (400, 405, 429), f"{entry.text} is a malformed row: {shown}"
    assert "default-src 'self'" in response["Content-Security-Policy"]
    to_login = response.get("Location", response.get("HX-Redirect", "")).startswith("/login/")
    refused = response.status_code in (401, 403, 404) or (to_login and entry.least != "anyone")
    return not (refused or (method != "GET" and REFUSAL.search(shown))), writes, shown


def test_every_route_has_a_row():
    listed = set()
    for entry in ENTRY_POINTS:
        method, address = entry.filled().split()[:2]
        match = resolve(urlsplit(address).path)
        listed.add((match.route, method if verbs_of(match.func) else "any"))
    existing = {
        (route, method)
        for route, view in routes()
        for method in verbs_of(view) or ["any"]
        if not route.startswith("admin/")
    }
    missing = sorted(existing - listed)
    assert not missing, f"Say in tests/entry_points/routes.txt who may use {missing}."


@pytest.mark.sqlite_only
def test_each_route_admits_exactly_the_people_of_its_row(things, visitors):
    found = [
        fault
        for entry in ENTRY_POINTS
        for person in PEOPLE
        for fault in faults(entry, person, *attempt(entry, things, visitors[person]))
    ]
    assert not found, "\n".join(found)


def test_the_admin_site_admits_nobody_but_admins(things, visitors):
    assert attempt(EntryPoint("admin", True, "GET /admin/"), things, visitors["admin"])[0]
    for entry in admin_entry_points():
        for person in ("nobody", "removed", "approver"):
            assert not attempt(entry, things, visitors[person])[0], (entry, person)


def test_with_live_funds_exactly_the_rows_that_say_so_take_a_second_factor(things, visitors, monkeypatch):
    Agent.objects.update(funds="live")
    monkeypatch.setattr(venues, "broker_of", lambda agent: PaperBroker(agent, venues.feed_of(agent.feed)))
    writing = [entry for entry in ENTRY_POINTS if entry.needs_code or not entry.text.startswith("GET")]
    assert [
        entry.text for entry in writing if attempt(entry, things, visitors["admin"])[0] == entry.needs_code
    ] == []


def test_no_form_is_taken_without_its_csrf_token(things, visitors):
    forms = [entry for entry in ENTRY_POINTS if entry.text.startswith("POST") and "/api/" not in entry.text]
    assert [entry.text for entry in forms if attempt(entry, things, visitors["admin"], csrf=True)[0]] == []
