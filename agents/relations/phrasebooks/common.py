"""Phrases that many families of markets use: levels, windows, sources and the closing NO."""

import re

from agents.markets.market import Market
from agents.relations.amounts import amounts
from agents.relations.dates import DATE, MONTH, TIME, YEAR, ZONE
from agents.relations.phrasebook import LINK, MOMENT, NAME, RESOLVES, Slots
from agents.relations.text import words

YES_IF = rf"{RESOLVES} '?yes'? if"
OTHERWISE_NO = rf"otherwise {RESOLVES} '?no'?"
A_LINK = rf"(?: \((?:see:? )?(?P<stated_cited_link>{LINK})\))?"
# A company, an index or a commodity, perhaps with its ticker.
TICKER = r"(?: \((?P<any_ticker_name>[$^]?[a-z0-9.]{1,6})\))?"
ASKED_OF = rf"(?:the )?(?P<asked_name>{NAME}){TICKER}"

_NUMBER = r"-?[$€£]?\d[\d,.]{0,24}(?:[kmbt]|bn| (?:thousand|[mb]illion|trillion))?(?:%|°[cf])?"
_MORE = r"above|over|at least|(?:more|greater|higher) than|exceeds?"
_LESS = r"below|under|at most|(?:less|fewer|lower) than|(?:dip|fall|drop) to"
_TOUCH = r"(?:reach|hit|touch)(?: at least| \((?:high|low)\))?"
_ONWARDS = r"(?:\+| or (?:more|higher|above|less|fewer|lower|below)| \((?:high|low)\))"
LEVEL = rf"(?P<own_asked>(?:(?:{_MORE}|{_LESS}|{_TOUCH}) |[<>≤≥])?{_NUMBER}{_ONWARDS}?)"
RANGE = (
    rf"(?P<own_asked>(?:between )?{_NUMBER}(?: and | to | ?- ?){_NUMBER}"
    rf"|(?:(?:{_MORE}|{_LESS}) |[<>≤≥])?{_NUMBER}{_ONWARDS}?)"
)
LEVEL_TITLES = (rf"(?P<own_titled>(?:[↑↓<>≤≥] ?)?{_NUMBER}(?: ?- ?{_NUMBER}|{_ONWARDS})?)",)

_FIGURE = r"(?:price|value|level|amount|number|score|rate|percentage|threshold)"
_NAMED = r"(?:listed|specified|stated)"
THE_LEVEL = rf"(?:the {_NAMED} {_FIGURE}|the {_FIGURE}(?: {_NAMED})? in the title|(?P<own_ruled>{_NUMBER}))"
_COMPARED = r"above|below|(?:greater|higher|more|lower|less) than"
PASSES = (
    rf"(?:(?P<own_test>(?:(?:equal to|at) or )?(?:{_COMPARED})(?: or equal to)?"
    rf"|at (?:least|most)(?: equal to)?) {THE_LEVEL}"
    rf"|of (?P<own_ruled>{_NUMBER}) (?P<own_test>or (?:higher|lower|more|less)))"
)

_SPAN = r"(?:date range|date|day|week|month)"
IN_TITLE = rf"the (?:{_NAMED} {_SPAN}|{_SPAN}(?: {_NAMED})? in the title)"
_CLOCK = rf"{TIME}(?: {ZONE})?"
_START = rf"(?:{MOMENT}|(?:this )?market(?:'s)? creation|the creation of this market)"
_END = rf"(?:{MOMENT}|(?:{_CLOCK} on )?{IN_TITLE}(?: {TIME})?(?: {ZONE})?)"
BY_A_DEADLINE = rf"(?:(?:by|before|prior to|no later than|on or before) {_END}|between {_START} and {_END})"
IN_A_WINDOW = (
    rf"(?:{BY_A_DEADLINE}|by the (?:final|last) trading day of {DATE}"
    rf"|(?:during|in|on) (?:{DATE}(?: {ZONE})?|{IN_TITLE})"
    rf"(?: \(from {_CLOCK} on the first da(?:y|te) to {_CLOCK} on the"
    rf" last\)| between {_CLOCK} and {_CLOCK})?)"
)
DAYS = rf"{MONTH} \d\d? ?- ?(?:{MONTH} )?\d\d?(?: {YEAR})?"
ASKED_WHEN = rf"(?:(?:by|before|prior to|in|on|during) (?:(?:the )?end of )?{DATE}|(?:from )?{DAYS})"

# Nouns and prepositions that can name a source. None of them can state a condition or point at a level.
SOURCE_WORDS = words(
    "a an the this of for from on at in by under and or with as its specifically namely including official"
    " primary public publicly published reported displayed shown"
    " available currently found here see information"
    " data statements announcements notices results report reports"
    " release website site page chart charts feed"
    " table column leaderboard counter channel dashboard index interval settings selected candle candles"
    " intervals top bar minute daily monthly historical close closing high low settlement price prices rate"
    " rates score futures active month exchange company government operator consensus credible reliable"
    " reporting news media sources source most liquid listing total cases resolution time"
) | {"-", "1m", "1-minute", "one-minute"}
_OR_THE_PRESS = (
    r"(?:;? (?:however|but|though) a (?:wide )?consensus of credible (?:media )?reporting"
    r" (?:will|may|can) (?:also )?(?:be used|suffice))?"
)
# Where to look cannot break a relation, provided that every market looks in the same place.
SOURCES = (
    rf"{LINK}",
    r"(?:(?:the|this market's) (?:primary )?resolution source (?:for this market )?(?:is|will be)"
    rf"|resolution will be based on) (?P<source_words>[^;]{{1,400}}?){_OR_THE_PRESS}",
    r"(?:if|in the event that) the (?:resolution source|counter|relevant figure) (?:becomes|is)"
    r" (?:(?:permanently )?unavailable|not displayed) another "
    r"(?:credible|reliable) source (?:will|may) be used",
)

_UP = re.compile(r"[↑>≥+]|\b(?:above|over|least|more|greater|higher|high|exceeds?)\b")
_DOWN = re.compile(r"[↓<≤]|\b(?:below|under|most|less|fewer|lower|low|dip|fall|drop)\b")
_UNIT = re.compile(r"[€£%]|°[cf]")


def levels_agree(market: Market, slots: Slots) -> bool:
    """Whether the question, the short name and the rules give one level, in one unit, and one direction."""
    asked, titled, ruled = (_text(slots, name) for name in ("own_asked", "own_titled", "own_ruled"))
    if any(
        amounts(text) != amounts(asked) or _units(text) - _units(asked) for text in (titled, ruled) if text
    ):
        return False
    test = _text(slots, "own_test")
    # A bracket has its direction from its short name alone.
    if not test and market.neg_risk_group and _directions(asked) != _directions(titled):
        return False
    return not all(_directions(f"{asked} {titled} {test} {_text(slots, 'own_field')}"))


def _text(slots: Slots, name: str) -> str:
    return " ".join(slots.get(name, ()))


def _units(text: str) -> set[str]:
    return set(_UNIT.findall(text))


def _directions(text: str) -> tuple[bool, bool]:
    return bool(_UP.search(text)), bool(_DOWN.search(text))
