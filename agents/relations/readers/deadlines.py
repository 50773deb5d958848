"""Markets worded alike but for the window in which something must happen: "by June 30", "before 2027"."""

import re
from collections.abc import Hashable, Iterator, Sequence

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.claims import Bet, Claim, Reader, ladder
from agents.relations.ranges import EVERYTHING
from agents.relations.relation import Relation
from agents.relations.text import (
    fingerprint,
    is_yes_by_default,
    is_yes_no,
    leans_on_event,
    plain,
    words_only_in_title,
    yes_clause,
)
from agents.relations.windows import Timing, read_timing

# More time makes these harder to meet, not easier.
_MUST_LAST = re.compile(
    r"\b(?:no|not|none|nothing|never|neither|fails?|avoids?|survives?|remains?|stays?|still|continues?|keeps?"
    r"|continuously|throughout|uninterrupted|every|exactly|only|without|zero|yet to|unable|intact|maintains?"
    r"|retains?|(?:entire|whole|full) (?:period|time|window|duration|month|year)|at all times"
    r"|(?:is|are|be|go|goes) un(?!(?:veil|seal|bann|lock|cover|seat|block|schedul)ed)[a-z]+(?:ed|en)"
    r"|the same (?:by|in|between)|\w+-free)\b(?! (?:longer|later))|n't\b"
)
# A count can grow past a range, or past a number that has no "or more".
_CLOSED_COUNT = re.compile(
    r"(?<![\w.-])\d[\d,.]*[%kmb]? ?(?:-|to|and) ?\$?\d"
    r"|\b(?:be|have|has|are) (?:\d+|two|three|four|five|six|seven|eight|nine|ten) (?!or\b)(?!.* or more\b)"
)
# "Be profitable" describes a period, where "be arrested" happens in it.
_STATE = re.compile(r"\bbe (?!an? |\w+(?:ed|en)\b|out\b)")
# These judge the window as a whole, so a win in part of it proves nothing.
_TALLIES = re.compile(
    r"\b(?:most|fewer|fewest|less|under|below|average|net|best|worst|top|largest|biggest|highest|lowest|leads?"
    r"|hottest|coldest|warmest|richest|longest|fastest|(?:out|under)performs?|as of)\b"
)
_COMPARES = re.compile(
    r"\b(?:more|than|up|down|higher|lower|increases?|decreases?|gains?|total|change"
    r"|beats?|positive|negative|green|red|rises?|falls?|grows?|exceeds?|above|over)\b"
)
_AT_ANY_TIME = re.compile(r"\b(?:at|for|on) any\b|\bif any\b")
# What these refer to depends on when the market was listed.
_RELATIVE = re.compile(r"\b(?:next|first|upcoming|latest|current|this (?:week|month|year|season))\b")


def read(market: Market) -> list[Claim]:
    question = plain(market.question)
    if market.neg_risk_group or not is_yes_no(market) or not dates.ANY_DATE.search(question):
        return []
    timing = read_timing(market)
    if timing is None or "@" not in timing.question or not happens_once(market):
        return []
    if _CLOSED_COUNT.search(f"{timing.question} {timing.title}") or _judged_at_the_end(market, timing):
        return []
    subject = (
        fingerprint(timing.question),
        fingerprint(timing.rules),
        words_only_in_title(market, timing.title),
        market.resolution_source,
        scope(market),
    )
    return [Claim(Bet.on(market), subject, EVERYTHING, EVERYTHING, timing.window)]


def _judged_at_the_end(market: Market, timing: Timing) -> bool:
    """Whether the window may be judged as a whole, so that a YES in part of it proves nothing."""
    clause = yes_clause(market.rules)
    if _AT_ANY_TIME.search(clause):
        return False
    wording = f"{plain(market.question)} {clause}"
    if _TALLIES.search(wording):
        return True
    return not timing.cumulative and bool(
        timing.whole or _COMPARES.search(wording) or _STATE.search(timing.question)
    )


def happens_once(market: Market) -> bool:
    """Whether YES asks for something to happen, as opposed to not happening or going on."""
    condition = yes_clause(market.rules).partition("otherwise")[0]
    return not (is_yes_by_default(market.rules) or _MUST_LAST.search(f"{plain(market.question)} {condition}"))


def scope(market: Market) -> Hashable:
    """What else two markets must share, where their wording leans on the event or the day of listing."""
    if not _RELATIVE.search(f"{plain(market.question)} {yes_clause(market.rules)}"):
        return market.event.id if leans_on_event(market) else None
    return market.event.id, market.created_at and market.created_at.date()


def relate(claims: Sequence[Claim]) -> Iterator[Relation]:
    return ladder(claims, _explain)


def _explain(narrow: Claim, wide: Claim) -> str:
    assert narrow.window
    assert wide.window
    return f"Their rules differ only in the window, and {narrow.window.inside(wide.window)}."


READER = Reader("deadlines", read, relate, allows=("time", "start"))
