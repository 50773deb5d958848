from playwright.sync_api import expect

from tests.dashboard.tabs import logged_in, press, wait_until_live


def test_a_proposal_is_approved_and_a_second_tab_follows(browser, running_desk):
    with logged_in(browser, running_desk) as (tab, console):
        other = tab.context.new_page()
        other.goto("/positions/")
        wait_until_live(other)
        expect(other.get_by_text("Nothing is held")).to_be_visible()
        asked = []
        other.on("request", lambda request: "/static/" in request.url or asked.append(request.url))

        card = tab.locator(".card").first
        title = card.get_by_role("heading").inner_text()
        press(card, "Approve")

        expect(tab.locator("#region-recent")).to_contain_text("Filled")
        expect(other.locator(".card")).to_contain_text(title)
        assert (asked, console) == ([], [])
    running_desk.command("audit")
