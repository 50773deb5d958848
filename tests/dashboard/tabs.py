"""A logged-in browser tab on a real desk, which keeps what its console says."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from dashboard.navigation import PLACES

AXE = Path(__file__).resolve().parent / "node_modules" / "axe-core" / "axe.min.js"
PATIENCE_MS = 60_000
WIDE = {"viewport": {"width": 1280, "height": 800}}
# What is left of a phone's screen between the browser's own bars.
PHONE = {"viewport": {"width": 390, "height": 664}, "is_mobile": True, "has_touch": True}

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def logged_in(browser, desk, screen=WIDE):
    """The tab, and a list of its console's messages."""
    with browser.new_context(base_url=desk.url, **screen) as context:
        context.set_default_timeout(PATIENCE_MS)
        said = []
        context.on("console", lambda message: said.append(message.text))
        context.on("weberror", lambda error: said.append(str(error.error)))
        context.on("dialog", lambda dialog: dialog.accept())
        tab = context.new_page()
        tab.goto("/")
        tab.get_by_label("Username").fill(desk.username)
        tab.get_by_label("Password").fill(desk.password)
        press(tab, "Log in")
        wait_until_live(tab)
        yield tab, said


def wait_until_live(tab):
    expect(tab.locator("body")).to_have_attribute("data-connected", "true")


def press(where, label):
    where.locator("button, summary").get_by_text(label, exact=True).click()


def go(tab, name):
    """Open a page by the menu: its place, and then its tab."""
    [place] = [place for place in PLACES if name in (each.label for each in place.tabs)]
    tab.get_by_role("navigation", name="Pages").get_by_role("link", name=str(place.label)).click()
    expect(tab.locator(".sidebar [aria-current]")).to_contain_text(str(place.label))
    if name != place.tabs[0].label:
        tab.get_by_role("navigation", name="Tabs").get_by_role("link", name=name).click()
        expect(tab.locator(".place-tabs [aria-current]")).to_contain_text(name)
    wait_until_live(tab)


def flaws(tab):
    """What axe-core finds serious in either theme, and whether the page is wider than the screen."""
    if not AXE.exists():
        pytest.skip("axe-core is not installed: run `npm install --prefix tests/dashboard`")
    if not tab.evaluate("'axe' in window"):
        tab.evaluate(AXE.read_text())
    found = []
    # The dark theme changes only colours, which are the same at any width.
    for theme in ("dark", "light") if tab.viewport_size == WIDE["viewport"] else ("light",):
        tab.emulate_media(color_scheme=theme)
        options = "{runOnly: ['color-contrast']}" if theme == "dark" else "{}"
        # A card that has gone is dimmed on purpose.
        for violation in tab.evaluate(f"axe.run({{exclude: '[inert]'}}, {options})")["violations"]:
            if violation["impact"] in ("serious", "critical"):
                found.append((theme, violation["id"], [node["html"] for node in violation["nodes"]]))
    if tab.evaluate("document.documentElement.scrollWidth") > tab.viewport_size["width"]:
        found.append("The page scrolls sideways.")
    return found
