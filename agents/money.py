from collections.abc import Iterable
from decimal import ROUND_FLOOR, ROUND_HALF_UP, Decimal

ZERO = Decimal(0)
CENT = Decimal("0.01")
MILLIONTH = Decimal("0.000001")


def total(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, ZERO)


def dollars(amount: Decimal) -> str:
    cents = amount.quantize(CENT, ROUND_HALF_UP)
    return f"{'-' if cents < 0 else ''}${abs(cents):,}"


def at_least(amount: Decimal) -> str:
    """A guarantee is never rounded up."""
    return dollars(amount.quantize(CENT, ROUND_FLOOR))


def plain(number: Decimal) -> str:
    """Without trailing zeros or an exponent."""
    return f"{number.normalize():f}"
