import pytest

from tests.factories import market
from tests.relations.wording import at, found_among, yes_if


def by(id, day, created="2026-01-10 09:00", window=None, question="Will the bridge open by {}?", **fields):
    condition = f"the bridge opens {window or f'by {day}, 2026, 11:59 PM ET'}"
    return yes_if(id, question.format(day), condition, created_at=at(created), **fields)


def test_each_deadline_implies_the_next():
    markets = by("dec", "December 31"), by("mar", "March 31"), by("jun", "June 30")
    assert found_among(*markets) == {"implies mar jun", "implies jun dec"}


def test_a_later_deadline_listed_later_has_missed_part_of_the_window():
    assert found_among(by("mar", "March 31"), by("jun", "June 30", "2026-02-01")) == set()


def test_an_earlier_deadline_listed_later_is_related_even_across_events():
    assert found_among(by("mar", "March 31", "2026-02-01", event="new"), by("jun", "June 30")) == {
        "implies mar jun"
    }


def test_markets_listed_within_an_hour_share_a_start_only_in_one_event():
    march = by("mar", "March 31")
    assert found_among(march, by("jun", "June 30", "2026-01-10 09:40")) == {"implies mar jun"}
    assert found_among(march, by("jun", "June 30", "2026-01-10 09:40", event="other")) == set()


def test_from_market_creation_is_compared_to_the_second():
    def since_creation(id, day, created):
        return by(id, day, created, f"between market creation and {day}, 2026")

    june = since_creation("jun", "June 30", "2026-01-10 09:00:01")
    assert found_among(since_creation("mar", "March 31", "2026-01-10 09:00:00"), june) == set()
    assert found_among(since_creation("mar", "March 31", "2026-01-10 09:00:02"), june) == {"implies mar jun"}


def test_a_stated_start_counts_instead_of_the_creation():
    march = by("mar", "March 31", window="between January 5 and March 31, 2026")
    june = by("jun", "June 30", "2026-02-20", "between January 5 and June 30, 2026")
    late = by("jun", "June 30", window="between January 6 and June 30, 2026")
    assert found_among(march, june) == {"implies mar jun"}
    assert found_among(march, late) == set()


def test_the_deadline_is_in_the_rules_not_in_the_end_date():
    december = by("dec", "December 31", ends_at=at("2026-06-30"))
    assert found_among(december, by("aug", "August 31", ends_at=at("2026-08-31"))) == {"implies aug dec"}


def test_a_title_without_a_year_takes_it_from_the_rules_or_from_the_listing():
    november = by("nov", "November 30", "2026-10-01", "by the listed date", ends_at=None)
    january = by("jan", "January 31", "2026-10-01", "by the listed date", ends_at=None)
    next_year = by("next", "November 30", "2026-10-01", "by November 30, 2027")
    assert found_among(november, january, next_year) == {"implies nov jan", "implies jan next"}


def test_before_a_year_ends_on_its_eve():
    year = by("year", "2027", window="by December 31, 2026", question="Will the bridge open before {}?")
    assert found_among(by("jun", "June 30"), year) == {"implies jun year"}


def test_rules_that_contradict_their_title_relate_nothing():
    assert found_among(by("mar", "March 31"), by("jun", "June 30", window="by December 31, 2026")) == set()


def test_separate_months_are_not_a_ladder():
    def month(name, last):
        window = f"between {name} 1 and {name} {last}, 2026"
        return by(name, name, window=window, question="Will the bridge open in {}?")

    assert found_among(month("March", 31), month("April", 30)) == set()


def test_a_neg_risk_event_of_dates_is_not_a_ladder():
    assert found_among(*(by(day, day, neg_risk_group="when") for day in ("March 31", "June 30"))) == set()


@pytest.mark.parametrize(
    ("question", "condition"),
    [
        ("No ceasefire by {}?", "there is no ceasefire by {}, 2026"),
        ("Will the mayor remain in office by {}?", "the mayor remains in office by {}, 2026"),
        ("Will Kelp have the most users by {}?", "Kelp has the most users by {}, 2026"),
        ("Will Kelp lead by {}?", "Kelp is ahead on {}, 2026"),
    ],
)
def test_what_more_time_can_undo_is_not_a_ladder(question, condition):
    days = ("March 31", "June 30")
    assert found_among(*(yes_if(day, question.format(day), condition.format(day)) for day in days)) == set()


@pytest.mark.parametrize("day", ["February 30", "June 0", "June 30, 2099 at 99:99"])
def test_an_impossible_date_relates_nothing(day):
    assert found_among(by("a", "January 31"), by("b", day)) == set()


def spring_and_summer(question, condition, verdict="if", titles=("March 31", "June 30")):
    rules = f'This market will resolve to "Yes" {verdict} {condition} by {{}}, 2026.'
    days = zip(("mar", "jun"), ("March 31", "June 30"), titles, strict=True)
    return found_among(
        *(
            market(id, f"{question} by {day}?", rules=rules.format(day), title=title)
            for id, day, title in days
        )
    )


@pytest.mark.parametrize(
    ("question", "undone", "done"),
    [
        ("Toll news", "the toll is unaltered", "the toll is unveiled"),
        ("Otters news", "the Otters are undefeated", "the Otters are defeated"),
        ("Port news", "the port goes without a strike", "the port has a strike"),
        ("Ferry news", "there are zero sailings", "there is a sailing"),
        ("Ferry news", "the ferry has yet to sail", "the ferry has sailed"),
        ("Bridge news", "the bridge is shut for the whole period", "the bridge is shut"),
    ],
)
def test_a_state_that_can_end_is_not_a_ladder(question, undone, done):
    assert spring_and_summer(question, undone) == set()
    assert spring_and_summer(question, done) == {"implies mar jun"}


@pytest.mark.parametrize(
    ("count", "related"), [("10-19", False), ("between 2 and 4", False), ("3", False), ("a few", True)]
)
def test_a_count_that_can_be_overshot_is_not_a_ladder(count, related):
    assert bool(spring_and_summer(f"Will there be {count} floods", "that many floods occur")) is related


@pytest.mark.parametrize(("verdict", "related"), [("unless", False), ("if", True)])
def test_a_yes_by_default_is_not_a_ladder(verdict, related):
    assert bool(spring_and_summer("Dam news", "the dam bursts", verdict)) is related


@pytest.mark.parametrize(
    ("titles", "related"),
    [(("200", "900"), False), (("April", "May"), False), (("200", "200"), True), (("Q1", "June"), True)],
)
def test_a_short_name_may_differ_only_by_restating_the_deadline(titles, related):
    assert bool(spring_and_summer("Cases", "the listed mark is met", titles=titles)) is related


@pytest.mark.parametrize(
    ("condition", "related"), [("Kelp makes a profit", False), ("Kelp is sued at any time", True)]
)
def test_a_period_judged_as_a_whole_says_nothing_of_a_longer_one(condition, related):
    markets = (
        yes_if(span, f"Kelp news in {span}?", f"{condition} in {span}") for span in ("Q2 2026", "2026")
    )
    assert bool(found_among(*markets)) is related


@pytest.mark.parametrize(
    "question",
    [
        "Will Kelp be above its 200-day line",
        "Will the seat be vacant",
        "Will Kelp flip Wrack",
        "Will the Otters score more than the Herons",
    ],
)
def test_a_state_or_a_lead_is_a_ladder_only_if_reaching_it_once_is_enough(question):
    assert spring_and_summer(question, "that is so") == set()
    assert spring_and_summer(question, "that is so at any point") == {"implies mar jun"}


@pytest.mark.parametrize(
    "question",
    [
        "Will the truce hold",
        "Will the mayor dodge arrest",
        "Will the ferry lack a permit",
        "Will all launches succeed",
        "Will Kelp become the sole listing",
        "Will the bank cut twice",
        "Will 3 rockets launch",
        "Will up to 3 rockets launch",
    ],
)
def test_what_later_news_can_spoil_is_not_a_ladder(question):
    assert spring_and_summer(question, "that happens") == set()


@pytest.mark.parametrize(
    ("fine_print", "related"),
    [
        ("It must be open at the deadline.", False),
        ("Its status on {}, 2026 decides.", False),
        ("This market will not resolve early.", False),
        ('If it closes again, this market will resolve to "No".', False),
        ("An opening that is reversed will not count.", False),
        ("An opening counts even if it is reversed, but a trial run will not count.", True),
    ],
)
def test_fine_print_that_looks_at_the_end_undoes_the_ladder(fine_print, related):
    markets = (by(day, day, more=fine_print.format(day)) for day in ("March 31", "June 30"))
    assert bool(found_among(*markets)) is related


def test_a_reopening_that_is_asked_about_undoes_nothing():
    more, question = "A reopening for walkers will not count.", "Will the bridge reopen by {}?"
    markets = (by(day, day, question=question, more=more) for day in ("March 31", "June 30"))
    assert found_among(*markets) == {"implies March 31 June 30"}


@pytest.mark.parametrize(
    ("asked", "ruled"),
    [
        ("prior to", "prior to"),
        ("ahead of", "before"),
        ("by", "not later than"),
        ("no later than", "on or prior to"),
        ("on or before", "at any time up to and including"),
        ("by", "at any point through"),
        ("by", "by the"),
    ],
)
def test_a_deadline_can_be_worded_in_many_ways(asked, ruled):
    window, question = f"{ruled} {{}}, 2026, 11:59 PM ET", f"Will the bridge open {asked} {{}}?"
    markets = (by(day, day, window=window.format(day), question=question) for day in ("March 31", "June 30"))
    assert found_among(*markets) == {"implies March 31 June 30"}


def test_until_alone_is_no_deadline():
    assert (
        found_among(*(by(day, day, window=f"until {day}, 2026") for day in ("March 31", "June 30"))) == set()
    )


@pytest.mark.parametrize("words", ["this year", "by the end of the year", "by EOY 2026", "before 2026 ends"])
def test_the_end_of_the_year_is_december_31(words):
    year = by("year", "December 31", question=f"Will the bridge open {words}?")
    assert found_among(by("jun", "June 30"), year) == {"implies jun year"}


def test_a_short_name_can_hold_the_deadline():
    markets = (by(day, day, question="When will the bridge open?", title=day) for day in ("May 1", "June 30"))
    assert found_among(*markets) == {"implies May 1 June 30"}


@pytest.mark.parametrize(
    ("question", "related"),
    [("Bridge opens by {}?", True), ("The bridge to open by {}?", True), ("Rail bridge opens by {}?", False)],
)
def test_a_question_may_differ_in_its_grammar_alone(question, related):
    assert bool(found_among(by("mar", "March 31", question=question), by("jun", "June 30"))) is related


def test_rules_that_leave_the_parties_to_the_question_need_them_in_one_order():
    condition = "the first named of Alder and Birch sues the other by {}, 2026"
    march = yes_if("mar", "Alder sues Birch by March 31?", condition.format("March 31"))
    assert (
        found_among(march, yes_if("jun", "Birch sues Alder by June 30?", condition.format("June 30")))
        == set()
    )


@pytest.mark.parametrize(("zone", "related"), [("PT", True), ("ET", False), ("UTC", False)])
def test_deadlines_in_another_time_zone_compare_only_with_each_other(zone, related):
    march = by("mar", "March 31", window="by March 31, 2026, 11:59 PM PT")
    assert (
        bool(found_among(march, by("jun", "June 30", window=f"by June 30, 2026, 11:59 PM {zone}"))) is related
    )


@pytest.mark.parametrize(("opened", "related"), [("2026-01-10 12:01", True), ("2026-01-13 12:00", False)])
def test_a_later_deadline_that_opened_for_trading_later_may_have_begun_later(opened, related):
    march = by("mar", "March 31", "2026-01-10 10:00", opened_at=at("2026-01-10 12:00"))
    assert bool(found_among(march, by("jun", "June 30", opened_at=at(opened)))) is related


@pytest.mark.parametrize(
    "fine_print",
    [
        "It counts once three trials are passed within 90 days of this market's specified timeframe.",
        "Only the 30 days before the listed date are looked at.",
        "Its state at the deadline decides, regardless of any earlier opening.",
        "Only the last bulletin before that time is considered.",
        "A lane that is opened and later closed will not count.",
        'Two or more openings will resolve this market to "No".',
    ],
)
def test_a_rolling_period_or_a_last_look_undoes_the_ladder(fine_print):
    assert found_among(*(by(day, day, more=fine_print) for day in ("March 31", "June 30"))) == set()


@pytest.mark.parametrize(("feat", "related"), [("ceases to govern", True), ("calls an election", False)])
def test_only_the_end_of_a_current_government_is_the_same_whenever_it_was_listed(feat, related):
    def listed(day, created):
        condition = f"the current council {feat} by {day}, 2026"
        return yes_if(day, f"Council news by {day}?", condition, event=day, created_at=at(created))

    assert bool(found_among(listed("March 31", "2026-02-01"), listed("June 30", "2026-01-01"))) is related
