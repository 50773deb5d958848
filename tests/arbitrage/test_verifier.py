from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import msgspec

from agents.arbitrage.basket import Basket, Scenario
from agents.arbitrage.verifier import verify, worst_payout
from agents.relations.relation import Basis
from tests.arbitrage.cases import inverted_pair, leg, outcome, related
from tests.factories import NOW

PAIR = inverted_pair()
LEGS = [leg(PAIR, "~a", 100), leg(PAIR, "b", 100)]
HALF = Decimal("0.5")


def proved(*relations, legs=LEGS, markets=PAIR.markets):
    return verify(legs, relations or PAIR.group.relations, markets)


def test_the_proof_lists_each_kind_of_outcome_worst_first():
    assert proved().scenarios == (
        Scenario((outcome("~a"),), 100),
        Scenario((outcome("b"),), 100),
        Scenario((outcome("~a"), outcome("b")), 200),
    )


def test_half_a_basket_shows_its_loss():
    assert proved(legs=LEGS[:1]).worst_case_profit == -40
    assert proved(legs=[LEGS[0], leg(PAIR, "b", 30)]).worst_case_profit == -25


def test_no_legs_pay_nothing():
    assert proved(legs=[]).worst_case_profit == 0


def test_the_relation_read_the_wrong_way_round_proves_nothing():
    basket = proved(related("implies", "b", "a"))
    assert (basket.worst_payout, basket.relations) == (0, ())


def test_an_untrusted_relation_is_not_used():
    doubted = related("implies", "a", "b", trusted=False)
    assert proved(doubted).worst_payout == 0
    assert worst_payout({outcome("~a"): Decimal(1), outcome("b"): Decimal(1)}, [doubted]) == 0


def test_of_two_relations_that_would_each_do_the_surer_is_kept():
    read = related("implies", "a", "b", basis=Basis.STRUCTURE, accounted=True)
    suggested = related("implies", "a", "b", basis=Basis.MODEL)
    assert proved(suggested, read, related("implies", "b", "c")).relations == (read,)
    unverified = replace(read, accounted=False)
    assert proved(unverified, suggested).relations == (suggested,)


def test_cash_returns_when_the_last_leg_ends():
    late = PAIR.markets | {"a": replace(PAIR.markets["a"], ends_at=NOW + timedelta(days=73))}
    basket = proved(markets=late)
    assert basket.returns_at == NOW + timedelta(days=73)
    assert round(basket.annualised_return(NOW), 4) == Decimal("0.5556")


def test_one_leg_without_an_end_leaves_the_return_date_unknown():
    assert proved(markets=PAIR.markets | {"a": replace(PAIR.markets["a"], ends_at=None)}).returns_at is None


def test_a_cancellation_pays_what_the_rules_say():
    assert proved().cancelled_payout is None
    assert proved(related("implies", "a", "b", if_cancelled=(HALF, HALF))).cancelled_payout == 100
    uneven = proved(related("implies", "a", "b", if_cancelled=(HALF, Decimal(0))))
    assert (uneven.cancelled_payout, uneven.loses_if_cancelled) == (50, True)


def test_a_leg_with_unknown_terms_is_taken_to_pay_nothing_if_cancelled():
    assert proved(related("implies", "a", "b", if_cancelled=(None, HALF))).cancelled_payout == 50


def test_terms_given_for_the_other_side_are_turned_round():
    assert (
        proved(related("implies", "~b", "~a", if_cancelled=(Decimal(1), Decimal(1)))).cancelled_payout == 100
    )


def test_the_proofs_own_terms_come_before_those_of_other_relations():
    own = related("implies", "a", "b", if_cancelled=(HALF, HALF))
    assert proved(own, related("implies", "b", "c", if_cancelled=(None, HALF))).cancelled_payout == 100
    borrowed = related("at_most_one", "a", "c", if_cancelled=(HALF, HALF))
    assert proved(related("implies", "a", "b"), borrowed).cancelled_payout == 50


def test_a_cancellation_cannot_break_the_venues_own_relations():
    venue = related("at_most_one", "a", "~b", basis=Basis.VENUE)
    assert proved(venue, related("implies", "b", "c", if_cancelled=(HALF, HALF))).cancelled_payout == 100


def test_a_basket_survives_being_stored_as_json():
    assert msgspec.json.decode(msgspec.json.encode(proved()), type=Basket) == proved()
