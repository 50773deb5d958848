"""Playwright, driving the Chromium on PATH."""

import shutil

import pytest

STAY_ON_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


# Not for the whole session: while Playwright's event loop is open, Django refuses to use the database.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[STAY_ON_LOOPBACK])


@pytest.fixture
def page(browser):
    """A tab with no cookies. `page.context.new_page()` opens a second tab with the same login."""
    with browser.new_context() as context:
        yield context.new_page()
