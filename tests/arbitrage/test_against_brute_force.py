from dataclasses import replace
from decimal import Decimal
from random import Random

import pytest

from agents.arbitrage import frames, screen, worlds
from agents.arbitrage.basket import Leg
from agents.arbitrage.logic import shape_of
from agents.arbitrage.screen import Screen
from agents.arbitrage.solver import ImpossibleRelations, best_basket
from agents.arbitrage.verifier import verify, worst_payout
from agents.markets.market import Side
from tests.arbitrage.brute_force import allowed_worlds, best_profit, payout
from tests.arbitrage.cases import random_case, random_relations

# A basket must make a cent to be reported, and its sizes are cut to hundredths of a share.
ROUNDING = 0.03


def draws(seed, count):
    return [Random(f"{seed}/{number}") for number in range(count)]


def assert_sound(basket, case):
    allowed = allowed_worlds(case.group.relations, case.group.markets)
    assert min(payout(basket.legs, world) for world in allowed) == basket.worst_payout
    assert basket.worst_case_profit >= Decimal("0.01")
    for leg in basket.legs:
        offers = case.books[leg.market].offers(leg.side)
        assert case.markets[leg.market].tradable
        assert 5 <= leg.shares <= sum(size for price, size in offers if price <= leg.limit)
        assert leg.cost >= 1


@pytest.mark.parametrize("seed", range(4))
def test_the_solver_finds_the_best_basket_and_never_one_that_can_lose(seed):
    found = 0
    for rng in draws(seed, 50):
        case = random_case(rng, noise=12)
        budget = rng.choice([None, None, Decimal(rng.randint(3, 60))])
        basket = best_basket(*case, budget=budget)
        profit = float(basket.worst_case_profit) if basket else 0
        assert profit == pytest.approx(best_profit(case, budget=budget), abs=ROUNDING)
        if basket:
            found += 1
            assert_sound(basket, case)
            assert budget is None or basket.outlay <= budget
    assert found > 10


@pytest.mark.parametrize("seed", range(4))
def test_the_screen_passes_exactly_the_groups_that_have_an_edge(seed):
    answers = []
    for rng in draws(seed, 150):
        case = random_case(rng, noise=5)
        answers.append(Screen(case.group, case.markets).passes(case.books))
        assert answers[-1] == (best_profit(case, minimums=False) > 1e-7)
    assert 15 < sum(answers) < 135


@pytest.fixture
def nothing_can_be_mapped(monkeypatch):
    """Sends small groups, which brute force can check, down the path meant for the largest."""
    caches = worlds.compact_worlds, worlds.possible, frames.frame_of, screen._plan
    monkeypatch.setattr(worlds, "COMPACT_OPTIONS", -1000)
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


def test_without_a_map_baskets_are_sound_and_as_good_as_any_one_relation_gives(nothing_can_be_mapped):
    for rng in draws("unmapped", 60):
        case = random_case(rng, noise=12)
        basket = best_basket(*case)
        alone = case._replace(group=replace(case.group, relations=case.group.relations[:1]))
        assert (basket.worst_case_profit if basket else 0) >= best_profit(alone) - ROUNDING
        if basket:
            assert Screen(case.group, case.markets).passes(case.books)
            allowed = allowed_worlds(case.group.relations, case.group.markets)
            assert min(payout(basket.legs, world) for world in allowed) >= basket.worst_payout > basket.outlay


def test_without_a_map_impossible_relations_are_still_told_from_possible_ones(nothing_can_be_mapped):
    for rng in draws("possible", 400):
        names = list("abcdefgh")[: rng.randint(2, 8)]
        relations = random_relations(rng, names)
        assert worlds.possible(shape_of(relations)[0]) == bool(allowed_worlds(relations, names))


def test_a_screen_that_is_asked_again_and_again_answers_like_a_new_one():
    for rng in draws("moving", 60):
        case = random_case(rng, noise=0)
        watching, books = Screen(case.group, case.markets), dict(case.books)
        for _ in range(10):
            other = random_case(rng, noise=0).books
            name = rng.choice(case.group.markets)
            moved = books | {name: other[name]} if name in other else books
            assert watching.passes(moved) == Screen(case.group, case.markets).passes(moved)


def test_coherent_prices_never_yield_a_basket():
    for rng in draws("coherent", 500):
        case = random_case(rng, noise=0)
        assert not Screen(case.group, case.markets).passes(case.books)
        assert best_basket(*case) is None


@pytest.mark.parametrize("seed", range(4))
def test_the_verifier_agrees_on_any_legs_and_refuses_impossible_relations(seed):
    refused = 0
    for rng in draws(seed, 200):
        names = list("abcdefghi")[: rng.randint(2, 9)]
        relations = random_relations(rng, names)
        legs = [
            Leg(rng.choice(names), rng.choice([*Side]), Decimal(rng.choice(["10", "10", "3.33"])), 1, 1, 0)
            for _ in range(rng.randint(1, 7))
        ]
        allowed = allowed_worlds(relations, names)
        if not allowed:
            refused += 1
            with pytest.raises(ImpossibleRelations) as refusal:
                verify(legs, relations, {})
            assert not allowed_worlds(refusal.value.relations, names)
            continue
        basket = verify(legs, relations, {})
        assert basket.worst_payout == min(payout(legs, world) for world in allowed)
        assert_proof_is_complete_and_needs_every_relation(basket, names)
    assert refused > 5


def assert_proof_is_complete_and_needs_every_relation(basket, names):
    held = {leg.outcome for leg in basket.legs}
    kinds = {frozenset(world & held) for world in allowed_worlds(basket.relations, names)}
    payouts = [scenario.payout for scenario in basket.scenarios]
    assert payouts == sorted(payout(basket.legs, kind) for kind in kinds)[:24]
    for scenario in basket.scenarios:
        assert frozenset(scenario.winners) in kinds
        assert scenario.payout == payout(basket.legs, scenario.winners)
    shares = {outcome: payout(basket.legs, {outcome}) for outcome in held}
    for spare in basket.relations:
        rest = [relation for relation in basket.relations if relation is not spare]
        assert worst_payout(shares, rest) < basket.worst_payout
