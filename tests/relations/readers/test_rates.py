import pytest

from agents.relations.discovery import discover
from tests.factories import market
from tests.relations.wording import found_among, yes_if

ROUNDING = (
    "If it moves by another amount, that is rounded up to the nearest 25 and will resolve to the"
    " relevant bracket."
)


def decision(title, month="April", bank="the Fed", more=ROUNDING):
    rules = (
        "This market will resolve to the amount of basis points the rate is changed by versus the"
        " level it was "
        f"prior to the {month} 2026 meeting. {more}"
    )
    question = f"Will {bank} announce {title} at the {month} meeting?"
    return market(title.replace(" ", "_"), question, title=title, rules=rules, neg_risk_group=month)


def cut_by(month, start="January 1, 2026", move="decreased", more=""):
    condition = (
        f"the upper bound of the target federal funds rate is {move} at any point between {start} "
        f"and the completion of the meeting for {month} 2026"
    )
    return yes_if(month, f"Fed rate move by {month} 2026 meeting?", condition, more)


def cuts(title, more="Emergency cuts count too.", unit=" of 25 basis points"):
    rules = (
        f"This market will resolve according to the number of cuts{unit} in 2026, by the last meeting. {more}"
    )
    question = f"Will {title.split()[0]} Fed rate cuts happen in 2026?"
    return market(title.split()[0], question, title=title, rules=rules, neg_risk_group="count")


@pytest.mark.parametrize(
    ("titles", "more", "related"),
    [
        (("Decrease", "No change", "Increase"), "", True),
        (("50+ bps decrease", "25 bps decrease", "No change", "25+ bps increase"), ROUNDING, True),
        (("50+ bps decrease", "25 bps decrease", "No change", "25+ bps increase"), "", False),
        (("50+ bps decrease", "No change", "Increase"), ROUNDING, False),
        (("Decrease", "No change", "25 bps increase"), ROUNDING, False),
        (("Decrease", "No change", "Increase"), 'If no meeting is held, it will resolve to "Other".', False),
    ],
)
def test_a_meeting_has_a_winner_if_every_change_is_listed(titles, more, related):
    assert bool(found_among(*(decision(title, more=more) for title in titles))) is related


def test_a_cut_at_a_meeting_is_a_cut_by_every_later_one():
    found = found_among(decision("25 bps decrease"), decision("No change"), cut_by("March"), cut_by("June"))
    assert found == {"implies 25_bps_decrease June", "implies March June"}


@pytest.mark.parametrize(
    "other",
    [
        cut_by("June", start="May 1, 2026"),
        cut_by("June", move="increased"),
        cut_by("June", more="Only emergency cuts qualify."),
        cut_by("June", more="It is the net change that counts."),
    ],
)
def test_a_cut_says_nothing_of_another_window_direction_or_kind(other):
    assert found_among(decision("25 bps decrease"), other) == set()


def test_another_banks_cut_is_not_the_feds():
    assert found_among(decision("25 bps decrease", bank="the Bank of Canada"), cut_by("June")) == set()


def test_a_delay_of_the_very_meeting_is_declared():
    (relation,) = discover([decision("25 bps decrease"), cut_by("April")])
    assert relation.cancellation_differs


def test_a_cut_excludes_the_counts_below_its_size():
    found = found_among(
        decision("50+ bps decrease"), cuts("0 (0 bps)"), cuts("1 (25 bps)"), cuts("2 (50 bps)")
    )
    assert found == {"at_most_one 0 50+_bps_decrease", "at_most_one 1 50+_bps_decrease"}


def test_a_double_cut_may_be_one_cut_unless_the_rules_count_in_steps():
    assert found_among(decision("50+ bps decrease"), cuts("1", unit="")) == set()


@pytest.mark.parametrize(
    ("start", "more", "related"),
    [
        ("January 1, 2026", "Emergency cuts count too.", True),
        ("January 1, 2026", "Emergency cuts do not count.", False),
        ("December 16, 2025", "Emergency cuts count too.", False),
    ],
)
def test_a_cut_by_a_meeting_excludes_no_cuts_only_if_it_must_be_counted(start, more, related):
    assert found_among(cut_by("June", start), cuts("0 (0 bps)", more)) == (
        {"at_most_one 0 June"} if related else set()
    )


@pytest.mark.parametrize(("more", "verified"), [("", True), ("A split vote is no decision.", False)])
def test_a_meeting_is_verified_only_in_known_words(more, verified):
    rules = (
        "This market will resolve according to the change in the base rate resulting from the Bank"
        " of Kestria's "
        f"April meeting, relative to the level it was prior to this meeting. {more}"
    )
    asked = {"Decrease": "a decrease", "No change": "no change", "Increase": "an increase"}
    question = "Will the Bank of Kestria announce {} at the April meeting?"
    markets = (
        market(title, question.format(words), title=title, rules=rules, neg_risk_group="April")
        for title, words in asked.items()
    )
    assert [each.verified for each in discover(markets) if each.reader] == [verified]
