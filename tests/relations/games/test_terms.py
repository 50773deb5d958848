"""What a game's relations declare about unfinished play, and when their wording is verified."""

from decimal import Decimal

import pytest

from agents.relations.discovery import discover
from tests.relations.games.listings import (
    HALF,
    MINUTES,
    OVERTIME,
    Basketball,
    Fight,
    Football,
    Series,
    Tennis,
)
from tests.relations.wording import stated


def found(game):
    return {stated(relation): relation for relation in discover(game.markets.values()) if relation.reader}


@pytest.mark.parametrize(
    ("game", "relation", "payouts"),
    [
        (Tennis().winner().handicap(0), "implies lead0 winner", (HALF, None)),
        (Series(3).handicap(0, 2).map_winner(1), "implies lead0by2 map1", (HALF, None)),
        (Football().half_total(2).total(2), "implies halftotal2 total2", (None, HALF)),
        (Football().exact(0, 0).total(1), "exactly_one 0-0 total1", (HALF, Decimal(1))),
        (Fight().distance().rounds(3), "implies distance rounds3", (HALF, None)),
    ],
)
def test_a_market_that_can_settle_while_another_is_void_is_declared(game, relation, payouts):
    assert found(game)[relation].if_cancelled == payouts
    assert found(game)[relation].cancellation_differs


def test_a_forfeited_map_can_break_each_relation_of_a_series_winner_to_its_maps():
    relations = found(Series(3).winner().map_winner(1).map_winner(2)).values()
    assert [relation.cancellation_differs for relation in relations] == [True, True]


def test_lines_on_one_set_are_void_together():
    [relation] = found(Tennis().first_set_games(9).first_set_games(10)).values()
    assert not relation.cancellation_differs


@pytest.mark.parametrize(
    "game",
    [
        Football().results().results(half=True).spread(0, 2).total(3).both_score().exact(2, 1).half_total(1),
        Football().both_score().both_score_later(),
        Basketball().winner().spread(1, 4).total(200).team_total(0, 200),
        Series(5).winner().map_winner(1).handicap(0, 3).total(4),
        Tennis().winner().first_set().handicap(1).sets(3).games(22).first_set_games(9),
        Fight().winner().knockouts().distance().rounds(2),
    ],
)
def test_the_venues_templates_relate_every_market_and_are_verified(game):
    relations = found(game).values()
    assert {id for relation in relations for id in relation.markets} == set(game.markets)
    assert [relation.unread for relation in relations if not relation.verified] == []


@pytest.mark.parametrize(
    "time",
    ["Extra time is included.", "Goals from both legs are added together.", MINUTES.format(45), OVERTIME, ""],
)
def test_a_spread_that_counts_other_play_is_not_related_to_the_result(time):
    game = Football().results().spread(0, 2).reword("lead0by2", MINUTES.format(90), time)
    assert set(found(game)) == {"exactly_one draw win0 win1"}


@pytest.mark.parametrize(
    ("field", "old", "new"),
    [
        ("rules", "If the game is postponed", "Own goals do not count. If the game is postponed"),
        ("rules", "in this game", "in this game from open play"),
        ("rules", "March 14", "March 21"),
        ("rules", "11:00 AM", "4:00 PM"),
        ("rules", "or more goals", "or more points"),
        ("rules", "no make-up game,", "no make-up game, or ends in a tie,"),
        ("rules", "remain open until the game has been completed", "resolve 50-50"),
        ("rules", "if Marn FC and", "if Reserves Marn FC and"),
        (
            "rules",
            "If the game is postponed",
            "If the combined total is less than 4, it resolves to Under. If so",
        ),
        ("question", "O/U 2.5", "O/U 3.5"),
        ("question", "O/U 2.5", "O/U 2.5 Shots"),
        ("question", "O/U 2.5", "1H O/U 2.5"),
    ],
)
def test_other_wording_in_one_market_is_never_verified(field, old, new):
    game = Football().total(2).total(3)
    assert found(game)["implies total3 total2"].verified
    assert not any(relation.verified for relation in found(game.reword("total3", old, new, field)).values())


@pytest.mark.parametrize(
    ("id", "field", "old", "new"),
    [
        ("lead0by2", "question", "NIN (-1.5)", "RAV (-1.5)"),
        ("lead0by2", "rules", "7 days", "2 days"),
        ("lead0by2", "rules", "Spring Cup Group A", "Autumn Cup"),
        ("winner", "question", "BO3", "BO5"),
    ],
)
def test_a_series_whose_markets_disagree_is_not_verified(id, field, old, new):
    game = Series(3).winner().handicap(0, 2).reword(id, old, new, field)
    assert not found(game)["implies lead0by2 winner"].verified


def test_players_who_share_a_surname_are_not_told_apart_by_it():
    class Sisters(Tennis):
        players = ("Ada Dorn", "Eva Roux Dorn")

    assert found(Sisters().winner().handicap(0)) == {}


def test_a_relation_says_in_words_why_it_holds():
    [relation] = found(Tennis().sets(3).games(22).first_set_games(9)).values()
    assert relation.reason == (
        "They settle on the same score: if 22 or more games are played, then the total is 3 or more sets or "
        "9 or more games are played in set 1."
    )
