import pytest

from tests.relations.wording import at, found_among, yes_if

QUESTION, CONDITION = "Will the Otters lift the cup?", "the Otters lift the cup on May 2, 2026"


def test_the_same_question_and_rules_are_equivalent():
    assert found_among(*(yes_if(id, QUESTION, CONDITION, event=id) for id in "ab")) == {"equivalent a b"}


def test_the_same_question_is_not_the_same_market():
    first = yes_if("a", QUESTION, CONDITION)
    assert found_among(first, yes_if("b", QUESTION, "the Otters lift the cup on May 9, 2026")) == set()
    assert found_among(first, yes_if("b", QUESTION, CONDITION, ends_at=at("2027-05-02"))) == set()
    assert found_among(first, yes_if("b", QUESTION, CONDITION, title="Reserves")) == set()


def test_rules_without_a_year_may_be_about_any_occasion():
    assert found_among(*(yes_if(id, QUESTION, "they lift it", event=id) for id in "ab")) == set()


def test_placeholders_are_not_twins():
    markets = (yes_if(id, "Will Team A win?", "it wins in 2026", event=id, neg_risk_group=id) for id in "ab")
    assert found_among(*markets) == set()


def test_a_relisted_deadline_is_related_one_way_only():
    old, new = (
        yes_if(id, "Will it open by June 30?", "it opens by June 30, 2026", created_at=at(day), event=id)
        for id, day in (("old", "2026-01-01"), ("new", "2026-02-01"))
    )
    assert found_among(old, new) == {"implies new old"}


@pytest.mark.parametrize(
    ("titles", "related"), [(("300", "400"), False), (("May", "July"), False), (("3,000", "3k"), True)]
)
def test_a_number_or_a_month_in_the_short_name_tells_twins_apart(titles, related):
    assert (
        bool(found_among(*(yes_if(title, QUESTION, CONDITION, title=title) for title in titles))) is related
    )


@pytest.mark.parametrize(
    ("occasion", "related"),
    [
        ("this event", False),
        ("this parade", False),
        ("the match in the event title", False),
        ("the gala", True),
    ],
)
def test_words_that_point_to_the_event_are_not_twins_across_events(occasion, related):
    assert (
        bool(found_among(*(yes_if(id, QUESTION, f"{CONDITION} at {occasion}", event=id) for id in "ab")))
        is related
    )
