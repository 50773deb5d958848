from itertools import product
from random import Random

import pytest

from agents.relations import clauses
from agents.relations.clauses import clauses_for

EITHER = None


def masks(results):
    """For each literal, the results in which it can be true. A result gives each market's winning side."""
    return [
        sum(1 << row for row, result in enumerate(results) if result[market] in (side, EITHER))
        for market in range(len(results[0]))
        for side in (0, 1)
    ]


def allowed(found, size):
    return {
        sides
        for sides in product((0, 1), repeat=size)
        if all(any(sides[literal >> 1] == literal & 1 for literal in clause) for clause in found)
    }


def settlements(results):
    choices = ([(0, 1) if side is EITHER else (side,) for side in result] for result in results)
    return {sides for choice in choices for sides in product(*choice)}


def random_results(seed):
    random = Random(seed)
    size = random.randint(2, 7)
    rows = [random.choices((0, 1, EITHER), (6, 6, 1), k=size) for _ in range(random.randint(1, 14))]
    return [*rows, [1 - (side or 0) for side in rows[0]]], size


def test_the_clauses_allow_exactly_the_settlements_of_the_results():
    for seed in range(300):
        results, size = random_results(seed)
        assert allowed(clauses_for(masks(results), range(size)), size) == settlements(results), seed


def test_a_search_that_is_cut_short_still_allows_every_result(monkeypatch):
    monkeypatch.setattr(clauses, "MOST_STEPS", 6)
    found = [
        (allowed(clauses_for(masks(results), range(size)), size), settlements(results))
        for results, size in map(random_results, range(50))
    ]
    assert all(passing >= real for passing, real in found)
    assert any(passing > real for passing, real in found)


@pytest.mark.parametrize(("known", "expected"), [([], {(0, 3), (2, 5)}), ([(0, 3)], {(2, 5)})])
def test_a_ladder_gets_its_neighbours_only_and_none_that_is_known(known, expected):
    rungs = [[int(score < line) for line in (1, 2, 3)] for score in range(4)]
    assert {tuple(sorted(pair)) for pair in clauses_for(masks(rungs), "aaa", known)} == expected
