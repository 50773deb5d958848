"""A real desk behind a TLS proxy, and a colleague who joins it from a phone."""

from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from project.launcher.ports import free_port
from tests.dashboard.authenticator import Authenticator
from tests.dashboard.tabs import PATIENCE_MS, PHONE, WIDE, flaws, go, logged_in, press, wait_until_live
from tests.project.tls_proxy import tls_proxy
from tests.running_desk import ForkedDesk

PASSWORD = "a long enough phrase"
# Still loopback, but not an address that the desk allows by default.
HOST = "127.0.0.2"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    port = free_port()
    with ForkedDesk(tmp_path_factory.mktemp("desk"), DUTCHBOOK_URL=f"https://localhost:{port}/") as desk:
        desk.start("--host", HOST)
        desk.url = f"https://localhost:{port}"
        with tls_proxy(port, HOST, desk.port):
            yield desk


def test_a_colleague_joins_sets_up_a_second_factor_and_approves(browser, desk):
    with logged_in(browser, desk, WIDE | {"ignore_https_errors": True}) as (tab, console):
        go(tab, "People")
        tab.get_by_label("Username").fill("colleague")
        tab.get_by_label("Role", exact=True).select_option("approver")
        press(tab, "Make a link")
        link = tab.locator("#link code").inner_text()
        expect(tab.locator(".people")).to_contain_text("Has not used the link")
        assert (flaws(tab), console) == ([], [])
    assert link.startswith(f"{desk.url}/join/")

    with browser.new_context(base_url=desk.url, ignore_https_errors=True, **PHONE) as context:
        context.set_default_timeout(PATIENCE_MS)
        phone = context.new_page()
        app = join_and_set_up(phone, link)
        phone.get_by_role("button", name="Log out").click()
        phone.get_by_label("Username").fill("colleague")
        phone.get_by_label("Password").fill(PASSWORD)
        press(phone, "Log in")
        phone.get_by_label("Code").fill(app.code())
        press(phone, "Log in")
        wait_until_live(phone)
        press(phone.locator(".card").first, "Approve")
        expect(phone.locator("#region-recent")).to_contain_text("Filled")
        assert desk.wait_for_trade("filled")["decided_by"] == "colleague"
        assert {cookie["name"] for cookie in context.cookies() if cookie["secure"]} >= {
            "csrftoken",
            "dutchbook_session",
        }

        desk.command("users", "remove", "colleague")
        expect(phone.get_by_role("heading", name="Log in")).to_be_visible()


def join_and_set_up(phone, link):
    phone.goto(link)
    for field in phone.get_by_label("New password").all():
        field.fill(PASSWORD)
    press(phone, "Save and log in")
    phone.get_by_role("link", name="Set up").click()
    phone.get_by_label("Current password").fill(PASSWORD)
    press(phone, "Continue")
    app = Authenticator(phone.locator("#key").inner_text())
    assert flaws(phone) == []
    phone.get_by_label("Code", exact=True).fill(app.code())
    press(phone, "Turn it on")
    phone.get_by_role("link", name="I have saved them").click()
    expect(phone.get_by_text("10 recovery codes are left")).to_be_visible()
    return app


def test_the_api_reference_and_the_admin_site_work_within_the_content_policy(browser, desk):
    with logged_in(browser, desk, WIDE | {"ignore_https_errors": True}) as (tab, console):
        tab.goto("/api/v1/docs/")
        tab.get_by_text("/api/v1/desk/resume/").click()
        press(tab, "Try it out")
        press(tab, "Execute")
        expect(tab.locator(".live-responses-table")).to_contain_text('"halted": ""')
        tab.goto("/admin/agents/rule/add/")
        expect(tab.get_by_label("Scope")).to_be_visible()
        assert console == []


@pytest.mark.parametrize(("name", "status"), [(HOST, 200), ("localhost", 200), ("other.example", 400)])
def test_the_desk_answers_to_its_own_address_and_name_only(desk, name, status):
    connection = HTTPConnection(HOST, desk.port)
    connection.request("GET", "/login/", headers={"Host": name})
    assert connection.getresponse().status == status
    connection.close()
