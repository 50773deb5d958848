import re

import pytest

from dashboard.navigation import PLACES
from tests.dashboard.reading import terms_on, text_of


@pytest.fixture
def other(bench):
    first, other = bench.agent, bench.hire("Other")
    bench.agent = first
    return other


def addresses_on(response):
    found = re.findall(r' (?:href|action|hx-get|hx-post|data-address)="(/[^"]*)"', response.text)
    return [address for address in found if not address.startswith("/static/")]


def test_two_tabs_keep_their_own_agents(admin, bench, other):
    bench.race()
    [trade] = bench.cycle()
    theirs = [f"{each.pk}:1" for each in other.trades.all()]
    first, second = f"/a/{bench.agent.pk}/", f"/a/{other.pk}/"
    for _ in range(2):
        assert (terms_on(admin.get(first)), terms_on(admin.get(second))) == ([f"{trade.pk}:1"], theirs)
    for page in ("", "opportunities/", "history/", "agent/"):
        assert all(address.startswith(first) for address in addresses_on(admin.get(first + page)))
    # A trade's page is its own agent's, whichever one the link named.
    assert f'data-address="{first}inbox/{trade.pk}/"' in admin.get(f"{second}inbox/{trade.pk}/").text
    admin.post(f"{first}inbox/{trade.pk}/reject/")
    assert "Rejected" in text_of(admin.get(f"{first}history/"))


def test_a_released_address_shows_its_page_and_then_names_the_agent(admin, bench, other):
    own = f'data-address="/a/{bench.agent.pk}/history/?status=filled"'
    assert own in admin.get("/history/", {"agent": bench.agent.pk, "status": "filled"}).text
    # With no agent named, it is the one that was seen last, and not the newest.
    assert own in admin.get("/history/", {"status": "filled"}).text


def test_an_address_never_shows_another_agent_than_it_names(client, bench, other):
    client.force_login(bench.person("viewer", "viewer"))
    for address in (f"/a/{other.pk}/positions/", f"/positions/?agent={other.pk}", "/a/999/"):
        assert client.get(address).status_code == 404
    assert client.get(f"/a/{other.pk}/security/").status_code == 200


def test_what_belongs_to_no_agent_has_one_address(client, db):
    for address in ("/admin/", "/api/v1/trades/?page=2", "/metrics", "/logout/"):
        answer = client.post(f"/a/1{address}")
        assert (answer.status_code, answer["Location"]) == (307, address)
    assert client.get("/a/1//example.com/").status_code == 404


def test_a_place_shows_the_tabs_that_the_role_may_open(client, bench):
    assert " ".join(str(place.label) for place in PLACES) == (
        "Inbox Opportunities Positions Research Reports Settings"
    )
    for person, shown in ((bench.admin, True), (bench.person("viewer", "viewer"), False)):
        client.force_login(person)
        tabs = client.get("/agent/").text.partition('class="place-tabs"')[2].partition("</nav>")[0]
        assert ("Security" in tabs, "People" in tabs, "Admin" in tabs) == (True, shown, shown)
