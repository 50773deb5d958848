"""Markets worded alike but for the window in which something must happen: "by June 30", "before 2027"."""

import re
from collections.abc import Hashable, Iterator, Sequence

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.claims import Bet, Claim, Reader, ladder
from agents.relations.paraphrases import gist_of_question, gist_of_rules
from agents.relations.phrasebooks.deadlines import PHRASEBOOK
from agents.relations.ranges import EVERYTHING
from agents.relations.relation import Relation
from agents.relations.text import (
    is_yes_no,
    leans_on_event,
    plain,
    words_only_in_title,
    yes_clause,
)
from agents.relations.undoing import can_be_overshot, happens_once, judged_at_the_end
from agents.relations.windows import YEAR_END, Timing, read_timing

# What these refer to depends on when the market was listed.
_RELATIVE = re.compile(r"\b(?:next|first|upcoming|latest|this (?:week|month|year|season))\b")
# So does "current", unless its end is what is asked: had it changed, the earlier listing would have won.
_CURRENT = re.compile(r"\bcurrent\b(?!.{0,200}\bceases to\b)")


def read(market: Market) -> list[Claim]:
    if market.neg_risk_group or not is_yes_no(market):
        return []
    asked = plain(f"{market.question} {market.title}")
    if not (dates.ANY_DATE.search(asked) or YEAR_END.search(asked)):
        return []
    timing = read_timing(market)
    if timing is None or not _asks_for_its_window(market, timing) or not happens_once(market):
        return []
    if can_be_overshot(timing) or judged_at_the_end(market, timing):
        return []
    subject = (
        gist_of_question(timing.question, yes_clause(timing.rules)),
        gist_of_rules(timing.rules),
        words_only_in_title(market, timing.title),
        market.resolution_source,
        scope(market, timing.question),
    )
    return [Claim(Bet.on(market), subject, EVERYTHING, EVERYTHING, timing.window)]


def _asks_for_its_window(market: Market, timing: Timing) -> bool:
    """Whether the question names the window or, failing that, the short name is its deadline."""
    return "@" in timing.question or (timing.cumulative and timing.title != plain(market.title))


def scope(market: Market, question: str = "") -> Hashable:
    """What else two markets must share, where their wording leans on the event or the day of listing."""
    wording = f"{question or plain(market.question)} {yes_clause(market.rules)}"
    if not (_RELATIVE.search(wording) or _CURRENT.search(wording)):
        return market.event.id if leans_on_event(market) else None
    return market.event.id, market.created_at and market.created_at.date()


def relate(claims: Sequence[Claim]) -> Iterator[Relation]:
    return ladder(claims, _explain)


def _explain(narrow: Claim, wide: Claim) -> str:
    assert narrow.window
    assert wide.window
    return f"Their rules differ only in the window, and {narrow.window.inside(wide.window)}."


READER = Reader("deadlines", read, relate, allows=("time", "start"), phrasebook=PHRASEBOOK)
