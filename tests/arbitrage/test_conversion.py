import json
from decimal import Decimal

import pytest

from agents.arbitrage.conversion import cash_freed
from agents.markets.gamma import parse_markets
from agents.markets.market import Event, Outcome, Side
from agents.relations.relation import Kind, Relation
from tests.factories import market

RIVALRY = Relation(Kind.AT_MOST_ONE, tuple(map(Outcome, "abcd")))


def rivals(**fields):
    return {key: market(key, neg_risk_group="race", **fields) for key in "abcd"}


def no(**shares):
    return {Outcome(key, Side.NO): Decimal(count) for key, count in shares.items()}


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_uneven_no_shares_free_their_whole_guarantee(version):
    assert cash_freed(no(a=100, b=90, c=60), rivals(version=version), [RIVALRY]) == 150


def test_pairs_merge_even_where_converting_is_off():
    shares = no(a=50, b=50) | {Outcome("a"): Decimal(30)}
    assert cash_freed(shares, rivals(), [RIVALRY], converts=False) == 30
    assert cash_freed(shares, rivals(), [RIVALRY]) == 50


def test_nothing_is_converted_for_a_fee_outside_neg_risk_or_after_a_winner():
    shares = no(a=50, b=50)
    won = market("d", neg_risk_group="race", payouts=(Decimal(1), Decimal(0)))
    assert cash_freed(shares, rivals(event=Event("race", charges_to_convert=True)), [RIVALRY]) == 0
    assert cash_freed(shares, {key: market(key) for key in "ab"}, [RIVALRY]) == 0
    assert cash_freed(shares, rivals() | {"d": won}, [RIVALRY]) == 0


@pytest.mark.parametrize(("hedge", "freed"), [(50, 0), (20, 30)])
def test_shares_that_a_wider_basket_depends_on_are_kept(hedge, freed):
    """NO on two rivals pays 2 unless one of them wins, and then the bet on "either" pays."""
    either = Outcome("either")
    relations = [RIVALRY, *(Relation(Kind.IMPLIES, (Outcome(key), either)) for key in "ab")]
    shares = no(a=50, b=50) | {either: Decimal(hedge)}
    assert cash_freed(shares, rivals() | {"either": market("either")}, relations) == freed


@pytest.mark.parametrize(("bips", "charges"), [(0, False), (None, False), (100, True)])
def test_the_listing_says_whether_an_event_charges(bips, charges):
    event = {"id": 1, "title": "Race", "negRiskFeeBips": bips, "markets": [{"id": 2, "question": "A?"}]}
    [listed] = parse_markets(json.dumps([event]).encode()).markets
    assert listed.event.charges_to_convert is charges
