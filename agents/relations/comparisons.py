"""The level that a market asks about, and on which side of it the market wins."""

import re
from dataclasses import dataclass
from decimal import Decimal

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.amounts import AMOUNT, amount, amounts
from agents.relations.ranges import Range, downwards, upwards
from agents.relations.text import cached, has_digit, in_order, is_yes_by_default, plain, yes_clause

_UP_BEFORE = r"above|over|at least|(?:more|greater|higher) than|exceeds?|surpass(?:es)?|(?:rise|climb)s? to"
_DOWN_BEFORE = r"below|under|at most|(?:less|fewer|lower) than|(?:dip|fall|drop|sink)s? to"
_UP_AFTER = r"or (?:more|higher|greater|above|longer)"
_DOWN_AFTER = r"or (?:less|fewer|lower|below)"
_IN_QUESTION = re.compile(
    rf"(?:(?P<up>\b(?:{_UP_BEFORE}) |[>≥] ?)|(?P<down>\b(?:{_DOWN_BEFORE}) |[<≤] ?)"
    rf"|(?P<touch>\b(?:reach(?:es)?|hits?|touch(?:es)?) (?:\((?:high|low)\) )?))?(?P<level>{AMOUNT})"
    rf"(?:(?P<up_after>%?\+|[%°cf]{{0,2}}(?: [a-z]+)? {_UP_AFTER}\b)"
    rf"|(?P<down_after>[%°cf]{{0,2}}(?: [a-z]+)? {_DOWN_AFTER}\b))?"
)
# These turn a comparison round, or make a range of it. A higher rank is a lower number.
_CONFOUNDS = re.compile(
    r"\b(?:no|not|never|neither|without|fails?|exactly|but|rank\w*|seed\w*|place|position|pick)\b|n't\b"
    r"|\d[%kmb]? ?(?:-|to|and) ?\$?\d"
)
# Getting further does not help to stay away from a level, to win a race to it, or to be alone there.
_NOT_MONOTONE = re.compile(
    r"\b(?:avoid\w*|prevent\w*|unable|refrain\w*|\d in \d+)\b"
    r"|\b(?:be|is|are|becomes?) (?:the )?(?:first|last|next|only)\b|\bfirst(?: to\b|\?)"
    r"|\b(?:short of|out of the range|denied|the \w+est to|beats? \w+ to|race to|sooner|earlier than)\b|"
    + in_order(r"\b(?:keep|stop|hold)s? ", r"\bfrom \w+ing\b")
)
# In the question, these make the level a path's turning point, or the line of a law and not a measurement:
# a ban for children under 16 covers those under 14.
_ANOTHER_ROLE = re.compile(
    r"\b(?:and then|back (?:above|below|over|under|to)|reclaims?|recovers?|first (?:hit|reach|touch)\w*"
    r"|bans?|banned|appl(?:y|ies) to|exempts?|eligible|allows?|prohibits?|restricts?|requires?"
    r"|miss(?:es)?(?= \$?\d))\b|" + in_order(r"\baverages? ", r" over\b")
)
# The more that get past a level, the less these hold.
_COUNTS_FEW = re.compile(
    r"\b(?:nobody|none|zero|only|a single|just one|(?:more|fewer|less) \w+ than|(?:fewer|less) than [a-z]+)\b"
)
_BEFORE_A_RIVAL = re.compile(rf"\bbefore (?!(?:the )?(?:end of )?(?:~|{dates.DATE}))")
# "5 or higher" is a place in a list, where higher is less, unless something says what it measures.
_BARE_NUMBER = re.compile(r"(?<![\w$€£.,-])\d{1,3} or (?:higher|lower|above|below)\b")
_MEASURE = re.compile(r"\b(?:scores?|rat(?:e|ing)|magnitude|index|price|value|temperature|category|level)\b")
_RANK = re.compile(r"(?:#|\bno\. ?|\bnumber )\d|\b(?:listed|specified) (?:spot|place|position|rank)")
_LEVEL = r"(?= (?:[$€£]?-?\d|the (?:\w+ )?(?:listed|specified|stated|given|named|shown)|that\b|_))"
_UP_IN_RULES = re.compile(
    rf"\b(?:{_UP_AFTER}|at least|(?:more|greater|higher) than|exceeds?|surpass(?:es)?|high price"
    rf"|(?:above|over){_LEVEL})\b"
)
_DOWN_IN_RULES = re.compile(
    rf"\b(?:{_DOWN_AFTER}|at most|(?:less|fewer|lower) than|(?:dip|fall|drop)s? to|low price"
    rf"|(?:below|under){_LEVEL})\b"
)
_NEGATED = re.compile(r"\b(?:not|never|no|fails?)\b|n't\b")
_INCLUSIVE = re.compile(
    rf"\b(?:equal|equals|at least|at most|{_UP_AFTER}|{_DOWN_AFTER}|reaches or|meets or)\b"
)
_ONLY_GROWS = re.compile(r" (?:subscribers|views|downloads|streams|signatures)\b")
_SEASON = re.compile(r"\b20\d\d-(?:20)?\d\d\b|\d ?- ?\d\d?\b(?=,? 20\d\d|\?|$)")
DEFERS_LEVEL = re.compile(
    r"\b(?:listed|specified|stated) (?:price|value|level|amount|number|score|rate|percentage|threshold)"
    r"|\b(?:price|value|level|amount|number|threshold) (?:listed|specified|stated|in the (?:title|question))"
)


@dataclass(frozen=True, slots=True)
class Comparison:
    level: Decimal
    rises: bool
    # The level as the plain question writes it, and where.
    span: tuple[int, int]
    # Whether the question asks about getting there ("reach", "dip to"), not about being there.
    touches: bool

    def range(self, *, strict: bool = False) -> Range:
        return (upwards if self.rises else downwards)(self.level, strict=strict)


def read_comparison(market: Market) -> Comparison | None:
    """The question's one threshold, if the question, the short name and the rules agree on its direction."""
    question = plain(market.question)
    found = _threshold_in(question)
    if found is None:
        return None
    clause = yes_clause(market.rules)
    rises = _direction(found, plain(market.title), clause)
    if rises is None or _NEGATED.search(clause.partition("otherwise")[0]):
        return None
    if is_yes_by_default(market.rules) or _may_run_backwards(found.string, clause):
        return None
    level = amount(found["level"])
    named = amounts(_without_dates(plain(market.title)))
    # A short name with the level rounded or in halves is usual. One with another level is a warning.
    if len(named) == 1 and named[0] not in amounts(question) and abs(abs(named[0]) - abs(level)) > 1:
        return None
    touches = bool(found["touch"]) or (found["up"] or found["down"] or "").endswith(" to ")
    return Comparison(level, rises, found.span("level"), touches)


def includes_its_level(clause: str) -> bool:
    """Whether the clause says "at least" or the like, as opposed to "above"."""
    return bool(_INCLUSIVE.search(clause))


@cached
def _threshold_in(question: str) -> re.Match[str] | None:
    if not has_digit(question):
        return None
    undated = _without_dates(question)
    cues = ("up", "down", "touch", "up_after", "down_after")
    found = [match for match in _IN_QUESTION.finditer(undated) if any(match.group(*cues))]
    return found[0] if len(found) == 1 and not _CONFOUNDS.search(undated) else None


@cached
def _may_run_backwards(question: str, clause: str) -> bool:
    return bool(
        _is_a_race_or_a_rank(question)
        or _is_a_race_or_a_rank(clause)
        or _ANOTHER_ROLE.search(question)
        or _COUNTS_FEW.search(question)
        or _BEFORE_A_RIVAL.search(question)
        or (_BARE_NUMBER.search(question) and not _MEASURE.search(f"{question} {clause}"))
    )


@cached
def _is_a_race_or_a_rank(text: str) -> bool:
    return bool(_NOT_MONOTONE.search(text) or _RANK.search(text))


@cached
def _without_dates(text: str) -> str:
    """The text with its days and seasons overwritten, and all else where it was."""
    for pattern in (dates.ANY_DAY, _SEASON):
        text = pattern.sub(lambda found: "~" * len(found[0]), text)
    return text


def _direction(found: re.Match[str], title: str, clause: str) -> bool | None:
    question = found.string
    up = bool(found["up"] or found["up_after"]) or "(high)" in question or "↑" in title
    down = bool(found["down"] or found["down_after"]) or "(low)" in question or "↓" in title
    rules_up, rules_down = bool(_UP_IN_RULES.search(clause)), bool(_DOWN_IN_RULES.search(clause))
    if rules_up != rules_down:
        up, down = up or rules_up, down or rules_down
    if not (up or down or rules_up) and _ONLY_GROWS.match(question, found.end()):
        return True
    return up if up != down else None
