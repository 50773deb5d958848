"""Numbers as markets write them: 62,000, $1.2T, 480 million, -0.5%."""

import re
from decimal import Decimal

_SCALES = {
    "k": 3,
    "thousand": 3,
    "m": 6,
    "million": 6,
    "b": 9,
    "bn": 9,
    "billion": 9,
    "t": 12,
    "trillion": 12,
}
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,12})?(?![.,]?\d)"
_SCALE = r"(?:bn|[kmbt]| ?(?:thousand|million|billion|trillion))\b"

AMOUNT = rf"(?<![\w.,$€£])(?:(?<![%+])-)?[$€£]?{_DIGITS}(?:{_SCALE})?"
ANY_AMOUNT = re.compile(AMOUNT)
_PARTS = re.compile(r"(-?)[$€£]?([\d,.]+) ?([a-z]*)")


def amount(text: str) -> Decimal:
    """The value of a text that `AMOUNT` matched."""
    sign, digits, scale = _PARTS.findall(text)[0]
    return Decimal(sign + digits.replace(",", "")).scaleb(_SCALES.get(scale, 0))


def amounts(text: str) -> list[Decimal]:
    return [amount(found) for found in ANY_AMOUNT.findall(text)]


def pair(first: str, second: str) -> tuple[Decimal, Decimal]:
    """The ends of a range, where "200-300k" gives its scale once for both."""
    low, high = amount(first), amount(second)
    scaled = low.scaleb(_SCALES.get(_PARTS.findall(second)[0][2], 0))
    return (scaled if first[-1].isdigit() and scaled < high else low), high


def restates(stated: Decimal, level: Decimal) -> bool:
    """Whether the rules' number is the title's, as 70,000.01 is for "above 70,000"."""
    return abs(stated - level) <= min(Decimal("0.01"), abs(level) / 1000)
