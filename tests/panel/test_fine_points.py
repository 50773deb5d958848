"""Each excuse reaches as far as its reason, and no further."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from agents.panel.differences import differences
from agents.panel.wording import Wording
from tests.factories import market


def worded(asked, written, **fields):
    dates = {"created_at": datetime(2026, 1, 5, tzinfo=UTC), "ends_at": datetime(2026, 12, 31, tzinfo=UTC)}
    return Wording.of(market(1, f"Will it be {asked}?", rules=f"Yes if it is {written}.", **dates | fields))


def differ(one, other):
    assert bool(differences(one, other)) == bool(differences(other, one))
    return bool(differences(one, other))


@pytest.mark.parametrize(
    ("asked", "written", "differs"),
    [
        ("by August 20", "August 20", False),
        ("by August 20", "August 19", True),
        ("before August 20", "August 19", False),
        ("by August", "July 31", False),
        ("by the end of August", "July 31", True),
        ("in August", "July 31", True),
        ("by end of year", "December 31, 2026", False),
        ("by year-end", "December 31", False),
        ("by end of year", "December 30, 2026", True),
        ("by end of year", "December 31, 2027", True),
    ],
)
def test_a_deadline_must_be_the_one_that_is_asked(asked, written, differs):
    assert differ(worded(asked, written), worded("by April 15", "April 15")) is differs


def test_deadlines_that_are_all_a_day_early_agree():
    assert not differ(worded("by August 20", "August 19"), worded("by April 15", "April 14"))


def test_a_year_may_end_in_january_by_the_venues_clock():
    last = worded("by end of year", "December 31, 2026", ends_at=datetime(2027, 1, 1, 5, tzinfo=UTC))
    assert not differ(last, worded("by April 15", "April 15, 2026"))


@pytest.mark.parametrize(
    ("january", "july", "differs"),
    [
        ("Friday, January 9", "Tuesday, July 7, 2026", False),
        ("January 9 (Fri)", "July 7", False),
        ("Friday, January 9", "Monday, July 7", True),
        ("January 9, 5 PM EST", "July 7, 5 PM EDT", False),
        ("5 PM PST on January 9", "5 PM PT on July 7", False),
        ("January 9, 5 PM EST", "July 7, 5 PM EST", False),
        ("January 9, 5 PM EDT", "July 7, 5 PM EST", True),
        ("January 9, 5 PM EST", "July 7, 5 PM PDT", True),
    ],
)
def test_a_weekday_or_a_season_is_excused_where_its_date_implies_it(january, july, differs):
    assert differ(worded("by January 9", january), worded("by July 7", july)) is differs


@pytest.mark.parametrize(
    ("asked", "written", "differs"),
    [("5%", "-5%", True), ("-5%", "5%", True), ("-5%", "-5%", False), ("0%", "0%", False)],
)
def test_a_sign_may_not_turn_in_one_market_alone(asked, written, differs):
    assert differ(worded(asked, written), worded("2%", "2%")) is differs


@pytest.mark.parametrize(
    ("written", "differs"),
    [("Ada Okafor", False), ("Okafor Jr", False), ("Okafor Or Her Deputy", True), ("Ada Okafor Lagos", True)],
)
def test_a_name_may_be_given_in_full_but_not_qualified(written, differs):
    assert differ(worded("Okafor", written), worded("Lindqvist", "Lindqvist")) is differs


@pytest.mark.parametrize(
    ("one", "several"),
    [
        ("1 ship that is lost", "3 ships that are lost"),
        ("1 country that has left", "3 countries that have left"),
        ("1 launch that was held", "3 launches that were held"),
        ("1 movie", "3 movies"),
        ("1 loss", "3 losses"),
    ],
)
def test_words_may_agree_with_their_number(one, several):
    assert not differ(worded("1 or more", one), worded("3 or more", several))


@pytest.mark.parametrize("pays", ["It pays", "In that case it pays", "This market will resolve to"])
def test_a_payout_moves_only_with_its_condition(pays):
    def rules(*cases):
        return Wording(" ".join(f"The race may be {fate}. {pays} {payout}." for fate, payout in cases))

    usual = rules(("delayed", "No"), ("void", "50-50"))
    assert not differ(usual, rules(("void", "50-50"), ("delayed", "No")))
    assert differ(usual, rules(("delayed", "50-50"), ("void", "No")))
    assert differ(usual, rules(("void", "No"), ("delayed", "50-50")))


@pytest.mark.parametrize(
    ("source", "differs"),
    [
        ("https://www.tidewaterexchange.com/index", False),
        ("Tidewater Exchange", False),
        ("https://backwater.com", True),
        ("Backwater Exchange", True),
    ],
)
def test_a_lone_source_field_must_repeat_the_rules(source, differs):
    plain = market(1, rules="Yes if the index rises, according to the Tidewater Exchange.")
    assert differ(Wording.of(replace(plain, resolution_source=source)), Wording.of(plain)) is differs
