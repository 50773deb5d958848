"""Numbers in any common spelling. Where two readings differ, this asks and never guesses."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from babel.numbers import parse_decimal

from agents.errors import DutchbookError

_CURRENCY = r"us\$|\$|p?usdc?|dollars?"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]{0,40}\d)?[.,]?)(?P<exponent>e[-+]?\d{1,2})? ?(?P<after>[a-z$%]*)"
)
# A locale for each way of grouping digits, with its decimal mark and its thousands mark.
_LOCALES = (("en_US", ".", ","), ("en_IN", ".", ","), ("de_DE", ",", "."))


class CellError(DutchbookError):
    """A value that cannot be read, or that can be read in two ways."""


class Number(NamedTuple):
    value: Decimal
    # "$", "%", another word that followed it, or nothing.
    unit: str


def read_number(text: str, decimal_mark: str | None) -> Number:
    """Read a number and its unit. `decimal_mark` settles one such as 1,500, which None refuses."""
    match = _match(text)
    readings = _readings(match) if match else {}
    unit = re.sub(f"^(?:{_CURRENCY})$", "$", match["after"]) if match else ""
    if not match or not readings or (match["before"] and unit not in ("", "$")):
        raise CellError(f"{text!r} is not a number.")
    mark = decimal_mark or ("." if match["before"] else "")
    values = {readings[mark]} if mark in readings else set(readings.values())
    if len(values) > 1:
        either = f"{max(values):f} or {min(values).normalize():f}"
        raise CellError(f"{text!r} could mean {either}. Write it without a thousands mark.")
    value = Decimal(f"{match['sign'] or match['late_sign']}{values.pop():f}{match['exponent'] or ''}")
    return Number(value, "$" if match["before"] else unit)


def decimal_mark_of(cells: Iterable[str], usual: str | None) -> str | None:
    """The decimal mark that a file's own numbers show. With no sign of one it is `usual`."""
    readings = map(_readings, filter(None, map(_match, set(cells))))
    marks = {mark for each in readings if len(each) == 1 for mark in each}
    return usual if not marks else marks.pop() if len(marks) == 1 else None


def _match(text: str) -> re.Match[str] | None:
    tidy = unicodedata.normalize("NFKC", text).lower().translate({0x2212: "-", 0x2019: "'"})
    return _NUMBER.fullmatch(" ".join(tidy.split()))


def _readings(match: re.Match[str]) -> dict[str, Decimal]:
    """The value of the digits under each decimal mark that they make sense with."""
    readings, digits = {}, match["digits"]
    for locale, mark, thousands in _LOCALES:
        # A number has one kind of thousands mark, and none before an exponent.
        if thousands not in digits or not (match["exponent"] or re.search("[' ]", digits)):
            with suppress(ValueError, ArithmeticError):
                readings[mark] = parse_decimal(re.sub("[' ]", thousands, digits), locale, strict=True)
    return readings
