import re

import pytest

from agents.ops.alerts import topics
from tests.running_desk import CHECKOUT

PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_runbook_covers_every_alert_that_has_a_headline():
    covered = set(re.findall(r"`([a-z]+\.[a-z_]+)`", (CHECKOUT / "docs/runbook.md").read_text()))
    assert {*topics.PROPOSALS, *topics.ALARMS, *topics.WARNINGS} <= covered
