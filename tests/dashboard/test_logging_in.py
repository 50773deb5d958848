from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth import get_user
from django.test import Client
from django.utils import timezone
from django_otp.plugins.otp_totp.models import TOTPDevice

from agents.access import people, second_factor
from agents.models import Agent
from tests.dashboard.authenticator import Authenticator, enrol

PASSWORD = "a long enough phrase"


@pytest.fixture
def owner(bench):
    bench.admin.set_password(PASSWORD)
    bench.admin.save()
    return bench.admin


def log_in(client, password=PASSWORD, **options):
    return client.post("/login/", {"username": "admin", "password": password}, **options)


def give(client, code):
    return client.post("/login/code/", {"code": code})


def is_in(client):
    return get_user(client).is_authenticated


def test_five_wrong_passwords_close_the_account_to_that_address_for_a_while(owner, client):
    assert [log_in(client, "wrong").status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    assert b"15 minutes" in log_in(client).content
    assert not is_in(client)
    assert log_in(Client(), REMOTE_ADDR="127.0.0.2").status_code == 302

    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    log_in(client)
    assert is_in(client)


def test_a_reset_recovers_the_only_admin_from_a_lockout_and_a_lost_phone(owner, client):
    enrol(owner)
    for _ in range(5):
        log_in(client, "wrong")
    client.post(
        people.reset(owner, owner), {"new_password1": "another phrase", "new_password2": "another phrase"}
    )
    client.logout()
    log_in(client, "another phrase")
    assert is_in(client)


def test_a_password_alone_opens_nothing_once_there_is_a_second_factor(owner, client):
    app = enrol(owner)
    assert log_in(client, query_params={"next": "/admin/"}).url == "/login/code/"
    assert not is_in(client)
    assert client.get("/api/v1/trades/").status_code == 401
    assert give(client, app.code()).url == "/admin/"
    assert client.get("/admin/").status_code == 200


def test_the_admin_sites_own_login_form_cannot_skip_the_code(owner, client):
    enrol(owner)
    assert client.post("/admin/login/", {"username": "admin", "password": PASSWORD}).url.startswith("/login/")
    assert not is_in(client)


def test_the_admin_site_shows_no_people_or_devices_and_wants_a_code_once_funds_are_live(owner, client):
    log_in(client)
    index = client.get("/admin/").text
    assert not [app for app in ("auth", "axes", "otp_totp", "otp_static") if f"/admin/{app}/" in index]
    Agent.objects.update(funds="live")
    assert client.get("/admin/").status_code == 403


@pytest.mark.parametrize("kind", ["app", "recovery"])
def test_a_code_works_once(owner, client, kind):
    app = enrol(owner)
    code = app.code() if kind == "app" else f" {second_factor.new_recovery_codes(owner)[0].upper()}"
    for browser, admitted in ((client, True), (Client(), False)):
        log_in(browser)
        give(browser, code)
        assert is_in(browser) is admitted


def test_a_wrong_code_brings_a_wait(owner, client):
    app = enrol(owner)
    log_in(client)
    assert "That code is wrong" in give(client, "12345").text
    assert TOTPDevice.objects.get().throttling_failure_count == 1
    TOTPDevice.objects.update(throttling_failure_count=8)
    assert "doubles the wait" in give(client, app.code()).text
    assert not is_in(client)


@pytest.mark.parametrize("meanwhile", ["time passes", "the password changes"])
def test_a_half_finished_login_lapses(owner, bench, client, meanwhile):
    app = enrol(owner)
    log_in(client)
    if meanwhile == "time passes":
        bench.time += timedelta(minutes=6)
    else:
        owner.set_password("another phrase")
        owner.save()
    assert give(client, app.code()).url == "/login/"


def test_setting_up_takes_the_password_and_a_code_and_logs_other_browsers_out(owner, client):
    other = Client()
    log_in(client)
    log_in(other)
    assert "not your current" in client.post("/security/second-factor/", {"password": "wrong"}).text
    scan = client.post("/security/second-factor/", {"password": PASSWORD}, follow=True)
    assert other.get("/security/second-factor/scan/").url == "/security/"
    assert not second_factor.is_on(owner)

    done = client.post("/security/second-factor/scan/", {"code": Authenticator(scan.context["key"]).code()})
    assert len(set(done.context["codes"])) == 10
    assert (is_in(client), is_in(other)) == (True, False)
    assert "on already" in client.post("/security/second-factor/", {"password": PASSWORD}).text


def test_new_recovery_codes_replace_the_old_and_turning_off_takes_a_code(owner, client):
    app = enrol(owner)
    old = second_factor.new_recovery_codes(owner)
    client.force_login(owner)
    assert client.post("/security/recovery-codes/", {"code": old[0]}).context["codes"] != old
    client.post("/security/second-factor/off/", {"code": old[1]})
    assert second_factor.is_on(owner)
    client.post("/security/second-factor/off/", {"code": app.code()})
    assert not second_factor.is_on(owner)


def test_a_new_password_takes_the_old_one_and_logs_other_browsers_out(owner, client):
    other = Client()
    log_in(client)
    log_in(other)
    new = {"new_password1": "another phrase", "new_password2": "another phrase"}
    assert client.post("/security/password/", {"password": "wrong", **new}).status_code == 200
    assert is_in(other)
    client.post("/security/password/", {"password": PASSWORD, **new})
    assert (is_in(client), is_in(other)) == (True, False)
