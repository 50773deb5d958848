from decimal import Decimal
from itertools import pairwise
from random import Random

import pytest

from agents.arbitrage import premises, solver
from agents.arbitrage.greedy import method_for
from agents.arbitrage.logic import shape_of
from agents.arbitrage.solver import best_basket
from tests.arbitrage.cases import case, holdings, related
from tests.factories import book


def deep_book(rng, name, cents):
    def levels(direction):
        prices = sorted(cents + direction * step for step in rng.sample(range(1, 9), rng.randint(0, 5)))
        return {price / 100: rng.randint(20, 300) for price in prices if 0 < price < 100}

    return book(name, levels(-1), levels(+1))


def random_set_or_ladder(rng):
    """Some outcomes are NO, and a ladder's rungs may branch, join and loop."""
    outcomes = [rng.choice(["", "", "~"]) + name for name in "abcdefghi"[: rng.randint(2, 9)]]
    if rng.random() < 0.4:
        relations = [related(rng.choice(["at_most_one", "exactly_one", "at_least_one"]), *outcomes)]
        chances = [rng.randint(1, 200 // len(outcomes) - 1) for _ in outcomes]
    else:
        steps = [*pairwise(outcomes), rng.sample(outcomes, 2)]
        relations = [related("implies", *step) for step in steps[rng.randint(0, 1) :]]
        chances = [rng.randint(35, 65) for _ in outcomes]
    books = (
        deep_book(rng, text.lstrip("~"), 100 - cents if "~" in text else cents)
        for text, cents in zip(outcomes, chances, strict=True)
    )
    return case(relations, *books, fee_rate=rng.choice([0, 0.04]))


def test_greedy_sizes_earn_what_the_linear_program_does(monkeypatch):
    rng = Random(1)
    cases = [(random_set_or_ladder(rng), rng.choice([0, 0, 0.03])) for _ in range(250)]
    assert all(method_for(shape_of(each.group.relations)[0]) for each, _ in cases)

    def profits():
        baskets = ((best_basket(*each, hurdle=hurdle), Decimal(hurdle)) for each, hurdle in cases)
        return [float(it.worst_case_profit - hurdle * it.outlay) if it else 0 for it, hurdle in baskets]

    greedy = profits()
    monkeypatch.setattr(solver, "method_for", lambda shape: None)
    assert greedy == pytest.approx(profits(), abs=0.02)
    assert sum(map(bool, greedy)) > 100


def test_a_ladder_pairs_its_rungs_anew_when_that_earns_more():
    """The best pair is a with d. But a with b and c with d earn more together."""
    ladder = [related("implies", *step) for step in ("ab", "bc", "cd")]
    books = book("a", bids="0.70"), book("b", asks="0.50"), book("c", bids="0.60"), book("d", asks="0.40")
    assert holdings(best_basket(*case(ladder, *books))) == {"~a": 100, "b": 100, "~c": 100, "d": 100}


def test_a_truth_table_and_a_map_keep_the_same_relations(monkeypatch):
    rng = Random(2)
    cases = [random_set_or_ladder(rng) for _ in range(80)]
    by_table = [best_basket(*each) for each in cases]
    monkeypatch.setattr(premises, "MOST_MARKETS", 0)
    assert by_table == [best_basket(*each) for each in cases]
