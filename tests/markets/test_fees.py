from decimal import Decimal

import pytest

from agents.markets.fees import NO_FEES, FeeSchedule

PRICES = ("0.01", "0.05", "0.10", "0.30", "0.50")
FOR_100_SHARES = {
    "0.07": ("0.0693", "0.3325", "0.63", "1.47", "1.75"),
    "0.05": ("0.0495", "0.2375", "0.45", "1.05", "1.25"),
    "0.04": ("0.0396", "0.19", "0.36", "0.84", "1.00"),
}


@pytest.mark.parametrize("rate", FOR_100_SHARES)
def test_fees_match_the_venues_table_on_both_sides_of_a_half(rate):
    schedule = FeeSchedule(Decimal(rate))
    for price, fee in zip(map(Decimal, PRICES), FOR_100_SHARES[rate], strict=True):
        assert schedule.fee(Decimal(100), price) == Decimal(fee)
        assert schedule.fee(Decimal(100), 1 - price) == Decimal(fee)


def test_a_fee_rounds_up_to_five_decimals():
    assert FeeSchedule(Decimal("0.04")).fee(Decimal("0.01"), Decimal("0.001")) == Decimal("0.00001")


def test_the_exponent_applies_to_the_variance():
    assert FeeSchedule(Decimal("0.25"), Decimal(2)).fee(Decimal(100), Decimal("0.5")) == Decimal("1.5625")


def test_a_fee_free_market_charges_nothing():
    assert NO_FEES.fee(Decimal(100), Decimal("0.5")) == 0
