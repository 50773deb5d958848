import pytest

from agents.relations.discovery import discover
from tests.relations.wording import at, ties, yes_if


def entry(id, feat, condition=None, more="", who="the Otters", **fields):
    return yes_if(id, f"Will {who} {feat}?", condition or f"they {feat}", more, event=id, **fields)


WINNER = entry("win", "win the 2025-26 Coast Cup")
FINAL = entry("final", "reach the Coast Cup final", "they reach the 2026 final")


def test_a_winner_was_a_finalist_and_a_semi_finalist():
    semi = entry("semi", "reach the 2026 Coast Cup semi-finals")
    rival = entry("rival", "reach the 2026 Coast Cup semi-finals", who="the Herons")
    assert ties(WINNER, FINAL, semi, rival) == {"implies win final", "implies final semi"}


def test_places_nest_but_say_nothing_of_rounds():
    five, ten = (entry(f"top{n}", f"finish in the top {n} at the 2026 Coast Cup") for n in (5, 10))
    assert ties(five, ten, FINAL) == {"implies top5 top10"}


def test_a_shared_fifth_place_may_miss_a_top_ten_that_breaks_ties():
    five = entry("five", "finish in the top 5 at the 2026 Open", "they finish in the top 5, including ties")
    assert ties(five, entry("ten", "finish in the top 10 at the 2026 Open")) == set()


def test_another_season_or_phase_stays_apart():
    next_season = entry("next", "reach the 2026 Coast Cup final", ends_at=at("2027-05-30"))
    phase = entry("phase", "finish in the top 8 of the 2026 Coast Cup", "they are top 8 in the league phase")
    assert ties(WINNER, next_season, phase) == set()


def test_an_election_can_be_won_without_a_nomination():
    assert ties(entry("a", "win the 2026 election"), entry("b", "win the 2026 Harbour nomination")) == set()


def test_a_stage_that_gives_up_sooner_declares_it():
    delay = 'If the cup is canceled or postponed past June 1, 2026, it will resolve to "No".'
    (relation,) = discover([WINNER, entry("final", "reach the 2026 Coast Cup final", more=delay)])
    assert relation.cancellation_differs


def test_only_a_conference_won_in_the_playoffs_is_a_place_in_the_final():
    title, playoffs = (
        entry("title", "win the 2026 NBA Finals"),
        entry("playoffs", "make the 2026 NBA Playoffs"),
    )
    feat = "win the Eastern Conference"
    knockout = entry("east", feat, "they win the East in the 2025-26 NBA playoffs")
    record = entry("east", feat, "they win the East with its best 2025-26 NBA record")
    assert ties(title, knockout, playoffs) == {"implies title east", "implies east playoffs"}
    assert ties(title, record, playoffs) == {"implies title playoffs"}


@pytest.mark.parametrize(
    ("contest", "stage", "tied"),
    [
        ("Coast Cup", "playoffs", False),
        ("NHL", "playoffs", True),
        ("Song Contest", "semi-final", False),
        ("Song Contest", "final", True),
    ],
)
def test_a_winner_implies_only_a_stage_that_it_had_to_play(contest, stage, tied):
    winner, other = entry("a", f"win the 2026 {contest}"), entry("b", f"reach the 2026 {contest} {stage}")
    assert bool(ties(winner, other)) is tied


@pytest.mark.parametrize(
    ("name", "tied"), [("Junior Coast Cup", False), ("Coast Cup of Darts", False), ("UEFA Coast Cup", True)]
)
def test_rules_that_name_another_competition_keep_it_apart(name, tied):
    final = entry("final", "reach the 2026 Coast Cup final", f"they reach the final of the 2026 {name}")
    assert bool(ties(WINNER, final)) is tied
