from decimal import Decimal

import pytest

from agents.arbitrage import mapper
from agents.arbitrage.logic import shape_of
from agents.arbitrage.screen import Screen
from agents.arbitrage.solver import best_basket
from agents.arbitrage.verifier import worst_payout
from agents.arbitrage.worlds import ImpossibleRelations, TangledRelations, compact_worlds
from tests.arbitrage.cases import case, holdings, outcome, related
from tests.factories import book


def test_two_fields_of_128_nominees_tied_to_their_winners():
    people = [f"{party}{number}" for party in ("red", "blue") for number in range(128)]
    relations = [
        related("at_most_one", *people[:128]),
        related("at_most_one", *people[128:]),
        related("at_most_one", *(f"{person} wins" for person in people)),
        *(related("implies", f"{person} wins", person) for person in people),
    ]
    books = [book(name, "0.001", "0.009") for person in people for name in (person, f"{person} wins")]
    coherent = case(relations, *books)
    assert not Screen(coherent.group, coherent.markets).passes(coherent.books)

    # One nominee's win and a rival's nomination exclude each other, though no relation names both.
    basket = best_basket(
        *case(relations, *books, book("red0 wins", "0.55"), book("red0"), book("red1", "0.5"))
    )
    assert holdings(basket).keys() >= {"~red0 wins", "~red1"}
    assert basket.worst_case_profit == Decimal("17.60")


def test_a_tournament_with_more_outcomes_than_atoms():
    players = range(150)
    relations = [related("at_most_one", *(f"{player} wins" for player in players))]
    for player in players:
        relations += [related("implies", f"{player} wins", f"{player} top 5")]
        relations += [related("implies", f"{player} top 5", f"{player} top 10")]
    basket = best_basket(*case(relations, book("7 wins", bids="0.30"), book("7 top 10", asks="0.25")))
    assert basket.worst_case_profit == 5
    assert len(basket.relations) == 2


def test_hundreds_of_legs_below_the_minimum_are_settled_in_bulk():
    names = [str(number) for number in range(300)]
    small = [book(name, bids={"0.002": 3, "0.001": 500}) for name in names[2:]]
    basket = best_basket(
        *case(
            [related("at_most_one", *names)], book("0", bids={"0.6": 6}), book("1", bids={"0.5": 6}), *small
        ),
        budget=Decimal(900),
    )
    assert basket.worst_case_profit > 1.9
    assert min(leg.shares for leg in basket.legs) >= 5


def days_within_a_month():
    """Each day's close has a ladder, and each rung is tied to the ladders of the highs and lows around it."""
    rungs, relations = range(10), []
    for ladder in ["week high", "month high", *(f"day {day}" for day in range(8))]:
        relations += [related("implies", f"{ladder} {rung + 1}", f"{ladder} {rung}") for rung in rungs[:-1]]
    relations += [related("implies", f"low {rung}", f"low {rung + 1}") for rung in rungs[:-1]]
    for rung in rungs:
        relations += [related("implies", f"week high {rung}", f"month high {rung}")]
        for day in range(8):
            high = "week high" if day < 4 else "month high"
            relations += [related("implies", f"day {day} {rung}", f"{high} {rung}")]
            relations += [related("at_least_one", f"day {day} {rung}", f"low {rung}")]
    return relations


def test_a_web_of_ladders_too_large_to_map_still_yields_its_chains():
    relations = days_within_a_month()
    assert compact_worlds(shape_of(relations)[0]) is None
    web = case(relations, book("day 1 6", bids="0.40"), book("month high 4", asks="0.30"))
    assert Screen(web.group, web.markets).passes(web.books)
    assert not Screen(web.group, web.markets).passes(web.books | {"day 1 6": book("day 1 6", bids="0.30")})

    basket = best_basket(*web)
    assert (basket.worst_case_profit, len(basket.relations)) == (10, 4)
    assert worst_payout({outcome("low 5"): Decimal(7), outcome("month high 2"): Decimal(9)}, relations) == 7


def test_in_such_a_web_brackets_still_add_up_against_a_threshold():
    brackets = [related("at_most_one", "low close", "mid close", "high close")]
    brackets += [related("implies", "mid close", "day 0 4"), related("implies", "high close", "day 0 6")]
    books = book("mid close", bids="0.30"), book("high close", bids="0.30"), book("week high 4", asks="0.50")
    assert best_basket(*case([*days_within_a_month(), *brackets], *books)).worst_case_profit == 10


def test_a_contradiction_is_found_in_a_web_too_large_to_map():
    culprits = [related("at_most_one", "day 0 3", "week high 3"), related("implies", "~day 0 3", "day 0 4")]
    with pytest.raises(ImpossibleRelations) as refusal:
        best_basket(*case([*days_within_a_month(), *culprits]))
    assert set(culprits) < set(refusal.value.relations)
    assert len(refusal.value.relations) == 4


def test_relations_too_hard_to_check_are_never_traded_on(monkeypatch):
    monkeypatch.setattr(mapper, "MOST_STEPS", 5_000)
    pigeons, holes = range(12), range(11)
    relations = [related("at_least_one", *(f"{p} in {h}" for h in holes)) for p in pigeons]
    relations += [related("at_most_one", *(f"{p} in {h}" for p in pigeons)) for h in holes]
    assert best_basket(*case(relations, book("0 in 0", bids="0.6"), book("1 in 0", bids="0.6"))) is None
    with pytest.raises(TangledRelations, match="too tangled"):
        worst_payout({outcome("0 in 0"): Decimal(1)}, relations)
