"""The relations of a game against every result that it can have, listed one by one."""

from decimal import Decimal
from itertools import product
from random import Random

import pytest

from agents.arbitrage.scan import scan
from agents.markets.market import Side
from agents.relations.discovery import discover
from tests.factories import book
from tests.relations.games.listings import HALF, Basketball, Fight, Football, Series, Tennis
from tests.relations.wording import KICK_OFF, stated


def final_scores(most):
    return [((0, 0), score) for score in product(range(most + 1), repeat=2)]


def scores_by_half(most):
    halves = list(product(range(most + 1), repeat=2))
    return [(first, (first[0] + home, first[1] + away)) for first in halves for home, away in halves]


def first_to(wins):
    lengths = range(wins, 2 * wins)
    orders = (order for length in lengths for order in product((0, 1), repeat=length))
    return [order for order in orders if order.count(order[-1]) == wins]


def tennis_results(wins, games=(6, 7, 8, 9, 10, 12, 13)):
    return [
        tuple(zip(order, lengths, strict=True))
        for order in first_to(wins)
        for lengths in product(games, repeat=len(order))
    ]


def settlements(game, results):
    return {tuple(Decimal(pays(result)) for pays in game.pays.values()) for result in results}


def breaks(relation, paid):
    """Whether the markets that are settled so far break the relation."""
    payouts = [
        None if id not in paid else paid[id] if side is Side.YES else 1 - paid[id]
        for id, side in relation.outcomes
    ]
    return relation.kind.must_break(payouts)


def allowed(game):
    """Every plain settlement that the relations allow, found one market at a time."""
    relations, partial = discover(game.markets.values()), [{}]
    for id in game.markets:
        naming = [relation for relation in relations if id in relation.markets]
        longer = (paid | {id: payout} for paid in partial for payout in (0, 1))
        partial = [paid for paid in longer if not any(breaks(relation, paid) for relation in naming)]
    return {tuple(paid.values()) for paid in partial}


def assert_sound(game, results):
    relations = discover(game.markets.values())
    for settlement in settlements(game, results):
        paid = dict(zip(game.markets, settlement, strict=True))
        assert [stated(relation) for relation in relations if breaks(relation, paid)] == [], paid


def assert_exact(game, results):
    """The relations allow each real settlement, with a 50-50 going either way, and no other."""
    assert_sound(game, results)
    either = ([(0, 1) if paid == HALF else (paid,) for paid in each] for each in settlements(game, results))
    assert allowed(game) == {plain for choices in either for plain in product(*choices)}


def usual_football():
    game = Football().results().both_score()
    for team, lead in product((0, 1), (2, 3)):
        game.spread(team, lead)
    for count in (2, 3, 4, 5):
        game.total(count)
    return game


def test_a_football_game_allows_its_scores_and_nothing_else():
    assert_exact(usual_football(), final_scores(12))


@pytest.mark.parametrize("seed", range(25))
def test_so_does_any_choice_of_markets_however_high_the_score(seed):
    random, game = Random(seed), Football()
    listings = (
        game.results,
        game.both_score,
        lambda: game.spread(random.randrange(2), random.randint(1, 6)),
        lambda: game.total(random.randint(1, 9)),
        lambda: game.team_total(random.randrange(2), random.randint(1, 6)),
        lambda: game.exact(random.randrange(5), random.randrange(5)),
    )
    for listing in random.choices(listings, (1, 1, 3, 3, 3, 2), k=8):
        listing()
    assert_exact(game, final_scores(25))


def test_the_halves_add_up_to_the_final_score():
    game = Football().results().results(half=True).half_total(1).half_total(2)
    game.total(2).total(3).both_score().both_score_later().spread(0, 2).exact(1, 0)
    assert_exact(game, scores_by_half(8))


def test_a_winner_with_overtime_is_related_to_lines_that_do_not_mention_it():
    game = (
        Basketball().winner().spread(0, 8).spread(0, 9).spread(1, 2).total(208).total(209).team_total(0, 105)
    )
    assert_exact(game, final_scores(215))


def test_a_high_scoring_game_relates_each_period_on_its_own():
    game = Basketball().total(208).total(212).half_total(101).half_total(104)
    found = set(map(stated, discover(game.markets.values())))
    assert found == {"implies total212 total208", "implies halftotal104 halftotal101"}


@pytest.mark.parametrize("best_of", [3, 5])
def test_a_series_allows_each_order_of_its_maps_and_no_other(best_of):
    game = (
        Series(best_of)
        .winner()
        .handicap(0, 2)
        .handicap(1, best_of // 2 + 1)
        .total(best_of)
        .wins_exactly(1, 1)
    )
    for number in range(1, best_of + 1):
        game.map_winner(number)
    assert_exact(game, first_to(best_of // 2 + 1))


def test_two_maps_can_end_level():
    game = Series(2).winner().map_winner(1).map_winner(2).handicap(0, 2)
    assert_sound(game, product((0, 1), repeat=2))


def test_a_series_with_more_maps_than_its_title_says_may_be_of_any_length():
    game = Series(3).winner().map_winner(1).map_winner(2).handicap(0, 2).total(3).total(4)
    assert_sound(game, first_to(2) + first_to(3))


def full_tennis(**tournament):
    game = Tennis(**tournament).winner().first_set().handicap(0).handicap(1).sets(3)
    return game.games(22).games(24).first_set_games(9).first_set_games(11)


def test_tennis_relates_surnames_sets_and_games():
    game = full_tennis()
    assert_sound(game, tennis_results(2, games=(1, 4, 6, 7, 8, 9, 10, 12, 13)))
    assert set(map(stated, discover(game.markets.values()))) >= {
        "implies lead0 winner",
        "implies lead0 set1",
        "at_most_one lead1 sets3",
        "at_least_one games22:no set1games9 sets3",
    }


@pytest.mark.parametrize("tournament", [{"tour": "Grand Slam"}, {"tournament": "Wimbledon", "tour": "ATP"}])
def test_a_major_may_go_to_five_sets(tournament):
    assert_sound(full_tennis(**tournament), tennis_results(2) + tennis_results(3, games=(6, 13)))


def test_a_fight_allows_each_way_of_ending_and_no_other():
    game = Fight().winner().knockouts().distance().rounds(1).rounds(3).rounds(4)
    lengths = [Decimal(quarters) / 4 for quarters in range(1, 21)]
    results = [
        *product((0, 1), ("ko", "submission"), lengths),
        *product((0, 1, None), ["technical decision"], lengths),
        *product((0, 1, None), ["decision"], (3, 5)),
    ]
    assert_exact(game, results)


def test_the_solver_proves_a_basket_that_no_pair_of_markets_shows():
    """Three goals exactly cannot be a draw."""
    game = usual_football()
    chances = {"draw": "0.70", "total3": "0.75", "total4": "0.25"}
    books = {
        id: book(id, bids=[(Decimal(chance) - Decimal("0.01"), 100)], asks=[(chance, 100)])
        for id, chance in chances.items()
    }
    relations = discover(game.markets.values())
    pairs = [relation for relation in relations if len(relation.outcomes) == 2]
    assert scan(game.markets, books, pairs, now=KICK_OFF) == []

    [basket] = scan(game.markets, books, relations, now=KICK_OFF)
    assert {str(leg.outcome) for leg in basket.legs} == {"draw:no", "total3:no", "total4:yes"}
    assert basket.worst_case_profit == 18
    assert all(relation.verified for relation in basket.relations)
