from decimal import Decimal
from random import Random

import pytest

from agents.arbitrage import worlds
from agents.arbitrage.screen import Screen
from agents.arbitrage.solver import best_basket
from agents.arbitrage.verifier import worst_payout
from tests.arbitrage.cases import case, holdings, outcome, tie
from tests.factories import book


def test_two_fields_of_128_nominees_tied_to_their_winners():
    people = [f"{party}{number}" for party in ("red", "blue") for number in range(128)]
    relations = [
        tie("at_most_one", *people[:128]),
        tie("at_most_one", *people[128:]),
        tie("at_most_one", *(f"{person} wins" for person in people)),
        *(tie("implies", f"{person} wins", person) for person in people),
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
    relations = [tie("at_most_one", *(f"{player} wins" for player in players))]
    for player in players:
        relations += [tie("implies", f"{player} wins", f"{player} top 5")]
        relations += [tie("implies", f"{player} top 5", f"{player} top 10")]
    basket = best_basket(*case(relations, book("7 wins", bids="0.30"), book("7 top 10", asks="0.25")))
    assert basket.worst_case_profit == 5
    assert len(basket.relations) == 2


def test_hundreds_of_legs_below_the_minimum_are_settled_in_bulk():
    names = [str(number) for number in range(300)]
    small = [book(name, bids={"0.002": 3, "0.001": 500}) for name in names[2:]]
    basket = best_basket(
        *case([tie("at_most_one", *names)], book("0", bids={"0.6": 6}), book("1", bids={"0.5": 6}), *small),
        budget=Decimal(900),
    )
    assert basket.worst_case_profit > 1.9
    assert min(leg.shares for leg in basket.legs) >= 5


def test_a_group_too_tangled_to_take_whole_falls_back_on_single_relations(monkeypatch):
    monkeypatch.setattr(worlds, "MOST_STEPS", 20_000)
    rng = Random(0)
    relations = [tie("at_most_one", *map(str, rng.sample(range(120), 2))) for _ in range(400)]
    first, second = relations[0].markets
    tangled = case(relations, book(first, bids="0.6"), book(second, bids="0.5"))

    assert Screen(tangled.group, tangled.markets).passes(tangled.books)
    assert best_basket(*tangled).worst_case_profit == 10
    with pytest.raises(worlds.TangledRelations, match="too tangled"):
        worst_payout({outcome(first): Decimal(1)}, relations)
