import pytest

from agents.relations.discovery import discover
from tests.factories import market
from tests.relations.wording import at, found_among, yes_if


def entry(id, feat, condition=None, more="", who="the Otters", **fields):
    return yes_if(id, f"Will {who} {feat}?", condition or f"they {feat}", more, event=id, **fields)


WINNER = entry("win", "win the 2025-26 Coast Cup")
FINAL = entry("final", "reach the Coast Cup final", "they reach the 2026 final")


def test_a_winner_was_a_finalist_and_a_semi_finalist():
    semi = entry("semi", "reach the 2026 Coast Cup semi-finals")
    rival = entry("rival", "reach the 2026 Coast Cup semi-finals", who="the Herons")
    assert found_among(WINNER, FINAL, semi, rival) == {"implies win final", "implies final semi"}


def test_places_nest_but_say_nothing_of_rounds():
    five, ten = (entry(f"top{n}", f"finish in the top {n} at the 2026 Coast Cup") for n in (5, 10))
    assert found_among(five, ten, FINAL) == {"implies top5 top10"}


def test_a_shared_fifth_place_may_miss_a_top_ten_that_breaks_ties():
    five = entry("five", "finish in the top 5 at the 2026 Open", "they finish in the top 5, including ties")
    assert found_among(five, entry("ten", "finish in the top 10 at the 2026 Open")) == set()


def test_another_season_or_phase_stays_apart():
    next_season = entry("next", "reach the 2026 Coast Cup final", ends_at=at("2027-05-30"))
    phase = entry("phase", "finish in the top 8 of the 2026 Coast Cup", "they are top 8 in the league phase")
    assert found_among(WINNER, next_season, phase) == set()


def test_an_election_can_be_won_without_a_nomination():
    assert (
        found_among(entry("a", "win the 2026 election"), entry("b", "win the 2026 Harbour nomination"))
        == set()
    )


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
    assert found_among(title, knockout, playoffs) == {"implies title east", "implies east playoffs"}
    assert found_among(title, record, playoffs) == {"implies title playoffs"}


@pytest.mark.parametrize(
    ("contest", "stage", "related"),
    [
        ("Coast Cup", "playoffs", False),
        ("NHL", "playoffs", True),
        ("Song Contest", "semi-final", False),
        ("Song Contest", "final", True),
    ],
)
def test_a_winner_implies_only_a_stage_that_it_had_to_play(contest, stage, related):
    winner, other = entry("a", f"win the 2026 {contest}"), entry("b", f"reach the 2026 {contest} {stage}")
    assert bool(found_among(winner, other)) is related


@pytest.mark.parametrize(
    ("name", "related"),
    [("Junior Coast Cup", False), ("Coast Cup of Darts", False), ("UEFA Coast Cup", True)],
)
def test_rules_that_name_another_competition_keep_it_apart(name, related):
    final = entry("final", "reach the 2026 Coast Cup final", f"they reach the final of the 2026 {name}")
    assert bool(found_among(WINNER, final)) is related


def in_the_table(id, feat, condition, who="Arsenal", league="Premier League"):
    return entry(id, f"{feat} the 2025-26 {league}", f"it {condition} the 2025-26 {league} table", who=who)


CHAMPION = entry("champion", "win the 2025-26 English Premier League", who="Arsenal")


def test_a_club_has_one_place_in_a_leagues_table():
    four = in_the_table("four", "finish in the top four of", "ends in the top 4 of")
    third = in_the_table("third", "finish in 3rd place in", "ends third in")
    last = in_the_table("last", "finish last in", "ends last in")
    assert found_among(CHAMPION, four, third, last) == {
        "implies champion four",
        "implies third four",
        "at_most_one champion last third",
        "at_most_one four last",
    }


@pytest.mark.parametrize("condition", ["ends 3rd or better in", "ends 2nd in", "is 3rd at any point in"])
def test_a_place_needs_rules_that_ask_for_that_final_place_alone(condition):
    assert found_among(CHAMPION, in_the_table("third", "finish in 3rd place in", condition)) == set()


def test_a_champion_can_be_relegated_as_a_punishment():
    assert (
        found_among(CHAMPION, entry("down", "be relegated from the 2025-26 Premier League", who="Arsenal"))
        == set()
    )


def test_a_title_that_may_be_won_in_playoffs_says_nothing_of_the_table():
    four = in_the_table("four", "finish in the top 4 of", "ends in the top 4 of", league="Coast League")
    assert found_among(entry("champion", "win the 2025-26 Coast League", who="Arsenal"), four) == set()


@pytest.mark.parametrize(
    ("one", "other", "related"),
    [
        ("PSG", "Paris Saint-Germain (PSG)", True),
        ("Bodo Glimt", "Bodø/Glimt", True),
        ("Alder Town FC", "Alder Town", True),
        ("Man City", "Manchester United", False),
        ("Spain", "Spain (U21)", False),
    ],
)
def test_an_entrant_may_go_by_another_name(one, other, related):
    winner = entry("win", "win the 2026 Coast Cup", who=one)
    assert bool(found_among(winner, entry("final", "reach the 2026 Coast Cup final", who=other))) is related


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("lift the 2026 Coast Cup", "make it to the last four of the 2026 Coast Cup"),
        ("be crowned 2026 Coast Cup champions", "be a finalist at the 2026 Coast Cup"),
        ("play in the 2026 Coast Cup final", "progress to the quarter-finals of the 2026 Coast Cup"),
        ("win the 2026 World Cup", "advance to the knockout stage of the 2026 World Cup"),
        ("win the 2026 World Cup", "qualify for the 2026 FIFA World Cup"),
        ("win the 2026 Super Bowl", "win the 2026 NFC Championship"),
        ("win the 2026 World Series", "win the 2026 AL pennant"),
        ("win the 2025-26 NHL Presidents' Trophy", "win the 2025-26 NHL Pacific Division"),
        ("win the 2026 NFL AFC North", "make the 2026 NFL postseason"),
        ("finish with the best record in the 2025-26 NBA", "make the 2026 NBA playoffs"),
    ],
)
def test_feats_that_imply_others(first, then):
    rules = first.replace("lift", "win")
    assert found_among(entry("a", first, f"they {rules}"), entry("b", then)) == {"implies a b"}


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("win the 2025-26 NBA Pacific Division", "make the 2026 NBA playoffs"),
        ("win the 2026 Stanley Cup", "win the 2025-26 NHL Pacific Division"),
        ("win the 2026 Super Bowl", "win the 2026 AFC Championship"),
        ("win the 2026 Coast Cup", "reach the 2026 Coast Cup round of 32"),
        ("win the 2025-26 Coast Cup", "reach the 2026-27 Coast Cup final"),
    ],
)
def test_feats_that_imply_nothing(first, then):
    assert found_among(entry("a", first), entry("b", then)) == set()


@pytest.mark.parametrize(
    ("result", "related"),
    [("The Final Classification counts.", True), ("The podium ceremony is final.", False)],
)
def test_a_win_is_a_podium_only_in_the_same_version_of_the_result(result, related):
    race = "the 2026 Coast Grand Prix"
    condition = "they are in the top three of the Final Classification"
    podium = entry("podium", f"finish on the podium at {race}", condition)
    assert bool(found_among(entry("win", f"win {race}", more=result), podium)) is related


def origin(place, figure="continent of the country that wins the 2026 FIFA World Cup", more=""):
    rules = f"This market will resolve to the {figure}. {more}"
    return market(place, f"Will {place} win the 2026 World Cup?", rules=rules, neg_risk_group="where")


def test_a_world_cup_winner_is_from_its_continent():
    teams = (entry(who, "win the 2026 World Cup", who=who) for who in ("Spain", "Australia", "Turkey"))
    found = found_among(*teams, origin("Europe"), origin("Asia"), origin("Oceania"))
    assert found == {"implies Spain Europe", "implies Australia Oceania"}


def test_a_confederation_is_no_continent():
    team = entry("team", "win the 2026 World Cup", who="Australia")
    assert found_among(team, origin("Oceania", more="A team goes by its confederation.")) == set()


@pytest.mark.parametrize(("season", "related"), [("2025-26", True), ("2026-27", False)])
def test_a_club_that_wins_is_from_its_country(season, related):
    rules = "This market will resolve according to the home nation of the 2026 Champions League winner."
    home = market("home", "Will a team from Germany be the 2026 Champions League winner?", rules=rules)
    assert (
        bool(found_among(entry("club", f"win the {season} Champions League", who="Bayern München"), home))
        is related
    )


def uefa(stage, impossible=None):
    doom = (
        "If it becomes impossible for the listed club to advance to the UEFA Europa League"
        f" {impossible or stage}"
    )
    condition = f"the listed team reaches the 2026 UEFA Europa League {stage}"
    more = f'{doom}, the associated market will resolve to "No".'
    return entry(stage, f"reach the UEFA Europa League {stage}", condition, more, who="Alder")


@pytest.mark.parametrize(("impossible", "verified"), [("semifinal", True), ("final", False)])
def test_a_stage_is_verified_only_if_every_sentence_speaks_of_that_stage(impossible, verified):
    (relation,) = discover([uefa("final"), uefa("semifinal", impossible)])
    assert relation.verified is verified


def test_rules_for_another_year_than_the_question_are_not_read():
    final = entry("final", "reach the 2026 Coast Cup final", "they reach the 2027 Coast Cup final")
    assert found_among(WINNER, final) == set()
