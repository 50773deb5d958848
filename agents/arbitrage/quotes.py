"""Prices with their fees, as floats, for the screen and the solver. Nothing is proved with them."""

from decimal import Decimal
from functools import lru_cache

from agents.markets.fees import FeeSchedule


class Prices(dict[Decimal, tuple[float, float]]):
    """For a YES price: what buying YES there costs, and what selling it there fetches, after the fee."""

    def __init__(self, fees: FeeSchedule) -> None:
        self.fees = fees

    def __missing__(self, price: Decimal) -> tuple[float, float]:
        fee = self.fees.per_share(price)
        both = self[price] = float(price + fee), float(price - fee)
        return both


@lru_cache(maxsize=256)
def prices_under(rate: Decimal, exponent: Decimal) -> Prices:
    """Prices after fees under one fee schedule, cached.

    A venue has a few fee schedules and a few thousand prices, so each pair is worked out once.
    """
    return Prices(FeeSchedule(rate, exponent))
