"""Prices with their fees, as floats, for the screen and the solver. Nothing is proved with them."""

from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from agents.markets.fees import FeeSchedule


class Margins(dict[Decimal, float]):
    """For a YES price: what a winning share that was bought there leaves of its dollar, after the fee.

    That is also the chance below which its opposite makes the purchase pay. It is never below zero.
    """

    __slots__ = ("_exponent", "_is_no", "_rate")

    def __init__(self, fees: FeeSchedule, *, is_no: bool) -> None:
        self._rate, self._exponent, self._is_no = float(fees.rate), float(fees.exponent), is_no

    def __missing__(self, price: Decimal) -> float:
        yes = float(price)
        variance = yes * (1 - yes)
        margin = (yes if self._is_no else 1 - yes) - (
            self._rate * variance**self._exponent if variance else 0
        )
        self[price] = margin = margin if margin > 0 else 0.0
        return margin


class BookMargins(NamedTuple):
    # Buying NO takes the bids.
    bids: Margins
    asks: Margins


@lru_cache(maxsize=256)
def margins_under(rate: Decimal, exponent: Decimal) -> BookMargins:
    """A venue has a few fee schedules and a few thousand prices, so each pair is worked out once."""
    fees = FeeSchedule(rate, exponent)
    return BookMargins(Margins(fees, is_no=True), Margins(fees, is_no=False))
