"""Relations in wording that the venue rarely uses, and lookalikes that are none. All are model-labelled."""

import pytest

from tests.relations.wording import at, found_among, yes_if

DAYS = ("March 31", "June 30")
LISTED = {"created_at": at("2026-01-05"), "ends_at": at("2026-12-31")}


def rungs(question, condition, values=DAYS):
    pairs = zip("ab", values, strict=True)
    return found_among(
        *(
            yes_if(id, question.format(each), condition.format(each), title=each, **LISTED)
            for id, each in pairs
        )
    )


def two_events(first, second):
    return found_among(yes_if("a", *first, event="a", **LISTED), yes_if("b", *second, event="b", **LISTED))


@pytest.mark.parametrize(
    ("question", "window", "values"),
    [
        ("by {}", "by {}", ("3/31/2026", "6/30/2026")),
        ("by {}", "by the {}, 2026", ("31st of March", "30th of June")),
        ("by {}", "by midnight ET on {}, 2026", DAYS),
        ("by {}", "by EOD {}, 2026", DAYS),
        ("by {}", "by Tuesday, {}, 2026", DAYS),
        ("by {}", "before the deadline of {}, 2026", DAYS),
        ("by {}", "at any time from January 1, 2026 up to {}, 2026", DAYS),
        ("by end of {}", "by the last day of {} 2026", ("March", "June")),
        ("between now and {}", "between market creation and {}, 2026", DAYS),
        ("sooner than {}", "sooner than {}, 2026", DAYS),
        ("within {}", "at any point within {}", ("Q1 2026", "2026")),
    ],
)
def test_deadlines(question, window, values):
    assert rungs(f"Will Kelp launch {question}?", f"Kelp launches {window}", values) == {"implies a b"}


@pytest.mark.parametrize(
    "window",
    [
        "in the week before {}, 2026",
        "in the seven days prior to {}, 2026",
        "shortly before {}, 2026",
        "no earlier than {}, 2026",
        "by {}, 2026 and has stayed open since",
    ],
)
def test_windows_that_do_not_nest(window):
    assert rungs("Will Kelp launch by {}?", f"Kelp launches {window}") == set()


def test_a_date_in_figures_that_can_be_read_both_ways_is_not_read():
    assert rungs("Will Kelp launch by {}?", "Kelp launches by {}", ("4/5/2026", "5/4/2026")) == set()


@pytest.mark.parametrize(
    ("question", "condition", "values"),
    [
        ("top {}", "tops {} at any point", ("$300", "$250")),
        ("cross {}", "is greater than {} at any point", ("$300", "$250")),
        ("rally to {}", "is at or above {} at any point", ("$300", "$250")),
        ("trade as high as {}", "is at {} or higher at any point", ("$300", "$250")),
        ("crash to {}", "is equal to or below {} at any point", ("$50", "$80")),
        ("earn north of {}", "earns in excess of {}", ("$120M", "$100M")),
        ("open no fewer than {} shops", "opens no fewer than {} shops", ("12", "10")),
        ("open at least {} shops", "opens at least {} shops", ("five", "three")),
        ("grow no more than {}", "grows no more than {}", ("2%", "3%")),
    ],
)
def test_levels(question, condition, values):
    assert rungs(f"Will Kelp {question} in 2026?", f"Kelp {condition} in 2026", values) == {"implies a b"}


def test_breaking_a_level_has_no_direction_of_its_own():
    assert rungs("Will Kelp break {} in 2026?", "Kelp trades through {} in 2026", ("$300", "$250")) == set()


CUP = "Will Alder win the 2026 Coast Cup?", "Alder wins the 2026 Coast Cup"
MAYOR = "Will Pat Vale win the 2026 Marn election?", "Pat Vale wins the 2026 Marn election"
MARGIN = "Will Pat Vale win the 2026 Marn race by double digits?", f"{MAYOR[1]} by 10 points or more"
MARCH_CUT = "Will the Fed cut rates in March 2026?", "the Fed lowers the funds rate at its March 2026 meeting"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (CUP, ("Alder to reach the 2026 Coast Cup final?", "Alder reaches the 2026 Coast Cup final")),
        (CUP, ("Alder makes the 2026 Coast Cup Final Four?", "Alder is in the 2026 Coast Cup Final Four")),
        (CUP, ("Will Alder have a top-10 finish at the 2026 Coast Cup?", "Alder finishes in the top ten")),
        (
            ("Will Alder win the 2026 World Series?", "Alder wins the 2026 World Series"),
            ("Will Alder make it to the 2026 World Series?", "Alder plays in the 2026 World Series"),
        ),
        (MARGIN, MAYOR),
        (MARCH_CUT, ("Fed rate cut in 2026?", "the Fed cuts rates at any point in 2026")),
    ],
)
def test_implications_across_events(first, second):
    assert two_events(first, second) == {"implies a b"}


@pytest.mark.parametrize(
    "condition",
    [
        "Alder reaches and loses the final",
        "Alder reaches the final without conceding",
        "Alder reaches the final by May 1",
        "Alder plays Birch in the final",
        "Alder ends its run in the final",
    ],
)
def test_a_stage_with_a_further_condition(condition):
    assert two_events(CUP, ("Will Alder reach the 2026 Coast Cup final?", condition)) == set()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (MARGIN, (MAYOR[0], f"{MAYOR[1]} and takes office")),
        (MARGIN, (MAYOR[0], "Pat Vale wins the most districts in the 2026 Marn election")),
        (MARCH_CUT, ("Fed rate cut in 2026?", "the Fed cuts rates in 2026 by 50 basis points")),
        (MARCH_CUT, ("Will the Fed cut by 50 bps in 2026?", "the Fed cuts rates at any point in 2026")),
        (MARCH_CUT, ("Fed rate cut by March 15?", "the Fed cuts rates at any point by March 15, 2026")),
    ],
)
def test_lookalikes_across_events(first, second):
    assert two_events(first, second) == set()
