import signal
import sqlite3

from playwright.sync_api import expect

from tests.research.investigator.moves import ANSWER, move, propose
from tests.running_desk import PATIENCE_SECONDS, ForkedDesk, wait_for
from tests.scripted_model import KEY, ScriptedModel


def two_strangers(desk):
    """Markets from the first event and the last, which nothing relates."""
    with sqlite3.connect(desk.home / "dutchbook.sqlite3") as link:
        rows = link.execute(
            "SELECT venue_id FROM agents_storedmarket WHERE NOT settled ORDER BY id"
        ).fetchall()
    return rows and (rows[0][0], rows[-1][0])


def test_a_run_is_shown_live_and_its_critique_survives_a_restart(tmp_path, page):
    patience = PATIENCE_SECONDS * 1000
    page.set_default_timeout(patience)
    with (
        ScriptedModel() as model,
        ForkedDesk(tmp_path, DUTCHBOOK_INVESTIGATIONS_PER_DAY="0", **model.environment) as desk,
    ):
        desk.start("--mode", "manual")
        one, other = wait_for(lambda: two_strangers(desk), "the catalogue")
        model.say(
            "Hm.", move("read_rules", market=one), propose("implies", f"{one}:yes", f"{other}:yes"), ANSWER
        )
        page.goto(f"{desk.url}/investigator/")
        page.fill("[name=username]", desk.username)
        page.fill("[name=password]", desk.password)
        page.keyboard.press("Enter")
        page.fill("#question", "Are these two related?")
        page.get_by_role("button", name="Investigate").click()
        expect(page.get_by_role("link", name="Preview")).to_be_visible(timeout=patience)

        desk.restart(signal.SIGTERM)
        page.reload()
        run = page.url
        page.get_by_role("link", name="Preview").click()
        page.get_by_role("button", name="Trust it").click()
        page.wait_for_url(f"{desk.url}/a/*/")
        page.goto(run)
        expect(page.locator("#run-summary")).to_contain_text("That is all.", timeout=patience)
        assert len(model.requests) == 4
        for file in desk.home.glob("*.sqlite3*"):
            assert KEY.encode() not in file.read_bytes()
        assert KEY not in desk.output
