from itertools import product
from random import Random

from agents.arbitrage.worlds import ruled_out
from agents.markets.market import Outcome, Side
from tests.arbitrage.brute_force import allowed_worlds
from tests.arbitrage.cases import random_relations


def test_the_outcomes_ruled_out_are_those_that_win_in_no_allowed_world():
    names, with_some = list("abcdef"), 0
    for seed in range(200):
        relations = random_relations(Random(seed), names)
        if worlds := allowed_worlds(relations, names):
            expected = {Outcome(*each) for each in product(names, Side)} - set().union(*worlds)
            assert ruled_out(relations) == expected
            with_some += bool(expected)
    assert with_some > 10
