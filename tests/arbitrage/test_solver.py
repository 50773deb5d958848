from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal
from random import Random

import pytest

from agents.arbitrage.solver import ImpossibleRelations, best_basket
from tests.arbitrage.cases import case, holdings, inverted_pair, random_case, related
from tests.factories import book

A_IMPLIES_B = [related("implies", "a", "b")]


def test_an_inverted_implication_is_no_on_the_first_and_yes_on_the_second():
    basket = best_basket(*inverted_pair())
    assert holdings(basket) == {"~a": 100, "b": 100}
    assert (basket.cost, basket.worst_case_profit) == (90, 10)


def test_a_implies_b_at_thirty_and_sixty_cents_is_no_arbitrage():
    assert best_basket(*case(A_IMPLIES_B, book("a", "0.29", "0.30"), book("b", "0.59", "0.60"))) is None


def test_cheap_yeses_are_a_basket_only_where_one_of_them_must_win():
    books = [book(name, asks="0.10") for name in "abc"]
    assert best_basket(*case([related("at_most_one", *"abc")], *books)) is None
    assert best_basket(*case([related("exactly_one", *"abc")], *books)).worst_case_profit == 70


def test_it_goes_down_the_books_only_as_far_as_it_pays():
    asks = {"0.50": 30, "0.58": 30, "0.61": 500}
    basket = best_basket(*case(A_IMPLIES_B, book("a", bids={"0.60": 500}), book("b", asks=asks)))
    assert holdings(basket) == {"~a": 60, "b": 60}
    assert basket.legs[1].limit == Decimal("0.58")


@pytest.mark.parametrize(("bid", "shares"), [("0.105", 50), ("0.130", 300), ("0.190", 900)])
def test_no_level_is_too_deep_to_be_priced_as_it_is(bid, shares):
    asks = {Decimal(100 + level) / 1000: 10 for level in range(100)}
    basket = best_basket(*case(A_IMPLIES_B, book("a", bids={bid: 5000}), book("b", asks=asks)))
    assert holdings(basket) == {"~a": shares, "b": shares}


def test_a_level_that_only_breaks_even_is_left_alone():
    asks = {"0.50": 30, "0.60": 500}
    basket = best_basket(*case(A_IMPLIES_B, book("a", bids={"0.60": 500}), book("b", asks=asks)))
    assert holdings(basket) == {"~a": 30, "b": 30}


def test_fees_can_eat_the_edge():
    books = book("a", bids="0.52"), book("b", asks="0.50")
    assert best_basket(*case(A_IMPLIES_B, *books, fee_rate="0.03")).fees == Decimal("1.4988")
    assert best_basket(*case(A_IMPLIES_B, *books, fee_rate="0.05")) is None


def test_two_relations_that_want_the_same_level_share_it():
    relations = [related("implies", "a", "c"), related("implies", "b", "c")]
    books = book("a", bids={"0.70": 60}), book("b", bids="0.60"), book("c", asks="0.50")
    assert holdings(best_basket(*case(relations, *books))) == {"~a": 60, "~b": 40, "c": 100}


def test_it_finds_a_basket_that_no_single_relation_shows():
    relations = [
        related("at_most_one", "home", "away"),
        *(related("implies", t, "goal") for t in ("home", "away")),
    ]
    books = book("home", bids="0.40"), book("away", bids="0.40"), book("goal", asks="0.70")
    assert best_basket(*case(relations, *books)).worst_case_profit == 10


def test_a_market_without_a_book_or_a_listing_still_links_its_neighbours():
    relations = [related("implies", "a", "link"), related("implies", "link", "b")]
    group, markets, books = case(relations, book("a", bids="0.60"), book("b", asks="0.50"))
    del markets["link"]
    assert best_basket(group, markets, books).relations == tuple(relations)


def test_an_untradable_market_is_not_for_sale():
    assert best_basket(*inverted_pair(tradable=False)) is None


def test_an_untrusted_relation_proves_nothing():
    group, markets, books = inverted_pair()
    doubted = replace(group, relations=(related("implies", "a", "b", trusted=False),))
    assert best_basket(doubted, markets, books) is None


def test_an_outcome_listed_twice_is_not_taken_to_be_impossible():
    assert best_basket(*case([related("at_most_one", "a", "a", "b")], book("a", bids="0.60"))) is None


def test_a_crossed_book_is_a_basket_by_itself():
    assert holdings(best_basket(*case([], book("a", bids="0.52", asks="0.50")))) == {"a": 100, "~a": 100}


def test_a_cheap_leg_is_bought_beyond_the_hedge_to_reach_a_dollar():
    books = book("a", bids={"0.30": 20}), book("b", asks={"0.01": 500})
    assert holdings(best_basket(*case(A_IMPLIES_B, *books))) == {"~a": 20, "b": 100}


def test_a_leg_too_thin_to_order_is_dropped_and_the_rest_are_sized_again():
    books = book("a", bids="0.60"), book("b", bids="0.50"), book("c", bids={"0.20": 4})
    assert holdings(best_basket(*case([related("at_most_one", *"abc")], *books))) == {"~a": 100, "~b": 100}


def test_less_than_a_cent_is_not_a_basket():
    assert best_basket(*case(A_IMPLIES_B, book("a", bids={"0.501": 9}), book("b", asks="0.50"))) is None
    assert best_basket(*case(A_IMPLIES_B, book("a", bids={"0.501": 10}), book("b", asks="0.50")))


@pytest.mark.parametrize("budget", ["4.70", "9.3388", "33.33", "46.715"])
def test_a_budget_bounds_cost_and_fees_together(budget):
    basket = best_basket(*inverted_pair(fee_rate="0.07"), budget=Decimal(budget))
    assert Decimal(budget) - Decimal("0.02") <= basket.outlay <= Decimal(budget)


@pytest.mark.parametrize("budget", ["-1", "0", "4.49"])
def test_a_budget_below_the_smallest_orders_buys_nothing(budget):
    assert best_basket(*inverted_pair(), budget=Decimal(budget)) is None


def test_impossible_relations_are_refused_and_only_the_culprits_are_named():
    culprits = (related("exactly_one", "a", "b"), related("equivalent", "a", "b"))
    innocent = [related("implies", "b", "c"), related("implies", "c", "d")]
    with pytest.raises(ImpossibleRelations, match=r"exactly_one\(a:yes, b:yes\); equivalent") as refusal:
        best_basket(*case([*innocent, *culprits], book("a", "0.40", "0.50")))
    assert refusal.value.relations == culprits


def test_threads_get_the_answers_that_one_thread_gets():
    cases = [random_case(Random(seed), noise=12) for seed in range(60)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda one: best_basket(*one), cases)) == [best_basket(*one) for one in cases]
