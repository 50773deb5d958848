"""Whether two questions explain a difference in their rules: a ladder's strike, line, date or team."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import takewhile
from math import floor

from agents.panel.tokens import Token, Value, values
from agents.panel.wording import YEAR_END, Wording
from agents.relations.dates import Period

# How rules point to the title instead of repeating it.
_POINTERS = set(values("listed specified stated in title date price value amount"))
# A title may count in thousands, or in percent, where its rules do not.
_SCALES = (-9, -6, -3, -2, 2, 3, 6, 9)
_BEFORE = re.compile(r"\b(?:before|prior to)\b", re.IGNORECASE)
_BY = re.compile(r"\b(?:by|until)\b(?! (?:the )?end)", re.IGNORECASE)
# In words. Pairing them is quadratic, and no question explains a passage this long.
LONGEST_EXCUSED = 200
# What may end a full name without making it another's.
_NAME_ENDINGS = set(
    values("inc corp corporation co company ltd plc group holdings fc cf sc afc jr sr ii iii")
)


class Asked:
    """What one market's question says and another's does not."""

    def __init__(self, wording: Wording, other: Wording) -> None:
        pairs = [
            (set(values(own)), set(values(theirs)))
            for own, theirs in zip(wording.names, other.names, strict=True)
        ]
        self.own: set[Value] = {value for own, theirs in pairs for value in own - theirs}
        self.said: set[Value] = {value for own, _ in pairs for value in own}
        # A team's name counts as a whole, even where its rival shares a word of it.
        self.labels: set[Value] = {value for own, theirs in pairs[2:] if own != theirs for value in own}
        self.years = [int(year) for year in wording.years.split()]
        self.periods = {value for value in self.own if isinstance(value, Period)}
        self.numbers = {value for value in self.own if isinstance(value, Decimal)}
        years = {Period(int(number)) for number in self.numbers if number in range(2000, 2100)}
        self.numbers |= {Decimal(period.year) for period in self.periods if period.year}
        self.periods |= years
        names = " ".join(wording.names)
        if YEAR_END.search(names) and not YEAR_END.search(" ".join(other.names)):
            self.periods.add(Period(None))
        self.before, self.by = bool(_BEFORE.search(names)), bool(_BY.search(names))

    def roles(self, value: Value) -> set[object]:
        """The ways in which a value restates the question. "3" is half a goal over "O/U 2.5"."""
        if isinstance(value, Decimal):
            return {role for level in self.numbers for role in _number_roles(value, level)}
        if isinstance(value, Period):
            return {role for period in self.periods for role in self._date_roles(value, period)}
        return {"same"} if value in self.own else set()

    def _date_roles(self, written: Period, asked: Period) -> set[object]:
        roles: set[object] = set()
        for year in [asked.year] if asked.year else self.years or [written.year or 2000]:
            span = asked.in_year(year).days()
            for its_year in (year - 1, year, year + 1):
                if span and (days := written.in_year(its_year).days()):
                    roles |= _day_roles(days, span)
                    if days[1] in self._deadlines(*span):
                        roles.add("deadline")
        return roles

    def _deadlines(self, opens: date, closes: date) -> set[date]:
        """The last days it can mean. "Before July" ends on June 30, and "by July" may."""
        eve = opens - timedelta(days=1)
        if self.before:
            return {eve, closes} if opens == closes else {eve}
        return {eve, closes} if self.by and opens.day == 1 else {closes}


def explained(mine: Sequence[Token], theirs: Sequence[Token], asked: Asked, other: Asked) -> bool:
    """Whether these words of one market, in place of those of another, only follow their questions."""
    if len(mine) + len(theirs) > LONGEST_EXCUSED:
        return False
    if _is_clipped(mine, theirs) or _is_clipped(theirs, mine):
        return True
    left, right, paired = list(mine), list(theirs), False
    for token in mine:
        partner = next((each for each in right if _correspond(token.value, each.value, asked, other)), None)
        if partner:
            left.remove(token)
            right.remove(partner)
            paired = True
    named = (
        _names_its_own(mine, asked)
        and _names_its_own(theirs, other)
        and _is_qualified(mine, asked) == _is_qualified(theirs, other)
    )
    if all(_follows(token, asked, named) for token in left) and all(
        _follows(token, other, named) for token in right
    ):
        return _leaves_no_rival_figures(left, right)
    return not paired and (_points_to(left, right, other) or _points_to(right, left, asked))


def _is_clipped(short: Sequence[Token], whole: Sequence[Token]) -> bool:
    """Whether a text only lost its first letter when it was pasted."""
    if (
        len(short) != 1
        or len(whole) != 1
        or short[0].start
        or not whole[0].capitalised
        or short[0].capitalised
    ):
        return False
    return str(short[0].value).removesuffix("s") == str(whole[0].value)[1:]


def _correspond(value: Value, theirs: Value, asked: Asked, other: Asked) -> bool:
    if isinstance(value, str) or type(value) is not type(theirs):
        return False
    if isinstance(value, Period) and isinstance(theirs, Period):
        year = value.year or theirs.year or 2000
        if value.in_year(year) == theirs.in_year(year):
            return True
    return bool(asked.roles(value) & other.roles(theirs))


def _names_its_own(tokens: Sequence[Token], asked: Asked) -> bool:
    return any(isinstance(token.value, str) and token.value in asked.own for token in tokens)


def _is_qualified(tokens: Sequence[Token], asked: Asked) -> bool:
    """Whether new words follow the name. A first name or a team's city would stand before it."""
    after = takewhile(lambda token: token.value not in asked.own, reversed(tokens))
    words = {token.value for token in after if isinstance(token.value, str)}
    return bool(words - asked.said - _NAME_ENDINGS)


def _follows(token: Token, asked: Asked, in_a_name: bool) -> bool:
    """Rules may give in full a name that the question shortens."""
    if token.value in asked.own or token.value in asked.labels:
        return True
    return in_a_name and (token.value in asked.said or (token.capitalised and isinstance(token.value, str)))


def _leaves_no_rival_figures(left: Sequence[Token], right: Sequence[Token]) -> bool:
    """Two dates that restate their questions in different ways differ, though each is in its question."""
    return not all(any(isinstance(token.value, Period) for token in side) for side in (left, right))


def _points_to(pointer: Sequence[Token], written: Sequence[Token], asked: Asked) -> bool:
    """Whether one says "the listed date" where the other writes its own out."""
    return (
        len(pointer) > 1
        and len(written) == 1
        and all(token.value in _POINTERS for token in pointer)
        and (written[0].value in asked.said or "deadline" in asked.roles(written[0].value))
    )


def _number_roles(value: Decimal, level: Decimal) -> set[object]:
    """A spread of -1.5 is "2 or more", so a sign may turn, but only if the other market's turns too."""
    turned = {value * level < 0} if value and level else {True, False}
    return {(role, turn) for role in _size_roles(abs(value), abs(level)) for turn in turned}


def _size_roles(value: Decimal, level: Decimal) -> set[object]:
    roles: set[object] = {("scaled", scale) for scale in _SCALES if value == level.scaleb(scale)}
    if abs(value - level) <= 1:
        roles.add(value - level)
    if value == floor(level) + 1:
        roles.add("next whole number")
    # 70,000.01 and 0.50001 are both the least that is above their strike.
    if 0 < abs(value - level) <= level / 1000 and value % 1:
        roles.add(("a hair over", value > level))
    return roles


def _day_roles(days: tuple[date, date], asked: tuple[date, date]) -> set[object]:
    (first, last), (opens, closes) = days, asked
    tests = {
        "last": last == closes,
        "day before": (opens - last).days == 1,
        "first": first == opens,
        "day after": (first - closes).days == 1,
        "within the month": opens < first and last < closes and opens.month == closes.month,
    }
    return {role for role, holds in tests.items() if holds}
