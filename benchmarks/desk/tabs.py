"""Two tabs of a real Chromium. Each notes by its own clock when things reach it."""

from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright

from benchmarks.desk.stage import program
from tests.chromium import STAY_ON_LOOPBACK

NOTE_CARDS = """() => {
  window.noted = {};
  new MutationObserver(() => {
    for (const title of document.querySelectorAll("#cards h2")) noted[title.textContent] ??= Date.now();
  }).observe(document.body, { childList: true, subtree: true });
}"""
NOTE_WORDS = """(port) => new Promise((opened) => {
  window.noted = {};
  window.socket = new WebSocket(`ws://127.0.0.1:${port}/`);
  socket.onmessage = ({ data }) => (noted[data] = Date.now());
  socket.onopen = () => opened();
})"""
CLICK = "(button) => { const at = Date.now(); button.click(); return at; }"


class Tab:
    def __init__(self, page: Page) -> None:
        self.page = page

    def arrival(self, name: str) -> float:
        """When the card of this title, or this word, was first in the page."""
        return self.page.wait_for_function("(name) => noted[name]", arg=name, polling=200).json_value() / 1000

    def approve(self, title: str) -> float:
        """Returns when the button was clicked."""
        card = self.page.locator("#cards article", has=self.page.get_by_text(title, exact=True))
        return card.locator("[data-key=a]:not([data-moved])").evaluate(CLICK) / 1000


@contextmanager
def open_tabs(inbox_url: str, cookies: dict[str, str], bare_port: int) -> Iterator[tuple[Tab, Tab]]:
    """The inbox, and a blank page with a socket to the bare server."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=[STAY_ON_LOOPBACK])
        context = browser.new_context()
        context.add_cookies([{"name": name, "value": cookies[name], "url": inbox_url} for name in cookies])
        blank, inbox = context.new_page(), context.new_page()
        blank.evaluate(NOTE_WORDS, bare_port)
        inbox.goto(inbox_url)
        inbox.evaluate(NOTE_CARDS)
        yield Tab(inbox), Tab(blank)
