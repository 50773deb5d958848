"""Numbers from the venue's JSON, made exact and checked."""

from decimal import Decimal, InvalidOperation
from functools import lru_cache

# Far beyond any real size or strike, and small enough that sums and products stay exact.
LARGEST = Decimal(10) ** 15


class NumberError(ValueError):
    """A value that is no number, or one that its field cannot hold."""


def number(value: str | float, name: str, low: Decimal | int = 0, high: Decimal | int = LARGEST) -> Decimal:
    try:
        exact = Decimal(str(value).removesuffix(".0") if isinstance(value, float) else value)
    except InvalidOperation:
        raise NumberError(f"{name} {value!r:.40} is not a number") from None
    if not exact.is_finite():
        raise NumberError(f"{name} is {exact}, which is not a number")
    if not low <= exact <= high:
        raise NumberError(f"{name} {value!s:.40} is outside {low:,} to {high:,}")
    return exact


@lru_cache
def tick_size(value: str | float) -> Decimal:
    return number(value, "tick size", Decimal("0.000001"), Decimal("0.5"))
