"""Markets worded alike but for a level: above, below, reach, dip to, "40+ times"."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.amounts import ANY_AMOUNT, amount, restates
from agents.relations.claims import Bet, Claim, Reader, ladder
from agents.relations.comparisons import DEFERS_LEVEL, Comparison, read_comparison
from agents.relations.readers.deadlines import happens_once, scope
from agents.relations.relation import Relation
from agents.relations.text import blank, fingerprint, is_yes_no, plain, words_only_in_title, yes_clause
from agents.relations.windows import MENTIONS_CREATION, Window, read_timing, since_creation

_AT_ANY_TIME = re.compile(r"\b(?:any|ever)\b")
_HOLDS_THROUGHOUT = re.compile(r"\b(?:stays?|remains?|holds?|throughout|every|all|entire|average)\b")
_BY_A_DATE = re.compile(rf"\b(?:by|before) (?:the )?(?:end of )?{dates.DATE}")


def read(market: Market) -> list[Claim]:
    if market.neg_risk_group or not is_yes_no(market) or not market.rules:
        return []
    comparison = read_comparison(market)
    if comparison is None:
        return []
    unlevelled = replace(market, question=blank(plain(market.question), comparison.span, "#"))
    placed = _place_in_time(unlevelled, comparison)
    if placed is None:
        return []
    window, question, rules, where = placed
    rules, comparison = _without_level(rules, comparison)
    wording = fingerprint(question), fingerprint(rules), words_only_in_title(market)
    subject = (*wording, market.resolution_source, comparison.rises, where)
    return [Claim(Bet.on(market), subject, comparison.range(), comparison.range(), window)]


def _place_in_time(market: Market, comparison: Comparison) -> tuple[Window | None, str, str, Hashable] | None:
    """The window, the wording without it, and what else a market must share to be on the same ladder."""
    question, rules, clause = plain(market.question), plain(market.rules), yes_clause(market.rules)
    at_any_time = comparison.touches or bool(_AT_ANY_TIME.search(clause))
    by_a_date = bool(_BY_A_DATE.search(question) or _BY_A_DATE.search(clause))
    # A longer window helps "10 or more by June", but not "fewer than 10 by June" or "stays above 10".
    grows_with_time = at_any_time or (by_a_date and comparison.rises)
    if grows_with_time and not _HOLDS_THROUGHOUT.search(f"{question} {clause}"):
        timing = read_timing(market)
        if timing and happens_once(market):
            # Without a word for "at any time", the figure may be read on the deadline itself.
            end = None if at_any_time else timing.window.end
            return timing.window, timing.question, timing.rules, (scope(market), end)
        if not (dates.ANY_DAY.search(clause) and "between" in clause) or MENTIONS_CREATION.search(rules):
            window = since_creation(market)
            return window and (window, question, rules, market.event.id)
    listed_at = market.created_at if MENTIONS_CREATION.search(rules) else None
    return None, question, rules, (market.event.id, market.game_starts_at, listed_at)


def _without_level(rules: str, comparison: Comparison) -> tuple[str, Comparison]:
    """The rules with the level left out, and the comparison at the level that they give."""
    if DEFERS_LEVEL.search(rules):
        return rules, comparison
    kept = [found.span() for pattern in (dates.ANY_DAY, dates.ANY_TIME) for found in pattern.finditer(rules)]
    level = comparison.level
    for found in reversed(list(ANY_AMOUNT.finditer(rules))):
        in_a_date = any(start <= found.start() < end for start, end in kept)
        if restates(amount(found[0]), comparison.level) and not in_a_date:
            rules, level = blank(rules, found.span(), "#"), amount(found[0])
    return rules, replace(comparison, level=level)


def relate(claims: Sequence[Claim]) -> Iterator[Relation]:
    return ladder(claims, _explain)


def _explain(narrow: Claim, wide: Claim) -> str:
    levels = f"a figure that gets to {_level(narrow)} has got to {_level(wide)}"
    if narrow.window is None or narrow.window == wide.window:
        return f"Their rules differ only in the level, and {levels}."
    return (
        f"Their rules differ only in level and window, {levels}, "
        f"and the window from {narrow.window} counts as inside the one from {wide.window}."
    )


def _level(claim: Claim) -> str:
    level = claim.possibly.low if claim.possibly.rises else claim.possibly.high
    return f"{level.value.normalize():,f} or {'more' if claim.possibly.rises else 'less'}"


READER = Reader("thresholds", read, relate, allows=("time", "start"))
