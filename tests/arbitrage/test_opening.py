"""Sizing for net edge, and that no fill which the signed orders allow breaks the quoted terms."""

import random
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.arbitrage.edge import Costs, price_opening
from agents.arbitrage.opening import best_opening, reprice
from agents.arbitrage.pricing import price_sale
from agents.arbitrage.signing import signed_sale
from agents.arbitrage.solver import best_basket
from agents.markets.market import Side
from tests.arbitrage.brute_force import allowed_worlds
from tests.arbitrage.cases import case, holdings, outcome, random_case, related
from tests.factories import NOW, book, market

COSTS = Costs(NOW, Decimal("0.04"), Decimal("0.2"), Decimal(25))
A_YEAR = {"ends_at": NOW + timedelta(days=365)}


def sized(group, budget=10_000, **costs):
    widest = best_basket(*group)
    return widest and best_opening(widest, *group, replace(COSTS, **costs), budget=Decimal(budget))


def pair(a, b, **fields):
    """A implies B, so NO on a with YES on b pays a dollar. Each book is (bids, asks)."""
    return case([related("implies", "a", "b")], book("a", *a), book("b", *b), **fields)


def test_the_net_edge_is_the_profit_less_the_cost_of_cash_and_of_leg_risk():
    edge = sized(pair(("0.60", "0.62"), ("0.47", "0.50"), **A_YEAR)).edge

    assert (edge.worst_case_profit, edge.cost_of_cash, edge.leg_risk) == (10, Decimal("3.60"), 2)
    assert edge.net == Decimal("6.14")


def test_the_parts_add_up_as_they_are_shown():
    edge = sized(pair(("0.60", "0.62"), ("0.47", "0.50")), failure_chance=Decimal("0.1818")).edge

    assert (edge.cost_of_cash, edge.cost_of_leg_risk) == (Decimal("0.30"), Decimal("0.24"))
    assert edge.net == Decimal("9.46")


def test_a_profit_that_loses_to_cash_is_ruled_out_with_its_figures():
    opening = sized(pair(("0.51", "0.52"), ("0.49", "0.50"), **A_YEAR))

    assert not opening.is_worth_trading(COSTS)
    assert (opening.edge.worst_case_profit, opening.edge.net) == (1, Decimal("-3.09"))


def test_cash_that_a_conversion_frees_costs_nothing():
    books = [book(name, "0.51", "0.52") for name in "ab"]
    race = case([related("at_most_one", "a", "b")], *books, neg_risk_group="race", **A_YEAR)

    assert sized(race).edge.cost_of_cash == 0
    assert sized(race, converts=False).edge.cost_of_cash == Decimal("3.92")


def test_the_leg_that_is_dearest_to_sell_back_goes_last():
    opening = sized(pair(("0.60", "0.90"), ("0.49", "0.50")))

    assert ([leg.market for leg in opening.basket.legs], opening.edge.leg_risk) == (["b", "a"], 1)


def rivals(spreads, **fields):
    """At most one wins, and the bids add up to $1.20."""
    names, bid = [f"m{n}" for n in range(len(spreads))], Decimal("1.2") / len(spreads)
    books = [book(name, bid, bid + Decimal(cents) / 100) for name, cents in zip(names, spreads, strict=True)]
    return case([related("at_most_one", *names)], *books, **fields)


@pytest.mark.parametrize(
    ("spreads", "batching", "leg_risk"),
    [([1, 2, 4], "riskiest_first", 5), ([1] * 12, "together", 11), ([1] + [3] * 5, "riskiest_first", 13)],
)
def test_legs_are_batched_the_way_that_has_the_better_net_edge(spreads, batching, leg_risk):
    opening = sized(rivals(spreads))

    assert (opening.batching, opening.edge.leg_risk) == (batching, leg_risk)


def test_in_a_game_in_play_the_venues_delay_makes_a_failed_leg_likely_and_the_legs_go_together():
    begun = {"game_starts_at": NOW - timedelta(minutes=1)}
    before, usual, slow = (
        sized(rivals([1, 1], **fields))
        for fields in ({"game_starts_at": NOW + timedelta(hours=1)}, begun, begun | {"seconds_delay": 3})
    )

    assert (before.batching, before.edge.failure_chance) == ("riskiest_first", Decimal("0.1279"))
    assert (usual.batching, usual.edge.failure_chance) == ("together", Decimal("0.784"))
    assert slow.edge.failure_chance > Decimal("0.98")


def test_a_basket_is_cut_until_its_leg_risk_fits_the_allowance():
    opening = sized(pair(({"0.60": 9000}, {"0.65": 9000}), ({"0.45": 9000}, {"0.50": 9000})))

    assert (holdings(opening.basket), opening.edge.leg_risk) == ({"~a": 500, "b": 500}, 25)


def test_a_basket_stops_where_the_bids_that_would_take_it_back_end():
    a, b = ({"0.60": 900}, {"0.61": 200, "0.99": 900}), ({"0.49": 200, "0.01": 900}, {"0.50": 900})

    assert holdings(sized(pair(a, b)).basket) == {"~a": 200, "b": 200}


@pytest.mark.parametrize(("dearer", "shares"), [("0.59", 100), ("0.51", 400)])
def test_a_deeper_level_is_taken_only_if_all_the_shares_still_pay_at_its_price(dearer, shares):
    opening = sized(pair(({"0.60": 400}, {"0.61": 400}), ({"0.49": 400}, {"0.50": 100, dearer: 300})))

    assert holdings(opening.basket) == {"~a": shares, "b": shares}


def test_the_return_at_the_best_offers_is_kept_however_deep_the_orders_go():
    opening = sized(pair(({"0.60": 400}, {"0.61": 400}), ({"0.19": 400}, {"0.20": 10, "0.50": 390})))

    assert round(opening.basket.rate_of_return, 2) == Decimal("0.11")
    assert round(opening.top_return, 2) == Decimal("0.67")


def test_a_far_market_does_not_spoil_a_near_basket_of_its_group():
    ties = [related("implies", "a", "b"), related("implies", "b", "c"), related("implies", "c", "d")]
    prices = {"a": ("0.22", "0.23"), "b": ("0.19", "0.20"), "c": ("0.71", "0.72"), "d": ("0.69", "0.70")}
    group = case(ties, *(book(name, *sides) for name, sides in prices.items()))
    group.markets.update({name: market(name, ends_at=NOW + timedelta(days=900)) for name in "cd"})

    assert holdings(sized(group).basket) == {"~a": 100, "b": 100}


def test_repricing_keeps_the_quoted_shares_or_else_finds_a_size_that_meets_the_terms():
    group = pair(("0.60", "0.62"), ("0.48", "0.50"))
    quoted, terms = sized(group, budget=45).basket, {"budget": Decimal(46), "least_profit": Decimal(4)}
    thinner = group.books | {"b": book("b", "0.48", {"0.50": 45, "0.90": 100})}

    assert reprice(quoted, group.markets, group.books, COSTS, **terms).basket == quoted
    assert holdings(reprice(quoted, group.markets, thinner, COSTS, **terms).basket) == {"~a": 45, "b": 45}


@pytest.mark.parametrize("seed", range(40))
def test_a_pair_is_sized_as_well_as_by_trying_every_size(seed):
    rng = random.Random(seed)

    def side(best, step):
        return {f"{(best + step * n) / 100}": rng.randint(1, 8) * 10 for n in rng.sample(range(9), 4)}

    group = pair((side(62, -1), side(63, 1)), (side(47, -1), side(48, 1)))
    costs, sizes = (
        replace(COSTS, repair_allowance=Decimal(rng.randint(3, 12))),
        map(Decimal, range(5, 321, 5)),
    )
    every = (
        price_opening([(outcome("~a"), n), (outcome("b"), n)], group.group.relations, *group[1:], costs)
        for n in sizes
    )
    best = max((each.edge.net for each in every if each and each.is_worth_trading(costs)), default=None)
    found = sized(group, repair_allowance=costs.repair_allowance)

    if best is not None:
        assert found.is_worth_trading(costs)
        assert found.edge.net >= best - Decimal("0.02")


def spend(leg, fees, prices):
    """The shares and the cash of a buy that the venue fills in equal dollars at each of these prices."""
    parts = [(leg.cost / len(prices) / price, price) for price in prices]
    return sum(shares for shares, _ in parts), leg.cost + sum(n * fees.per_share(price) for n, price in parts)


@settings(max_examples=150, deadline=None)
@given(st.randoms(use_true_random=True), st.integers(1, 30), st.integers(5, 300))
def test_no_fill_that_a_buy_allows_breaks_the_terms(rng, allowance, budget):
    opening, costs = None, replace(COSTS, repair_allowance=Decimal(allowance), failure_chance=Decimal("0.02"))
    while not (opening and opening.is_worth_trading(costs)):
        group = random_case(rng, noise=15)
        opening = sized(group, budget, repair_allowance=allowance, failure_chance=costs.failure_chance)
    legs, worlds = opening.basket.legs, allowed_worlds(group.group.relations, group.group.markets)
    noise = Decimal("1e-20")

    def worst(prices_of):
        fills = {leg: spend(leg, group.markets[leg.market].fees, prices_of(leg)) for leg in legs}
        pays = (sum(fills[leg][0] for leg in legs if leg.outcome in world) for world in worlds)
        return min(pays) - sum(cash for _, cash in fills.values()) + noise

    def some_levels(leg):
        shown = [price for price, _ in group.books[leg.market].offers(leg.side) if price <= leg.limit]
        return rng.choices([*shown, leg.limit], k=rng.randint(1, 3))

    assert opening.basket.outlay <= budget
    # The cheap levels have gone, wholly or in part.
    assert worst(lambda leg: [leg.limit]) >= opening.edge.worst_case_profit > 0
    assert worst(some_levels) >= opening.edge.worst_case_profit
    # Prices collapse, so that a buy takes, and pays fees on, far more shares than it needs.
    assert worst(lambda leg: [rng.choice([Decimal("0.001"), leg.limit / 2, leg.limit])]) >= -allowance
    # A leg finds nothing, and those before it are sold back.
    loss = 0
    for leg in legs[:-1]:
        sale = price_sale(group.markets[leg.market], group.books[leg.market], leg.side, leg.shares)
        loss += leg.cost + leg.fee - (sale.cost - sale.fee if sale else 0)
        assert loss <= opening.edge.leg_risk <= allowance


@given(
    st.dictionaries(st.integers(1, 99), st.integers(5, 200), min_size=1, max_size=5),
    st.integers(5, 500),
    st.lists(st.integers(0, 98), min_size=1, max_size=4),
)
def test_no_fill_that_a_sale_allows_brings_less_than_its_proceeds(bids, shares, improvements):
    sold = market("a", fee_rate="0.07")
    leg = signed_sale(
        sold, book("a", {cents / 100: n for cents, n in bids.items()}), Side.YES, Decimal(shares)
    )
    prices = [min(leg.limit + Decimal(better) / 100, Decimal("0.99")) for better in improvements]
    brought = sum(price - sold.fees.per_share(price) for price in prices) * leg.shares / len(prices)

    assert brought + Decimal("1e-20") >= leg.cost - leg.fee
