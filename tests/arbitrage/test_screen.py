from decimal import Decimal

import pytest

from agents.arbitrage.screen import Screen, violated
from tests.arbitrage.cases import case, inverted_pair, related
from tests.factories import book


def screen(case):
    return Screen(case.group, case.markets)


def test_it_follows_the_books_as_they_change():
    pair = inverted_pair()
    watching = screen(pair)
    assert watching.passes(pair.books)
    assert not watching.passes(pair.books | {"b": book("b", asks="0.60")})
    assert not watching.passes({})


def test_it_sees_an_edge_that_every_single_relation_hides():
    relations = [related("at_most_one", *pair) for pair in ("ab", "bc", "ac")]
    triangle = case(relations, *(book(name, bids="0.40") for name in "abc"))
    assert screen(triangle).gap(triangle.books) < 0
    assert screen(triangle).passes(triangle.books)


def test_impossible_relations_pass_so_that_the_solver_can_refuse_them():
    assert screen(case([related("exactly_one", "a", "b"), related("equivalent", "a", "b")])).passes({})


def test_the_gap_is_the_edge_a_share_after_fees():
    pair = inverted_pair(fee_rate="0.04")
    assert screen(pair).gap(pair.books) == pytest.approx(0.10 - 0.0096 - 0.01)


def test_a_tight_spread_is_not_a_near_miss():
    far = case([related("implies", "a", "b")], book("a", "0.300", "0.301"), book("b", "0.599", "0.600"))
    assert screen(far).gap(far.books) == pytest.approx(-0.30)


@pytest.mark.parametrize(
    ("relation", "edge"),
    [
        (related("implies", "a", "b"), "0.10"),
        (related("implies", "b", "a"), "0"),
        (related("equivalent", "b", "a"), "0.10"),
        (related("at_most_one", "a", "b", "unquoted"), "0.08"),
        (related("at_least_one", "~a", "b"), "0.10"),
        (related("at_least_one", "~a", "b", "unquoted"), "0"),
        (related("exactly_one", "a", "b"), "0.08"),
    ],
)
def test_violated_says_how_far_the_best_prices_break_one_relation(relation, edge):
    books = {"a": book("a", "0.60", "0.62"), "b": book("b", "0.48", "0.50")}
    assert violated(relation, books) == Decimal(edge)
