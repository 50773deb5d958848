import re

import pytest

from agents import tasks
from agents.marketdata import relations, trust
from agents.models import Candidate, Investigation, Trade
from agents.research.investigator import candidates, critiques
from tests.dashboard.reading import press_trust, text_of
from tests.research.investigator.moves import (
    ANSWER,
    QUESTION,
    TRADE,
    carry_on,
    investigate,
    move,
    propose,
    read,
    waiting,
)
from tests.scripted_model import KEY


@pytest.fixture
def admin(election, client):
    client.force_login(election.admin)
    return client


def preview(client, **query):
    return client.get("/relations/preview/", query)


def test_from_a_question_through_the_inbox_to_a_trade(admin, election, model):
    model.say(read("nominee"), propose(), TRADE, ANSWER)
    address = admin.post(f"/agents/{election.agent.pk}/ask/", {"question": QUESTION})["HX-Redirect"]
    assert "Waiting for the models worker" in text_of(admin.get(address))
    election.work()
    inbox = admin.get("/")
    assert "If A happens, B must" in text_of(inbox)
    assert 'data-waiting="1"' in inbox.content.decode()
    assert press_trust(admin, preview(admin, suggestion=waiting().pk))["HX-Redirect"] == "/"
    election.work()
    assert "for a sure $10.00" in text_of(admin.get("/"))
    queued = admin.post(f"/suggestions/{waiting().pk}/accept/", {"budget": "45"})
    assert queued["HX-Redirect"] == f"/inbox/{Trade.objects.get(max_cost__lte=45).pk}/"
    election.work()
    run = text_of(admin.get(address))
    assert all(words in run for words in ("Answered", "4 / 10", "400 / 50,000", "That is all."))
    assert QUESTION in text_of(admin.get("/investigator/"))


def test_an_edit_can_turn_an_implication_round(admin, election, model):
    investigate(election, model, propose("implies", "nominee:yes", "president:yes"))
    edit = {"outcome": ["nominee:yes", "president:yes"], "reading": "implied_by", "reason": "The other way."}
    press_trust(admin, preview(admin, suggestion=waiting().pk, **edit))
    assert [each.markets for each in relations.tradable(election.stored)] == [("president", "nominee")]


def test_a_card_shows_the_sides_that_get_trusted_in_whatever_order_the_model_names_them(
    admin, election, model
):
    again = propose("at_most_one", "nominee:no", "president:yes")
    run = investigate(election, model, propose("at_most_one", "president:yes", "nominee:no"), again)
    critiques.advise(election.admin, waiting(), "Look again.")
    carry_on(election, run)
    assert re.findall(r"(\w+)\? <strong>(\w+)", admin.get("/").text) == [
        ("presidency", "Yes"),
        ("nomination", "No"),
    ]
    press_trust(admin, preview(admin, suggestion=waiting().pk))
    assert [list(map(str, each.outcomes)) for each in relations.tradable(election.stored)] == [
        ["president:yes", "nominee:no"]
    ]


def test_without_a_model_a_person_relates_a_candidate(admin, election):
    tasks.search_candidates()
    page = text_of(admin.get("/investigator/"))
    assert all(
        words in page for words in ("No language model", "win the nomination", "Word overlap stands in")
    )
    offered = admin.get(f"/candidates/{Candidate.objects.get().pk}/").text
    outcomes = sorted(re.findall(r'value="(\w+:yes)" selected', offered))
    form = {"feed": election.stored.pk, "outcome": outcomes, "reason": "Only the nominee can win."}
    assert "Choose how the outcomes are related" in text_of(preview(admin, **form))
    assert press_trust(admin, preview(admin, **form, reading="implied_by")).status_code == 200
    assert "win the nomination" not in text_of(admin.get("/candidates/"))
    assert len(election.cycle()) == 1


def test_relating_a_pair_shows_what_was_decided_before_and_asks(admin, election):
    tasks.search_candidates()
    pair, colleague = Candidate.objects.get(), election.person("colleague")
    form = {"feed": election.stored.pk, "outcome": ["president:yes", "nominee:yes"], "reading": "implies"}
    form["reason"] = "Only the nominee can win."
    unwarned = preview(admin, **form)
    candidates.dismiss(colleague, pair)
    assert "have changed since you saw them" in text_of(press_trust(admin, unwarned))
    assert "win the nomination" in text_of(admin.get("/candidates/?show=dismissed"))

    for decision in ("colleague dismissed “Will the governor", "colleague distrusted: If “Will the governor"):
        page = preview(admin, **form)
        assert decision in text_of(admin.get(f"/candidates/{pair.pk}/"))
        assert decision in text_of(page)
        assert 'hx-confirm="Overrule the earlier decision' in page.text
        assert press_trust(admin, page).status_code == 200
        assert "Overrule" not in preview(admin, **form).text
        trust.distrust(colleague, election.stored.relations.get())
    assert "Distrusted" in text_of(admin.get("/candidates/"))


def test_what_a_model_or_a_market_says_stays_text(admin, election, model):
    markup = '<b id="bold">'
    election.change("nominee", question=f"Will the governor win the {markup}?", rules=markup)
    election.watch()
    run = investigate(
        election, model, markup, move("read_rules", markup + KEY, market=markup), propose(), question=markup
    )
    for address in (
        "/",
        "/investigator/",
        f"/investigator/{run.pk}/",
        f"/relations/preview/?suggestion={waiting().pk}",
    ):
        page = admin.get(address).content.decode()
        assert ("<b " in page, "&lt;b " in page, KEY in page) == (False, True, False)


def test_a_run_is_seen_only_with_its_agent(client, election, model):
    run = investigate(election, model, propose())
    election.hire("other")
    client.force_login(election.person("colleague"))
    assert client.get(f"/investigator/{run.pk}/").status_code == 404
    assert client.post(f"/suggestions/{waiting().pk}/refuse/").status_code == 404


def test_asking_again_passes_the_cache(admin, election, model):
    run = investigate(election, model, read("nominee"), ANSWER)
    admin.post(f"/investigator/{run.pk}/again/")
    assert Investigation.objects.count() == 2
