"""Every route to trusting a relation runs one check, and every page leads through one preview."""

import pytest
from django.urls import reverse

from agents.access import credentials
from agents.marketdata import catalogue, relations
from agents.markets.market import Outcome
from agents.relations.relation import Kind, Relation
from tests.dashboard.reading import press_trust, text_of

ADD = "admin:agents_storedrelation_add"
LIST = "admin:agents_storedrelation_changelist"


@pytest.fixture
def election(bench):
    bench.list("elected", "0.20", "0.22", question="Is Ann elected?", event="general")
    bench.list(
        "nominated", "0.80", "0.82", question="Who is nominated?", labels=("Ann", "Bob"), event="primary"
    )
    bench.watch()
    return bench


def picking(bench, first, second, **more):
    rows = catalogue.rows(bench.stored, [first, second])
    picked = {"first_market": rows[first].pk, "second_market": rows[second].pk}
    return {"feed": bench.stored.pk, "kind": "implies", "reason": "It does.", **picked, **more}


def trusted(bench):
    return [" ".join([each.kind, *map(str, each.outcomes)]) for each in relations.tradable(bench.stored)]


def test_a_relation_entered_the_wrong_way_round_shows_its_meaning_and_its_basket_first(admin, election):
    page = admin.post(reverse(ADD), picking(election, "nominated", "elected"), follow=True)
    for words in (
        "If “Who is nominated?” resolves Ann, then “Is Ann elected?” resolves Yes.",
        "never be that “Who is nominated?” resolves Ann while “Is Ann elected?” resolves No.",
        "Ann Who is nominated?80¢82¢",
        "Profit if it holds$58.00 Cash needed$42.00",
        "Loss if it is wrong$42.00",
        "Bob Who is nominated?10020¢",
    ):
        assert words in text_of(page)
    assert not election.stored.relations.exists()


def test_an_admin_adds_edits_distrusts_and_confirms_a_relation_by_its_questions(admin, election):
    press_trust(admin, admin.post(reverse(ADD), picking(election, "nominated", "elected"), follow=True))
    edit = reverse("admin:agents_storedrelation_edit", args=[election.stored.relations.get().pk])
    assert "Who is nominated?" in text_of(admin.get(edit))
    press_trust(admin, admin.post(edit, picking(election, "elected", "nominated"), follow=True))
    assert trusted(election) == ["implies elected:yes nominated:yes"]
    assert "If “Is Ann elected?” resolves Yes, then" in text_of(admin.get(reverse(LIST), {"q": "elected"}))

    selected = {"_selected_action": election.stored.relations.latest("pk").pk}
    admin.post(reverse(LIST), selected | {"action": "distrust"})
    page = admin.post(reverse(LIST), selected | {"action": "confirm"}, follow=True)
    assert trusted(election) == []
    press_trust(admin, page)
    assert trusted(election) == ["implies elected:yes nominated:yes"]


def test_outcomes_can_be_typed_with_notes_and_an_unknown_one_is_named(admin, election):
    form = {"feed": election.stored.pk, "kind": "at_most_one", "reason": "Rivals."}
    assert "has no market third" in admin.post(reverse(ADD), form | {"outcomes": "elected:yes third:no"}).text
    typed = {"outcomes": "elected:yes # Ann, again\r\nnominated:no"}
    press_trust(admin, admin.post(reverse(ADD), form | typed, follow=True))
    assert trusted(election) == ["at_most_one elected:yes nominated:no"]


def test_trust_binds_the_sides_and_the_rules_that_were_shown(admin, election):
    page = admin.post(reverse(ADD), picking(election, "elected", "nominated"), follow=True)
    other = admin.post(reverse(ADD), picking(election, "elected", "nominated"), follow=True)
    other.content = other.content.replace(b'value="nominated:yes"', b'value="nominated:no"')
    assert press_trust(admin, other).status_code == 409
    election.change("elected", rules="A write-in counts.")
    election.watch()
    assert press_trust(admin, page).status_code == 409
    assert trusted(election) == []


def test_no_route_trusts_a_relation_that_would_prove_a_one_leg_bet(admin, bench):
    bench.race(bid="0.45", ask="0.47")
    bench.watch()
    outcomes = (Outcome("race-a"), Outcome("race-b"))
    row = relations.suggest(bench.stored, Relation(Kind.IMPLIES, outcomes, reason="A guess."))
    token = {"Authorization": f"Bearer {credentials.issue_token(bench.admin, bench.admin, 'test')[1]}"}
    new = {"agent": "trader", "kind": "equivalent", "outcomes": ["race-a:yes", "race-b:yes"], "reason": "So."}
    answers = [
        admin.get("/relations/preview/", {"relation": row.pk}),
        admin.post("/relations/confirm/", {"relation": row.pk}),
        admin.post(reverse(ADD), picking(bench, "race-a", "race-b", kind="equivalent")),
        admin.post(reverse(LIST), {"action": "confirm", "_selected_action": row.pk}, follow=True),
        admin.post(f"/api/v1/relations/{row.pk}/confirm/", {}, "application/json", headers=token),
        admin.post("/api/v1/relations/", new, "application/json", headers=token),
    ]
    for answer in answers:
        assert "it would make it impossible that" in text_of(answer)
        assert "Trust it" not in text_of(answer)
    assert (len(trusted(bench)), bench.cycle()) == (1, [])


def test_without_prices_the_preview_says_so(admin, election):
    election.feed.down = True
    page = admin.post(reverse(ADD), picking(election, "elected", "nominated"), follow=True)
    assert "There are no prices just now. The feed is down." in text_of(page)
