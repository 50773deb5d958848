import pytest

from tests.relations.wording import bracket, found_among, yes_if

WEEK = "from March 6 12:00 PM ET to March 13, 2026 12:00 PM ET"
REPLIES = "Replies will not count."


def count(title):
    rules = (
        "This market will resolve according to the number of times Pat Vale (@pat), posts on X"
        f" {WEEK}. {REPLIES}"
    )
    return bracket(title, title, rules, "Will Pat Vale post {} tweets?")


def threshold(words, window=WEEK, account="@pat", more=REPLIES):
    condition = f"Pat Vale ({account}) posts {words} times on X {window}"
    return yes_if("level", f"Will Pat Vale post {words} times?", condition, more)


@pytest.mark.parametrize(
    ("title", "words", "found"),
    [
        ("40-59", "40 or more", {"implies 40-59 level"}),
        ("40-59", "more than 40", set()),
        ("40-59", "at least 60", {"at_most_one 40-59 level"}),
        ("40-59", "fewer than 60", {"implies 40-59 level"}),
        ("60+", "more than 59", {"equivalent 60+ level"}),
    ],
)
def test_a_bracket_settles_the_thresholds_outside_it(title, words, found):
    assert found_among(count(title), threshold(words)) == found


def test_a_weeks_count_is_a_floor_under_its_months_and_no_ceiling():
    month = "during the month of March 2026"
    assert found_among(count("40-59"), threshold("40 or more", month)) == {"implies 40-59 level"}
    assert found_among(count("40-59"), threshold("60 or more", month)) == set()
    assert found_among(count("40-59"), threshold("fewer than 60", month)) == set()


@pytest.mark.parametrize(
    "other",
    [
        threshold("40 or more", WEEK.replace("March 6", "March 7")),
        threshold("40 or more", account="@patvale"),
        threshold("40 or more", more="Replies will count."),
        threshold("40 or more", f"about kelp {WEEK}"),
    ],
)
def test_other_posts_are_another_count(other):
    assert found_among(count("40-59"), other) == set()
