from decimal import Decimal

from agents.arbitrage.pricing import meets_minimums
from agents.arbitrage.scan import scan
from agents.markets.recording import read_recording
from agents.relations.discovery import discover
from agents.relations.files import read_relations
from agents.relations.relation import Basis
from tests.arbitrage.brute_force import allowed_worlds, payout


def test_the_synthetic_groups_yield_their_known_optimum(shared_data):
    recording = read_recording(shared_data / "synthetic-1000")
    relations = read_relations(shared_data / "synthetic-1000" / "relations.json", recording.markets)
    baskets = scan(recording.markets, recording.books, relations, now=recording.at)

    assert len(baskets) == 108
    assert round(sum(basket.worst_case_profit for basket in baskets), 2) == Decimal("2767.28")
    for basket in baskets:
        assert all(meets_minimums(recording.markets[leg.market], leg) for leg in basket.legs)
        names = sorted({name for relation in basket.relations for name in relation.markets})
        if len(names) <= 12:
            worlds = allowed_worlds(basket.relations, names)
            assert min(payout(basket.legs, world) for world in worlds) > basket.outlay


def test_real_depth_with_cheap_but_incomplete_fields_holds_no_arbitrage(shared_data):
    recording = read_recording(shared_data / "depth-2026-08-22")
    assert (
        scan(recording.markets, recording.books, discover(recording.markets.values()), now=recording.at) == []
    )


def test_the_census_has_three_neg_risk_baskets(shared_data):
    recording = read_recording(shared_data / "census-2026-03-11")
    neg_risk = discover(market for market in recording.markets.values() if market.neg_risk_group)
    relations = [relation for relation in neg_risk if relation.basis is Basis.VENUE]
    baskets = scan(recording.markets, recording.books, relations, now=recording.at)
    assert [(basket.worst_case_profit, basket.outlay) for basket in baskets] == [
        (Decimal("3.60"), Decimal("1596.40")),
        (Decimal("2.10"), Decimal("797.90")),
        (Decimal("0.20"), Decimal("1499.80")),
    ]
