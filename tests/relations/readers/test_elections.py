import pytest

from tests.factories import market
from tests.relations.wording import found_among

RACE = "the 2026 Harbour mayoral election"
MARGIN = "This market will resolve according to the margin of victory between the top two candidates in {}."
MOST_VOTES = "This market will resolve according to the candidate who receives the most votes in {}."


def margin(id, by, race=RACE, ruled=None, who="Pat Vale", **fields):
    question = f"Will {who} win {race} by {by}?"
    return market(id, question, rules=MARGIN.format(ruled or race), neg_risk_group=id, **fields)


def winner(race=RACE, rules=MOST_VOTES, id="win"):
    return market(id, f"Will Pat Vale win {race}?", rules=rules.format(race), event=id)


@pytest.mark.parametrize("by", ["less than 5%", "between 5% and 10%", "5-10 points", "15% or more", "10%+"])
def test_a_win_by_any_margin_is_a_win(by):
    assert found_among(margin("margin", by), winner()) == {"implies margin win"}


def test_a_narrow_bracket_lies_in_a_wide_one():
    found = found_among(margin("narrow", "6-7%"), margin("wide", "5-10%"), margin("across", "9-11%"))
    assert found == {"implies narrow wide"}


def test_the_leader_of_a_round_is_not_second_in_it():
    race = f"the first round of {RACE}"
    rules = MOST_VOTES.format(race).replace("most", "second-most")
    second = market("second", f"Will Pat Vale finish in second place in {race}?", rules=rules)
    assert found_among(margin("margin", "5-10%", race), second) == {"at_most_one margin second"}


@pytest.mark.parametrize(
    "other",
    [
        margin("margin", "5-10%", ruled=f"the first round of {RACE}"),
        margin("margin", "5-10%", ruled=f"the exit poll of {RACE}"),
        margin("margin", "5-10%", race="the 2030 Harbour mayoral election"),
        margin("margin", "5-10%", race="the 2026 Harbour mayoral primary"),
        margin("margin", "5-10%", who="Sam Vale"),
        margin("margin", "less than 5%", title="<5% or loses"),
    ],
)
def test_another_round_count_race_or_candidate_says_nothing(other):
    assert found_among(other, winner()) == set()


@pytest.mark.parametrize(
    ("race", "more", "related"),
    [
        (RACE, "", True),
        (RACE, "That includes any runoff.", False),
        ("the 2026 Harbour parliamentary election", "", False),
        ("the 2028 US presidential election", "", False),
    ],
)
def test_the_most_votes_win_an_office_only_in_a_direct_election(race, more, related):
    elected = winner(race, f"This market will resolve to the candidate who wins {{}}. {more}")
    assert bool(found_among(margin("margin", "5-10%", race), elected)) is related
