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
    is_yes_no,
    leans_on_event,
    plain,
    words_only_in_title,
    yes_clause,
)
from agents.relations.undoing import can_be_overshot, happens_once, judged_at_the_end
from agents.relations.windows import read_timing

# What these refer to depends on when the market was listed.
_RELATIVE = re.compile(r"\b(?:next|first|upcoming|latest|current|this (?:week|month|year|season))\b")


def read(market: Market) -> list[Claim]:
    question = plain(market.question)
    if market.neg_risk_group or not is_yes_no(market) or not dates.ANY_DATE.search(question):
        return []
    timing = read_timing(market)
    if timing is None or "@" not in timing.question or not happens_once(market):
        return []
    if can_be_overshot(timing) or judged_at_the_end(market, timing):
        return []
    subject = (
        fingerprint(timing.question),
        fingerprint(timing.rules),
        words_only_in_title(market, timing.title),
        market.resolution_source,
        scope(market),
    )
    return [Claim(Bet.on(market), subject, EVERYTHING, EVERYTHING, timing.window)]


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
