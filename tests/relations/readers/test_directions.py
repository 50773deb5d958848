import pytest

from agents.relations.discovery import discover
from tests.factories import market
from tests.relations.wording import found_among

RULES = (
    'This market will resolve to "Up" if the Kelp price at the end of the time range specified in'
    " the title is "
    'greater than or equal to the price at the beginning of that range. Otherwise, it will resolve to "Down".'
)
SPANS = {"a": "11:45PM-11:50PM", "b": "11:50PM-11:55PM", "c": "11:55PM-12:00AM", "whole": "11:45PM-12:00AM"}


def windows(spans=SPANS, rules=RULES, day="March 20"):
    return [
        market(id, f"Kelp Up or Down - {day}, {span} ET", rules=rules, labels=("Up", "Down"), event=id)
        for id, span in spans.items()
    ]


def test_a_price_that_goes_one_way_in_every_part_goes_that_way_over_the_whole():
    assert found_among(*windows()) == {"at_least_one a:no b:no c:no whole", "at_least_one a b c whole:no"}
    assert all(relation.verified for relation in discover(windows()))


def test_a_missing_part_leaves_the_whole_open():
    assert found_among(*windows(SPANS | {"b": "11:40PM-11:45PM"})) == set()


@pytest.mark.parametrize(
    "rules",
    [
        RULES.replace("Kelp price at the end of", "time-weighted average price of Kelp over"),
        f"{RULES} Each price is an average over 60 seconds.",
    ],
)
def test_windows_that_settle_on_averages_are_not_related(rules):
    assert found_among(*windows(rules=rules)) == set()


def test_the_hour_that_comes_twice_is_not_read():
    spans = {"a": "1:00AM-1:05AM", "b": "1:05AM-1:10AM", "whole": "1:00AM-1:10AM"}
    assert found_among(*windows(spans, day="November 2"))
    assert found_among(*windows(spans, day="November 1")) == set()
