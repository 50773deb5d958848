import pytest

from tests.relations.wording import at, found_among, yes_if

YEAR = "between January 1, 2026 and December 31, 2026"


def rungs(question, condition, *levels, **fields):
    return [yes_if(level, question.format(level), condition.format(level), **fields) for level in levels]


def test_only_neighbouring_rungs_are_tied_whatever_their_scale():
    question, condition = (
        "Kelp FDV above ${} a day after launch?",
        "its value is greater than the listed value",
    )
    assert found_among(*rungs(question, condition, "1B", "80M", "500M")) == {
        "implies 1B 500M",
        "implies 500M 80M",
    }


@pytest.mark.parametrize(
    ("question", "condition"),
    [
        ('Will the mayor say "budget" {}+ times?', "the mayor says it {} or more times"),
        ("Will the film score at least {}?", "its score is at least the listed score"),
        ("Will the strike last {} days or more?", "it lasts the listed number of days"),
        ("Will copper hit (HIGH) ${} in 2026?", f"copper is at the listed price on any day {YEAR}"),
        ("Will the channel hit {} million subscribers?", "the channel has the listed number"),
    ],
)
def test_the_higher_rung_implies_the_lower(question, condition):
    assert found_among(*rungs(question, condition, 40, 50)) == {"implies 50 40"}


def test_reach_means_fall_to_when_the_rules_say_so():
    markets = rungs("Will tin reach ${} in 2026?", "tin is ${} or lower on any day " + YEAR, 65, 67)
    assert found_among(*markets) == {"implies 65 67"}


def test_reach_means_fall_to_when_only_the_question_says_so():
    markets = rungs(
        "Will the rate reach {}% or lower in 2026?", f"it gets to the listed level {YEAR}", 3, 3.25
    )
    assert found_among(*markets) == {"implies 3 3.25"}


@pytest.mark.parametrize(
    ("question", "condition"),
    [
        ("Will the rate reach {}% in 2026?", f"it gets to the listed level {YEAR}"),
        ("Will the rate be above {}%?", "it is lower than the listed level"),
        ("Will the rate not be above {}%?", "it stays where the title says"),
        ("Will the club be ranked {} or higher?", "it holds the listed rank or a higher one"),
        ("Will there be exactly two quakes of {} or more?", "there are two of the listed size"),
    ],
)
def test_a_doubtful_direction_relates_nothing(question, condition):
    assert found_among(*rungs(question, condition, 3, 4)) == set()


def test_rungs_with_different_fine_print_stay_apart():
    low, high = (
        yes_if(level, f"Will turnout be above {level}%?", "turnout is above the listed value", source)
        for level, source in ((50, "The ministry decides."), (60, "The exit poll decides."))
    )
    assert found_among(low, high) == set()


def test_rungs_whose_short_names_have_different_subjects_stay_apart():
    low, high = (
        yes_if(level, f"Will they score over {level}?", "they score above the listed value", title=team)
        for level, team in ((40, "Otters"), (50, "Herons"))
    )
    assert found_among(low, high) == set()


def touching(level, start, created="2026-01-01", end="December 31, 2026"):
    condition = f"the yield is at or above the listed value on any day between {start} and {end}"
    return yes_if(level, f"Will the yield hit {level}% by {end}?", condition, created_at=at(created))


def test_a_rung_that_starts_later_is_not_implied_by_one_that_starts_earlier():
    assert found_among(touching(5, "January 5, 2026"), touching(4, "February 9, 2026")) == set()
    assert found_among(touching(5, "February 9, 2026"), touching(4, "January 5, 2026")) == {"implies 5 4"}


def test_a_rung_that_starts_at_its_creation_is_compared_with_its_siblings_stated_start():
    late = "the creation of this market", "2026-02-06"
    assert found_among(touching(5, "January 5, 2026"), touching(4, *late)) == set()
    assert found_among(touching(5, *late), touching(4, "January 5, 2026")) == {"implies 5 4"}


def test_a_higher_level_sooner_implies_a_lower_level_later():
    soon = touching(5, "January 5, 2026", end="March 31, 2026")
    assert found_among(soon, touching(4, "January 5, 2026")) == {"implies 5 4"}


def test_staying_under_a_count_is_not_helped_by_more_time():
    markets = [
        yes_if(day, f"Fewer than 10 cases by {day}, 2026?", f"there are fewer than 10 cases by {day}, 2026")
        for day in ("March 31", "June 30")
    ]
    assert found_among(*markets) == set()


@pytest.mark.parametrize(
    ("doubtful", "control"),
    [
        ("Will the song chart at #{} or higher?", "Will the song sell at ${} or higher?"),
        ("Will the Otters end up {} or higher?", "Will the Otters score {} or higher?"),
        ("Will tin avoid going above ${}?", "Will tin go above ${}?"),
        ("Will the bank stop tin from rising above ${}?", "Will the bank sell tin above ${}?"),
        ("Will Kelp be the first firm above ${}?", "Will Kelp be above ${} in the first week?"),
        ("Will Kelp be the only firm above ${}?", "Will Kelp be a firm above ${}?"),
        ("Will Kelp go above ${} before Wrack?", "Will Kelp go above ${} before July?"),
        ("Will more than 1 in {} close?", "Will more than {} close?"),
        ("Will the toll apply to lorries over {} tonnes?", "Will the lorry weigh over {} tonnes?"),
        ("Will the city ban towers above {} floors?", "Will the city build a tower above {} floors?"),
        ("Will nobody score {}+?", "Will anybody score {}+?"),
        ("Will more Otters than Herons score {}+?", "Will the Otters score {}+?"),
        ("Will the Otters win the race to {}+ goals?", "Will the Otters win with {}+ goals?"),
        ("Will Kelp be the fastest to {}+ users?", "Will Kelp grow to {}+ users?"),
        ("Will tin bounce back above ${}?", "Will tin close above ${}?"),
        ("Will Kelp miss {}+ users?", "Will Kelp have {}+ users?"),
    ],
)
def test_a_level_that_is_no_measurement_to_get_past_is_not_a_ladder(doubtful, control):
    assert found_among(*rungs(doubtful, "that happens", 4, 8)) == set()
    assert found_among(*rungs(control, "that happens", 4, 8)) == {"implies 8 4"}


@pytest.mark.parametrize(("occasion", "related"), [("this event", False), ("the budget speech", True)])
def test_this_event_is_another_occasion_in_another_event(occasion, related):
    condition = f"she says it the listed number of times or more at any point in {occasion} on May 2, 2026"
    markets = (yes_if(n, f"Will she say tax {n}+ times?", condition, event=f"talk{n}") for n in (4, 8))
    assert bool(found_among(*markets)) is related
