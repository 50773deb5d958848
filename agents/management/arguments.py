"""Argument types that more than one command takes."""

import re
from argparse import ArgumentTypeError
from datetime import timedelta
from decimal import Decimal, InvalidOperation


def amount(text: str) -> Decimal:
    try:
        value = Decimal(text.removeprefix("$"))
    except InvalidOperation:
        value = Decimal("NaN")
    if not value.is_finite() or not 0 < value <= 10**9:
        raise ArgumentTypeError(f"{text!r} is not an amount of dollars, such as 250 or 99.50")
    return value


def percentage(text: str) -> Decimal:
    if not re.fullmatch(r"\d{1,3}(\.\d{1,4})? ?%?", text.strip()):
        raise ArgumentTypeError(f"{text!r} is not a percentage, such as 50 or 12.5%")
    return Decimal(text.strip("% "))


def duration(text: str) -> timedelta:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d*)?|\.\d+) ?([smhd]?)", text.strip().lower())
    if match is None:
        raise ArgumentTypeError(f"{text!r} is not a length of time, such as 90, 0.5s, 30m, 12h or 7d")
    return timedelta(seconds=float(match[1]) * {"m": 60, "h": 3600, "d": 86_400}.get(match[2], 1))
