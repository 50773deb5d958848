from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from agents.relations.discovery import discover
from tests.relations.wording import (
    AWAY,
    HOME,
    KICK_OFF,
    both_score,
    draw,
    found_among,
    on_game,
    spread,
    stated,
    total,
    win,
)


def test_plainer_wording_is_read_too_and_across_a_games_events():
    results = win("home", HOME), win("away", AWAY), draw("draw")
    lines = both_score("both"), total("total2", 2), total("total4", 4), spread("home1", HOME, 1)
    assert found_among(*results, *lines, spread("home2", HOME, 2)) >= {
        "exactly_one away draw home",
        "equivalent home home1",
        "implies home2 total2",
        "implies both total2",
        "at_least_one both:no home2:no total4",
    }


def test_a_spread_and_its_moneyline_declare_that_a_cancellation_parts_them():
    found = {
        stated(tie): tie for tie in discover([win("w", HOME), spread("2", HOME, 2), spread("3", HOME, 3)])
    }
    assert found["implies 2 w"].if_cancelled == (Decimal("0.5"), 0)
    assert found["implies 2 w"].cancellation_differs
    assert not found["implies 3 2"].cancellation_differs
    assert f"{HOME} wins by 2 or more" in found["implies 2 w"].reason


def test_three_results_that_all_lose_on_a_cancellation_need_not_have_a_winner():
    assert found_among(win("home", HOME), win("away", AWAY), draw("draw", 'to "No"')) == set()


def test_another_meeting_or_other_minutes_stay_apart():
    assert found_among(total("3", 3), total("2", 2, game_starts_at=KICK_OFF + timedelta(days=7))) == set()
    assert found_among(spread("2", HOME, 2), win("w", HOME, time="Extra time counts.")) == set()


def line(id, kind, question, condition, labels=("Over", "Under")):
    return on_game(id, kind, question, condition, "50-50", labels)


def test_halves_and_players_have_ladders_of_their_own():
    halves = [
        line(f"half{n}", "first_half_totals", f"1H O/U {n - 0.5}", f"the half has {n} or more goals")
        for n in (1, 2)
    ]
    players = [
        line(f"{who}{n}", "shots", f"{who}: Shots O/U {n}.5", f"{who} has more than {n}.5 shots")
        for who, n in (("keeper", 1), ("winger", 2), ("winger", 3))
    ]
    assert found_among(*halves, *players, total("game", 3)) == {
        "implies half2 half1",
        "implies winger3 winger2",
    }


def test_maps_stay_apart_from_each_other_and_from_a_lead_in_goals():
    maps = [
        line(f"map{n}", "child_moneyline", f"Map {n} Winner", f"{HOME} win Map {n}", (HOME, AWAY))
        for n in (1, 2)
    ]
    assert found_among(*maps, spread("2", HOME, 2)) == set()


def test_fight_rounds_are_a_ladder_despite_their_worked_examples():
    def rounds(n):
        market = line(n, "totals", f"O/U {n}.5 Rounds", "the fight lasts beyond the listed mark")
        return replace(market, rules=f"{market.rules} Over {n}.5 needs half of round {n + 1}.")

    assert found_among(rounds(0), rounds(1)) == {"implies 1 0"}


def test_a_tennis_winner_is_related_to_sets_and_not_to_games_and_declares_retirement():
    rules = "It is a tennis match. If it is not completed, it will resolve to the player who advances."
    winner = line("winner", "moneyline", "Who wins?", f"{HOME} advances against {AWAY}", (HOME, AWAY))
    sets, games = (
        line(unit, kind, "Handicap (-1.5)", f"{HOME} wins by 2 or more {unit} than {AWAY}", (HOME, AWAY))
        for unit, kind in (("sets", "tennis_set_handicap"), ("games", "spreads"))
    )
    (relation,) = discover([replace(winner, rules=f"{winner.rules} {rules}"), sets, games])
    assert stated(relation) == "implies sets winner"
    assert relation.cancellation_differs


@pytest.mark.parametrize(
    ("more", "tied"),
    [(" with a clean sheet", False), (" after trailing", False), (" in this game", True), ("", True)],
)
def test_a_win_with_a_further_condition_is_not_a_win(more, tied):
    won = on_game("won", "moneyline", f"Will {HOME} do it?", f"{HOME} wins against {AWAY}{more}", 'to "No"')
    assert bool(found_among(won, spread("2", HOME, 2))) is tied


@pytest.mark.parametrize(("more", "verified"), [("", True), ("Only the highest line pays.", False)])
def test_a_players_ladder_is_verified_in_the_venues_wording_only(more, verified):
    def points(line):
        rules = (
            f'This market will resolve to "Yes" if Ola Brandt scores more than {line} points during the '
            f"game. The entire game including all overtime periods will be considered. {more}"
        )
        question = f"Ola Brandt: Points O/U {line}"
        return replace(on_game(line, "points", question, "", ""), rules=rules)

    [relation] = discover([points("11.5"), points("14.5")])
    assert (stated(relation), relation.reader, relation.verified) == ("implies 14.5 11.5", "lines", verified)
