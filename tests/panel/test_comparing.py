import pytest

from agents.panel.differences import differences
from agents.panel.findings import allowed_for
from agents.panel.graph import Panel
from agents.panel.review import NothingToCompare, review
from agents.panel.settings import read_settings
from agents.panel.wording import Wording
from tests.factories import market
from tests.panel.ladders import AWAY, HOME, ladder, reworded, spread, total, verdict_on


def between(one, other):
    return [difference[:3] for difference in differences(Wording.of(one), Wording.of(other))]


def deadline(asked, written):
    return market(asked, f"Will the bridge open {asked}?", rules=f"Yes if the bridge opens by {written}.")


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("Tidewater Exchange", "Backwater Exchange", ("source", "Backwater", "Tidewater")),
        ("11:59 PM", "4:00 PM", ("time", "4:00 PM", "11:59 PM")),
        (" ET", " UTC", ("time", "UTC", "ET")),
        ("June 30, 2026", "June 29, 2026", ("time", "June 29, 2026", "June 30, 2026")),
        ("January 5", "February 9", ("start", "February 9, 2026", "January 5, 2026")),
        ("touches", "closes at", ("measure", "closes at", "touches")),
        ("10,000", "15,000", ("measure", "15,000", "10,000")),
        ("50-50", "No", ("cancellation", "No", "50-50")),
        ("50-50.", "50-50. Holidays never count.", ("measure", "Holidays never count", "")),
    ],
)
def test_a_change_is_found_named_and_quoted(old, new, found):
    first = ladder()[0]
    assert between(*reworded([first], old, new, "1"), first) == [found]
    assert verdict_on(reworded(ladder(), old, new, "1")) == ("unsound", ["1"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("11:59 PM", "23:59"),
        ("10,000", "10k"),
        ("This market", "his market"),
        ("canceled", "cancelled"),
        ('"Yes"', "“YES”"),
        ("\n\n", "  "),
    ],
)
def test_another_way_to_write_the_same_is_no_difference(old, new):
    first, second = reworded(ladder(2), old, new, "1")
    assert between(first, second) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (total(1, 1.5), total(2, 4.5)),
        (spread(1, 1.5), spread(2, 2.5, AWAY, HOME)),
        (deadline("by March 31", "March 31, 2026"), deadline("before 2027", "December 31, 2026")),
        (deadline("in April", "April 30"), deadline("by May 31", "the listed date")),
    ],
)
def test_what_the_questions_vary_is_no_difference(one, other):
    assert between(one, other) == between(other, one) == []


def test_a_line_or_a_year_that_does_not_follow_its_question_is_a_difference():
    assert between(*reworded([total(1, 1.5), total(2, 4.5)], "5 or more", "4 or more", "2"))
    assert between(deadline("by March 31", "March 31, 2027"), deadline("by April 30", "April 30, 2026"))


def test_two_markets_are_joined_by_their_siblings():
    markets = reworded(ladder(), "touches", "closes at", "2")
    assert verdict_on(markets[:2]) == ("undecided", [])
    assert verdict_on(markets[:2], markets) == ("unsound", ["2"])
    with pytest.raises(NothingToCompare):
        verdict_on(markets[:1])


def test_families_are_compared_only_on_the_terms_that_they_must_share():
    pair = [total(1, 2.5), spread(2, 1.5)]
    assert verdict_on(reworded(pair, "50-50", "No", "2")) == ("sound", [])
    for old, new in [("league.example", "rumours.example"), ("March 14", "March 15"), ("90", "120")]:
        assert verdict_on(reworded(pair, old, new, "2")) == ("undecided", [])


@pytest.mark.parametrize(
    ("markets", "old", "new", "reader", "allowed"),
    [
        (ladder(), "January 5", "February 9", "thresholds", True),
        (ladder(), "January 5", "February 9", "lines", False),
        (ladder(), "January 5", "February 9", "", False),
        (ladder(), "touches", "closes at", "thresholds", False),
        ([spread(n, n + 0.5) for n in (1, 2, 3)], "50-50", f'"{AWAY}"', "games", True),
        # The reader allows for cancellation, but never saw this.
        ([spread(n, n + 0.5) for n in (1, 2, 3)], "canceled", "canceled by rain", "games", False),
    ],
)
def test_a_reader_allows_only_for_a_difference_that_it_noticed(markets, old, new, reader, allowed):
    odd, *rest = reworded(markets, old, new, "1")
    [finding] = review(Panel(read_settings()), [odd, *rest]).findings
    assert allowed_for(finding, odd, reader) is allowed
