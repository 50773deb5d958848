"""A trader's day through real Daphne, Celery and Redis, on a recording whose prices stand still."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.dashboard.tabs import PHONE, WIDE, flaws, go, logged_in, press, wait_until_live
from tests.markets.wire import book_json, event_json, market_json, save_recording
from tests.running_desk import ForkedDesk

IGNORES_THE_POINTER_ONCE_MOVED = """button => new Promise(answer => {
    const top = button.getBoundingClientRect().top;
    new MutationObserver(() => {
        const moved = button.getBoundingClientRect().top < top;
        if (moved) answer(getComputedStyle(button).pointerEvents === "none");
    }).observe(document.body, {subtree: true, childList: true});
    setTimeout(answer, 30000, false);
})"""
# A rule of zero would rule out every basket, so a trade loses its allowance only once it has an order.
REPAIRS_WAIT_FOR_A_PERSON = """CREATE TRIGGER no_allowance AFTER INSERT ON agents_order BEGIN
    UPDATE agents_trade SET repair_allowance = 0 WHERE id = NEW.trade_id;
END"""


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """Three regattas of three boats. In each, NO on every boat costs $180 and pays at least $200."""
    events, books = [], []
    for regatta in (1, 2, 3):
        boats = [10 * regatta + boat for boat in (1, 2, 3)]
        markets = [market_json(boat, negRisk=True, negRiskMarketID=f"0x{regatta}") for boat in boats]
        if regatta == 3:
            markets[0]["question"] = f"{'Llanfairpwllgwyngyll' * 3} to win?"
        events.append(event_json(regatta, markets, negRisk=True))
        books += [book_json(f"{boat}01", {"0.40": "100"}, {"0.42": "500"}) for boat in boats]
    recording = save_recording(tmp_path_factory.mktemp("regattas"), events, books)
    with ForkedDesk(tmp_path_factory.mktemp("desk")) as desk:
        desk.start("--feed", recording)
        desk.recording = str(recording.resolve())
        write(desk, REPAIRS_WAIT_FOR_A_PERSON)
        yield desk


def write(desk, statement, *values):
    with closing(sqlite3.connect(desk.home / "dutchbook.sqlite3", timeout=30)) as database, database:
        return database.execute(statement, values).fetchall()


def move_paper_cash(desk, agent, dollars):
    """Behind the ledger's back, so that the paper venue refuses an order."""
    mine = "asset = 'cash' AND agent_id = (SELECT id FROM agents_agent WHERE name = ?)"
    write(desk, f"UPDATE agents_paperbalance SET amount = amount + ? WHERE {mine}", dollars * 10**6, agent)


def hire(tab, desk, name):
    """Each test has an agent of its own, to which all three regattas are new."""
    tab.goto("/agents/hire/")
    tab.get_by_label("Name").fill(name)
    tab.get_by_label("Feed").select_option(desk.recording)
    tab.get_by_label("Bankroll").fill("1000")
    tab.get_by_label("Seconds between cycles").fill("3600")
    press(tab, "Hire")
    expect(tab.locator("#region-controls")).to_contain_text("Running")
    # Converting would turn each basket into cash at once, and leave no position to close.
    write(desk, "UPDATE agents_agent SET converts = 0")
    go(tab, "Inbox")
    expect(tab.locator(".card")).to_have_count(3)


def card(tab, regatta):
    return tab.locator(".card", has_text=f"Regatta {regatta}")


def recent(tab, regatta):
    return tab.locator("#region-recent li", has_text=f"Regatta {regatta}")


@pytest.mark.parametrize(("name", "screen"), [("wide", WIDE), ("phone", PHONE)])
def test_a_day_at_the_desk(browser, desk, name, screen):
    with logged_in(browser, desk, screen) as (tab, console):
        hire(tab, desk, name)
        expect(tab.locator(".card").first).to_be_in_viewport(ratio=1)

        press(card(tab, 1), "Smaller")
        card(tab, 1).get_by_label("Spend at most").fill("90")
        assert flaws(tab) == []
        tab.keyboard.press("Enter")
        expect(card(tab, 1)).to_contain_text("Worst-case profit$10.00")
        expect(card(tab, 1).get_by_text("Smaller", exact=True)).to_be_focused()
        card(tab, 1).get_by_role("button", name="Approve").focus()
        tab.keyboard.type("\n\n")
        expect(recent(tab, 1)).to_contain_text("Filled")
        expect(tab.locator("#cards")).to_be_focused()
        assert tab.locator(".toast.error").count() == 0

        card(tab, 2).get_by_role("link", name="Proof").click()
        expect(tab.locator(".depth")).to_have_count(3)
        assert flaws(tab) == []
        press(card(tab, 2), "Reject")
        tab.get_by_label("Reason").fill("The committee is slow.")
        press(card(tab, 2), "Reject it")
        expect(card(tab, 2)).to_contain_text("The committee is slow.")

        go(tab, "Inbox")
        move_paper_cash(desk, name, -780)
        press(card(tab, 3), "Approve")
        expect(card(tab, 3)).to_contain_text("Needs attention")
        assert flaws(tab) == []
        move_paper_cash(desk, name, 780)
        press(card(tab, 3), "Complete")
        expect(recent(tab, 3)).to_contain_text("Filled")

        go(tab, "Positions")
        assert flaws(tab) == []
        press(card(tab, 1), "Close…")
        press(card(tab, 1), "Price it")
        press(card(tab, 1), "Approve")
        expect(card(tab, 1)).to_contain_text("Filled")

        go(tab, "Overview")
        press(tab, "Halt all")
        expect(tab.get_by_text("The desk is halted.")).to_be_visible()
        assert flaws(tab) == []
        press(tab, "Resume")
        expect(tab.get_by_text("The desk is halted.")).to_be_hidden()

        go(tab, "Accounts")
        with tab.expect_download() as fills:
            tab.get_by_role("link", name="Fills, All").click()
        assert "Will boat 11 win" in fills.value.path().read_text()

        go(tab, "Agent")
        assert flaws(tab) == []
        assert console == []
    desk.command("audit")


def test_updates_leave_buttons_where_they_are_and_typing_as_it_is(browser, desk):
    # In a window that scrolls, the browser would itself keep the second card in its place.
    with logged_in(browser, desk, {"viewport": {"width": 1280, "height": 1600}}) as (tab, console):
        hire(tab, desk, "steady")
        first, second = (
            tab.locator(f"#{each.get_attribute('id')}") for each in tab.locator(".card").all()[:2]
        )
        press(second, "Reject")
        second.get_by_label("Reason").press_sequentially("Half a thou")
        place = second.get_by_role("button", name="Approve").bounding_box()

        desk.command("trades", "reject", first.get_attribute("id").removeprefix("trade-"))
        expect(first).to_have_attribute("inert", "")
        assert second.get_by_role("button", name="Approve").bounding_box() == place
        tab.keyboard.type("ght")
        expect(second.get_by_label("Reason")).to_have_value("Half a thought")

        tab.mouse.move(0, 0)
        tab.keyboard.press("Escape")
        assert second.locator("button.primary").first.evaluate(IGNORES_THE_POINTER_ONCE_MOVED)
        expect(first).to_have_count(0)
        expect(second.get_by_label("Reason")).to_have_value("Half a thought")
        assert console == []


def test_a_redraw_keeps_what_is_chosen_in_a_list(browser, desk):
    desk.command("users", "invite", "earlier")
    desk.command("users", "invite", "chosen")
    with logged_in(browser, desk) as (tab, console):
        go(tab, "People")
        acts_as, scope = tab.get_by_label("Acts as"), tab.get_by_label("Scope")
        acts_as.select_option("chosen")
        scope.select_option("write")
        for leaver, left, choice in (("earlier", 2, "chosen"), ("chosen", 1, "")):
            press(tab.locator(".people li", has_text=leaver), "Remove")
            expect(acts_as.locator("option")).to_have_count(left)
            assert (acts_as.input_value(), scope.input_value()) == (choice, "write")
        assert console == []


def test_the_keyboard_approves_one_card_or_many(browser, desk):
    with logged_in(browser, desk) as (tab, console):
        hire(tab, desk, "keyboard")
        expect(tab.locator("[data-moved]")).to_have_count(0)
        tab.keyboard.type("ajxjxja")
        expect(tab.locator("#region-recent .badge")).to_have_text(["Filled"])
        press(tab, "Approve 2 for up to $368.00")
        expect(tab.locator("#region-recent .badge")).to_have_text(["Filled"] * 3)
        expect(tab.locator("#bulk")).to_be_hidden()
        assert console == []


def test_a_chosen_theme_outlasts_the_page(browser, desk):
    with logged_in(browser, desk) as (tab, _):
        press(tab, "Light or dark")
        tab.reload()
        expect(tab.locator("html")).to_have_css("color-scheme", "dark")


def test_open_pages_survive_a_restart_and_catch_up(browser, desk):
    with logged_in(browser, desk) as (wide, _), logged_in(browser, desk, PHONE) as (phone, _):
        hire(wide, desk, "restart")
        phone.goto(wide.url)
        wait_until_live(phone)
        desk.stop()
        for tab in (wide, phone):
            expect(tab.get_by_text("The connection is lost")).to_be_visible()
            expect(card(tab, 1).get_by_role("button", name="Approve")).to_be_disabled()

        missed = card(wide, 2).get_attribute("id").removeprefix("trade-")
        write(desk, "UPDATE agents_trade SET status = 'canceled' WHERE id = ?", missed)
        desk.start(*desk.arguments)
        for tab in (wide, phone):
            expect(tab.get_by_text("The connection is lost")).to_be_hidden()
            expect(recent(tab, 2)).to_contain_text("Canceled")
        press(card(phone, 1), "Approve")
        expect(recent(wide, 1)).to_contain_text("Filled")
