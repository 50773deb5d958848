"""Argument types that more than one command takes."""

from argparse import ArgumentTypeError
from decimal import Decimal, InvalidOperation


def amount(text: str) -> Decimal:
    try:
        value = Decimal(text.removeprefix("$"))
    except InvalidOperation:
        value = Decimal("NaN")
    if not value.is_finite() or not 0 < value <= 10**9:
        raise ArgumentTypeError(f"{text!r} is not an amount of dollars, such as 250 or 99.50")
    return value
