from datetime import timedelta
from decimal import Decimal

from agents.arbitrage.scan import scan
from tests.arbitrage.cases import related
from tests.factories import NOW, book, market


def scanned(*pairs, **options):
    """Each pair is its name, its days to go and its asks, hedged by plenty of NO at 40 cents."""
    markets, books, relations = {}, {}, []
    for name, days, asks in pairs:
        hedge = f"{name} hedge"
        markets |= {id: market(id, ends_at=NOW + timedelta(days=days)) for id in (name, hedge)}
        books |= {name: book(name, asks=asks), hedge: book(hedge, bids={"0.60": 10_000})}
        relations.append(related("implies", hedge, name))
    return {
        basket.markets[1]: basket.outlay for basket in scan(markets, books, relations, now=NOW, **options)
    }


def test_the_most_profitable_basket_comes_first_and_progress_is_told():
    told = []
    found = scanned(("a", 9, "0.55"), ("b", 9, "0.70"), ("c", 9, "0.50"), progress=lambda *n: told.append(n))
    assert list(found) == ["c", "a"]
    assert told == [(1, 3), (2, 3), (3, 3)]


def test_a_crossed_market_outside_any_group_is_found():
    [basket] = scan({"a": market("a")}, {"a": book("a", "0.52", "0.50")}, [], now=NOW)
    assert basket.worst_case_profit == 2


def test_a_budget_goes_first_to_the_best_return_per_day():
    found = scanned(("slow", 300, "0.40"), ("quick", 2, "0.58"), budget=Decimal(138))
    assert found == {"quick": 98, "slow": 40}


def test_one_groups_deep_levels_do_not_crowd_out_anothers_better_ones():
    deep = {"0.10": 100, "0.59": 100}
    found = scanned(("deep", 9, deep), ("flat", 9, "0.50"), budget=Decimal(140))
    assert found == {"deep": 50, "flat": 90}


def test_a_budget_that_covers_everything_changes_nothing():
    pairs = ("a", 9, "0.55"), ("b", 90, "0.50")
    assert scanned(*pairs, budget=Decimal(185)) == scanned(*pairs)


def test_a_budget_too_small_for_the_best_groups_orders_goes_to_the_next():
    assert scanned(("quick", 2, "0.55"), ("slow", 90, "0.20"), budget=Decimal("4.20")) == {
        "slow": Decimal("4.2")
    }
