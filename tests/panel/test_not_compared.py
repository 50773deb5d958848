from dataclasses import replace

import pytest

from agents.panel.findings import Finding, Report, as_it_concerns
from agents.panel.state import Verdict
from tests.panel.ladders import ladder, reworded, verdict_on
from tests.relations.wording import yes_if


def elected_and_nominated(first="", second=""):
    return [
        yes_if("elected", "Will Pat Vale win the election?", "Pat Vale is elected", first, event="a"),
        yes_if("nominated", "Will Pat Vale be the nominee?", "Pat Vale is nominated", second, event="b"),
    ]


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ("", "", "not_compared"),
        ("See https://count.example.", "", "not_compared"),
        ("It closes at 11:59 PM ET.", "It closes at 11:59 PM ET.", "not_compared"),
        ("See https://count.example.", "See https://count.example.", "sound"),
        ("See https://count.example.", "See https://tally.example.", "undecided"),
    ],
)
def test_two_families_are_sound_only_on_a_term_that_both_state(first, second, verdict):
    assert verdict_on(elected_and_nominated(first, second)) == (verdict, [])


def test_agreeing_with_its_own_siblings_says_nothing_of_another_family():
    assert verdict_on([*ladder(3), *elected_and_nominated()[:1]]) == ("not_compared", [])


def test_an_odd_market_is_still_found_among_families_that_cannot_be_compared():
    markets = reworded(ladder(4), "touches", "closes at", "2")
    assert verdict_on([*markets, *elected_and_nominated()[:1]]) == ("unsound", ["2"])


def test_markets_without_rules_are_not_compared():
    assert verdict_on([replace(each, rules="") for each in ladder(3)]) == ("not_compared", [])


def test_a_siblings_odd_rules_are_nothing_against_a_trade_that_does_not_use_it():
    report = Report(Verdict.UNSOUND, (Finding("5", "Will it?", True, "1", (), "Its source differs."),))
    assert as_it_concerns(report, {"1", "2"}) == Report(Verdict.SOUND)
    assert as_it_concerns(report, {"1", "5"}) == report
