"""A rule's fields as text: reading what people type, and writing what reads back the same."""

import difflib
import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from django.db import models

from agents.models import Rule
from agents.money import plain
from agents.risk.rulebook import FIELDS
from agents.spreadsheets.numbers import CellError, read_number

ADDRESS = ("scope", "target", "feed", "agent")
COLUMNS = (*ADDRESS, *FIELDS, "note")
PERCENTAGES = (
    "min_return",
    "min_annualised_return",
    "cost_of_cash",
    "max_portfolio_share",
    "max_auto_return",
    "profit_floor",
)
LONGEST_VALUE = 100

_ALIASES = {"decision_basis": "decision", "basis": "decision", "notes": "note", "comment": "note"}
_SPELLINGS = {"annualized": "annualised", "minimum": "min", "maximum": "max"}
# In a spreadsheet these often stand for a failed look-up, so they must never lift a limit.
_NO_VALUE = ("-", "\u2013", "\u2014", "n/a", "#n/a", "na", "none", "null", "inherit")
_YES = ("yes", "y", "true", "t", "1", "on", "x", "wahr", "vrai", "verdadero", "ja", "oui", "是")
_NO = ("no", "n", "false", "f", "0", "off", "falsch", "faux", "falso", "nein", "non", "否")
_UNITS = {"days": ("d", "day", "days"), "minutes": ("m", "min", "mins", "minute", "minutes")}


@lru_cache(maxsize=1024)
def column_for(header: str) -> str | None:
    """The column that a header names, in any letter case, with or without a unit."""
    name = re.sub(r"[(\[].*|\b(usd|percent)$", "", header[:200].lower().strip())
    for spelling, ours in _SPELLINGS.items():
        name = name.replace(spelling, ours)
    letters = re.sub("[^a-z]", "", name)
    known = {column: column for column in COLUMNS} | _ALIASES
    return next((column for name, column in known.items() if name.replace("_", "") == letters), None)


def require_column(header: str) -> str:
    if column := column_for(header):
        return column
    hint = (
        f"Did you mean {near}?" if (near := resembles(header)) else f"The fields are: {', '.join(COLUMNS)}."
    )
    raise CellError(f"{header!r} is not a field of a rule. {hint}")


def resembles(header: str) -> str | None:
    """The column that a header is probably a misspelling of."""
    return next(iter(difflib.get_close_matches(header[:200].lower(), COLUMNS, n=1, cutoff=0.65)), None)


def is_numeric(column: str) -> bool:
    return column in FIELDS and isinstance(
        Rule._meta.get_field(column), models.DecimalField | models.IntegerField
    )


def parse(header: str, text: str, decimal_mark: str | None = ".") -> Any:
    """The value for a field. Only an empty one makes the field inherit."""
    column, word = require_column(header), text.strip().lower()
    field = Rule._meta.get_field(column)
    if column == "note":
        return text.strip()
    if len(word) > LONGEST_VALUE:
        raise CellError(f"{text[:20]!r}… is too long for a value.")
    if not word:
        return None if field.null else ""
    if word in _NO_VALUE or not any(map(str.isalnum, word)):
        raise CellError(f"{text!r} is not a value. To make the field inherit, leave it empty.")
    if is_numeric(column):
        return _number(column, text, decimal_mark, in_percent=bool(re.search("%|percent", header.lower())))
    if isinstance(field, models.BooleanField):
        if word not in (*_YES, *_NO):
            raise CellError(f"{text!r} is neither yes nor no.")
        return word in _YES
    return " ".join(dict.fromkeys(re.findall(r"[^\s,;|/+&]+", word.replace(" and ", " "))))


def show(column: str, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, Decimal):
        return "" if value is None else str(value)
    text = plain(value)
    # A fourth decimal keeps 1.125 from looking like a thousand and more.
    text += "0" if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) else ""
    return f"{text}%" if column in PERCENTAGES else text


def _number(column: str, text: str, decimal_mark: str | None, *, in_percent: bool) -> Decimal | int:
    value, unit = read_number(text, decimal_mark)
    is_count = isinstance(Rule._meta.get_field(column), models.IntegerField)
    units = (
        _UNITS.get(column.rpartition("_")[2], ()) if is_count else ("%" if column in PERCENTAGES else "$",)
    )
    if unit and unit not in units:
        raise CellError(f"{text!r} has the wrong unit: this is {f'in {units[-1]}' if units else 'a count'}.")
    # Nobody keeps 1% of a profit or less, so there a bare fraction is doubtful under any header.
    is_doubtful = 0 < value <= 1 if column == "profit_floor" else 0 < value < 1 and not in_percent
    if column in PERCENTAGES and not unit and is_doubtful:
        raise CellError(
            f"{text!r} could mean {plain(value)}% or {plain(value * 100)}%. Add the percent sign."
        )
    if is_count and value != int(value):
        raise CellError(f"{text!r} is not a whole number.")
    # Spreadsheets keep binary fractions, and sometimes save 0.1 as 0.10000000000000001.
    return int(value) if is_count else Decimal(f"{value:.6f}")
