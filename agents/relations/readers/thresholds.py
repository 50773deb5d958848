"""Markets worded alike but for a level: above, below, reach, dip to, "40+ times"."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.amounts import ANY_AMOUNT, amount, restates
from agents.relations.claims import Bet, Claim, Reader, ladder
from agents.relations.comparisons import DEFERS_LEVEL, Comparison, read_comparison
from agents.relations.paraphrases import with_standard_levels
from agents.relations.phrasebooks.thresholds import PHRASEBOOK
from agents.relations.readers.deadlines import scope
from agents.relations.relation import Relation
from agents.relations.text import (
    blank,
    depends_on_other_rungs,
    fingerprint,
    is_yes_no,
    plain,
    words_only_in_title,
    yes_clause,
)
from agents.relations.undoing import happens_once
from agents.relations.windows import MENTIONS_CREATION, Window, read_timing, since_creation

_AT_ANY_TIME = re.compile(r"\bany (?:\S+ ){0,4}?(?:point|time|day|date|week|month|candle|period)\b|\bever\b")
_HOLDS_THROUGHOUT = re.compile(r"\b(?:stays?|remains?|holds?|throughout|every|all|entire)\b")
_STATES_START = re.compile(rf"\b(?:between|from|since|during|in) {dates.DATE}")
# Dollars are left out, because an index is written both with them and without.
_CURRENCY = re.compile(r"[€£]")
_BY_A_DATE = re.compile(rf"\b(?:by|before) (?:the )?(?:end of )?{dates.DATE}")


def read(market: Market) -> list[Claim]:
    if market.neg_risk_group or not is_yes_no(market) or not market.rules:
        return []
    market = with_standard_levels(market)
    comparison = read_comparison(market)
    if comparison is None or depends_on_other_rungs(market.rules):
        return []
    unlevelled = replace(market, question=blank(plain(market.question), comparison.span, "#"))
    placed = _place_in_time(unlevelled, comparison)
    if placed is None:
        return []
    window, question, rules, title, where = placed
    rules, comparison = _without_level(rules, comparison)
    wording = fingerprint(question), fingerprint(rules), words_only_in_title(market, title)
    currency = "".join(_CURRENCY.findall(plain(market.question)[slice(*comparison.span)]))
    subject: Hashable = (*wording, currency, market.resolution_source, comparison.rises, where)
    return [Claim(Bet.on(market), subject, comparison.range(), comparison.range(), window)]


def _place_in_time(
    market: Market, comparison: Comparison
) -> tuple[Window | None, str, str, str, Hashable] | None:
    """The window, the wording without it, and what else a market must share to be on the same ladder."""
    question, rules, clause = plain(market.question), plain(market.rules), yes_clause(market.rules)
    title = plain(market.title)
    at_any_time = comparison.touches or bool(_AT_ANY_TIME.search(clause))
    by_a_date = bool(_BY_A_DATE.search(question) or _BY_A_DATE.search(clause))
    # A longer window helps "10 or more by June", but not "fewer than 10 by June" or "stays above 10".
    grows_with_time = at_any_time or (by_a_date and comparison.rises)
    lasts = bool(_HOLDS_THROUGHOUT.search(f"{question} {clause}"))
    states_start = bool(_STATES_START.search(clause)) and not MENTIONS_CREATION.search(rules)
    if grows_with_time and not lasts:
        timing = read_timing(market)
        if timing and happens_once(market) and "average" not in clause:
            # Without a word for "at any time", the figure may be read on the deadline itself.
            end = None if at_any_time else timing.window.end
            return timing.window, timing.question, timing.rules, timing.title, (scope(market), end)
        if not states_start:
            window = since_creation(market)
            return (window, question, rules, title, market.event.id) if window else None
    runs_from_listing = (at_any_time or by_a_date or lasts) and not states_start
    return (
        None,
        question,
        rules,
        title,
        (market.event.id, market.game_starts_at, _listed_at(market, runs_from_listing)),
    )


def _listed_at(market: Market, runs_from_listing: bool) -> Hashable:
    """The start that rungs must share, where it matters and nothing says which way."""
    if MENTIONS_CREATION.search(plain(market.rules)):
        return market.created_at or market.id
    if not runs_from_listing:
        return None
    return (market.created_at.date(), market.created_at.hour) if market.created_at else market.id


def _without_level(rules: str, comparison: Comparison) -> tuple[str, Comparison]:
    """The rules with the level left out, and the comparison at the level that they give."""
    if DEFERS_LEVEL.search(rules):
        return rules, comparison
    timed = (found.span() for pattern in (dates.ANY_DAY, dates.ANY_TIME) for found in pattern.finditer(rules))
    in_a_date = {position for span in timed for position in range(*span)}
    levels = []

    def unless_another(found: re.Match[str]) -> str:
        if found.start() in in_a_date or not restates(amount(found[0]), comparison.level):
            return found[0]
        levels.append(amount(found[0]))
        return " # "

    rules = ANY_AMOUNT.sub(unless_another, rules)
    return rules, replace(comparison, level=levels[0]) if levels else comparison


def relate(claims: Sequence[Claim]) -> Iterator[Relation]:
    return ladder(claims, _explain)


def _explain(narrow: Claim, wide: Claim) -> str:
    levels = f"a figure that gets to {_level(narrow)} has got to {_level(wide)}"
    if narrow.window is None or wide.window is None or narrow.window.shares(wide.window):
        return f"Their rules differ only in the level, and {levels}."
    return f"Their rules differ only in level and window, {levels}, and {narrow.window.inside(wide.window)}."


def _level(claim: Claim) -> str:
    level = claim.possibly.low if claim.possibly.rises else claim.possibly.high
    return f"{level.value.normalize():,f} or {'more' if claim.possibly.rises else 'less'}"


READER = Reader("thresholds", read, relate, allows=("time", "start"), phrasebook=PHRASEBOOK)
