"""Numbers in any common spelling. Where two readings differ, this asks and never guesses."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from agents.errors import DutchbookError

_CURRENCY = r"us\$|\$|p?usdc?|dollars?"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?P<exponent>e[-+]?\d{1,2})? ?(?P<after>[a-z$%]*)"
)
# A lone mark before exactly three digits may be either a decimal mark or a thousands mark.
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class CellError(DutchbookError):
    """A value that cannot be read, or that can be read in two ways."""


class Number(NamedTuple):
    value: Decimal
    # "$", "%", another word that followed it, or nothing.
    unit: str


def read_number(text: str, decimal_mark: str | None) -> Number:
    """`decimal_mark` settles a number such as 1,500. With None, that is refused as ambiguous."""
    match = _match(text)
    if match is None:
        raise CellError(f"{text!r} is not a number.")
    digits = match["digits"]
    mark = _own_mark(match) if not _is_either(match) else decimal_mark or ("." if match["before"] else None)
    if mark is None and _is_either(match):
        thousands, fraction = re.sub("[.,]", "", digits), Decimal(digits.replace(",", ".")).normalize()
        raise CellError(
            f"{text!r} could mean {thousands} or {fraction:f}. Write it without a thousands mark."
        )
    whole, _, fraction_digits = digits.partition(mark or "#")
    grouped = re.fullmatch(r"\d*|[1-9]\d{0,2}(?:([.,' ])\d{3})(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}", whole)
    if not grouped or not re.fullmatch(r"\d*", fraction_digits):
        raise CellError(f"{text!r} is not a number: its digits are grouped oddly.")
    sign, integer = match["sign"] or match["late_sign"], re.sub(r"\D", "", whole)
    value = Decimal(f"{sign}{integer or 0}.{fraction_digits or 0}{match['exponent'] or ''}")
    is_money = match["before"] or re.fullmatch(_CURRENCY, match["after"])
    if match["before"] and match["after"] and not re.fullmatch(_CURRENCY, match["after"]):
        raise CellError(f"{text!r} is not a number.")
    return Number(value, "$" if is_money else match["after"])


def decimal_mark_of(cells: Iterable[str], usual: str | None) -> str | None:
    """The decimal mark that a file's own numbers show. With no sign of one it is `usual`."""
    matches = filter(None, map(_match, cells))
    marks = {_own_mark(match) for match in matches if not _is_either(match)} - {None}
    return usual if not marks else marks.pop() if len(marks) == 1 else None


def _match(text: str) -> re.Match[str] | None:
    tidy = unicodedata.normalize("NFKC", text).lower().translate({0x2212: "-", 0x2019: "'"})
    return _NUMBER.fullmatch(" ".join(tidy.split()))


def _is_either(match: re.Match[str]) -> bool:
    return bool(_EITHER.fullmatch(match["digits"])) and not match["exponent"]


def _own_mark(match: re.Match[str]) -> str | None:
    marks = re.findall("[.,]", match["digits"])
    if not marks:
        return None
    last: str = marks[-1]
    # A mark that occurs twice groups thousands, so the decimal mark is the other one.
    return last if marks.count(last) == 1 else {".": ",", ",": "."}[last]
