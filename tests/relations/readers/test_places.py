from dataclasses import replace

import pytest

from tests.factories import market
from tests.relations.wording import at, found_among

RANKED = "This market will resolve according to the name ranked #{} on the Kelp Index on March 31, 2026."


def place(rank, asked, rules=RANKED, who="Pat Vale"):
    question = f"Will {who} be {asked} person on March 31?"
    return market(rank, question, title=who, rules=rules.format(rank), neg_risk_group=str(rank))


FIRST, SECOND = place(1, "richest"), place(2, "2nd richest")


def test_one_entrant_holds_one_place():
    assert found_among(FIRST, SECOND, place(3, "the third richest")) == {"at_most_one 1 2 3"}


@pytest.mark.parametrize(
    "other",
    [
        place(2, "2nd richest", who="Sam Vale"),
        place(2, "2nd richest", RANKED.replace("Kelp", "Wrack")),
        place(2, "2nd richest", RANKED.replace("{}", "1")),
        place(2, "2nd tallest"),
        replace(SECOND, ends_at=at("2027-03-31")),
    ],
)
def test_another_entrant_or_ranking_says_nothing(other):
    assert found_among(FIRST, other) == set()


@pytest.mark.parametrize(
    "rules",
    [
        RANKED.replace("the name", "the owner of the model"),
        RANKED.replace("on March", "at any point before March"),
        f"{RANKED} Names that are tied for a place all take it.",
    ],
)
def test_an_entrant_that_can_hold_two_places_is_left_alone(rules):
    assert found_among(place(1, "richest", rules), place(2, "2nd richest", rules)) == set()
