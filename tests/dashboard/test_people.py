import re

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client

from agents.access import credentials, permissions

CHOSEN = {"new_password1": "a long enough phrase", "new_password2": "a long enough phrase"}


def secret_in(response):
    return re.search(r'class="secret">(.+)</code>', response.text)[1]


def invite(admin, name="colleague", **more):
    return admin.post("/people/invite/", {"name": name, "role": "approver", **more})


def test_an_invitation_works_once_and_brings_its_role_and_agents(admin, bench):
    link, browser = secret_in(invite(admin, agents=bench.agent.pk)), Client()
    assert browser.get(link).status_code == 200
    assert "too common" in browser.post(link, dict.fromkeys(CHOSEN, "password")).text
    assert [browser.post(link, CHOSEN).status_code for _click in range(2)] == [302, 302]

    user = get_user(browser)
    assert (user.username, str(permissions.role_of(user))) == ("colleague", "approver")
    assert list(permissions.visible_agents(user)) == [bench.agent]
    assert Client().post(link, CHOSEN).status_code == 404


def test_a_link_ends_with_time_a_reset_or_a_removal(admin, bench):
    first = secret_in(invite(admin))
    second = secret_in(admin.post("/people/reset/", {"person": "colleague"}))
    assert [Client().get(link).status_code for link in (first, second)] == [404, 200]
    admin.post("/people/remove/", {"person": "colleague"})
    assert Client().get(second).status_code == 404

    third = secret_in(invite(admin))
    bench.time += credentials.INVITATION_LIFE
    assert Client().get(third).status_code == 404


@pytest.mark.parametrize("name", ["", "two words", "x" * 151, "ADMIN", "a\x00b"])
def test_a_bad_or_taken_name_is_refused(admin, name):
    assert invite(admin, name).status_code == 409
    assert User.objects.count() == 1


def test_removal_ends_the_session_and_history_keeps_the_name(admin, bench):
    browser = Client()
    browser.force_login(approver := bench.person("approver"))
    bench.race()
    trade = bench.approve(bench.cycle()[0], approver)
    admin.post("/people/remove/", {"person": "approver"})
    assert admin.get(f"/api/v1/trades/{trade.pk}/").json()["decided_by"] == "approver"

    invite(admin, "approver")
    assert not get_user(browser).is_authenticated
    assert not approver.shared_agents.exists()


def test_a_token_is_shown_once(admin):
    secret = secret_in(admin.post("/tokens/issue/", {"person": "admin", "label": "reports", "scope": "read"}))
    assert credentials.use_token(secret).scope == "read"
    page = admin.get("/people/").text
    assert "reports" in page
    assert secret not in page


def test_a_session_that_gave_no_code_cannot_issue_a_live_token(admin):
    assert (
        admin.post("/tokens/issue/", {"person": "admin", "label": "bot", "scope": "live"}).status_code == 403
    )


def test_only_admins_read_of_invitations_in_the_log(admin, bench):
    invite(admin)
    (viewer := Client()).force_login(bench.person("viewer", "viewer"))
    for address in ("/history/log/", "/api/v1/events/"):
        assert ["invited colleague" in each.get(address).text for each in (admin, viewer)] == [True, False]
