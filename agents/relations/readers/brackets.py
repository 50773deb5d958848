"""Neg-risk events whose ranges cover every value, so that one of them must win."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from agents.markets.market import Market
from agents.relations.amounts import AMOUNT, amount, amounts, pair
from agents.relations.cancellation import has_fallback
from agents.relations.claims import Bet, Reader, tie
from agents.relations.phrasebooks.brackets import PHRASEBOOK
from agents.relations.ranges import Edge, Range, between, downwards, upwards
from agents.relations.relation import Kind, Relation
from agents.relations.text import cached, fingerprint, in_order, plain, sentences

_UNIT = r"(?:%|°[cf]?)?"
_TITLE = re.compile(
    rf"(?P<before>[<>≤≥]=?|(?:less|fewer|more|greater) than|under|below|over|above|at least)? ?"
    rf"(?P<first>{AMOUNT}){_UNIT}(?: ?(?:-|to) ?(?P<second>{AMOUNT}){_UNIT})?(?P<plus>\+)?"
    r"(?P<noun>(?: (?!or\b)[a-z]+){0,2})(?: or (?P<after>more|higher|above|greater|less|fewer|lower|below))?"
)
_EDGE_GOES_UP = re.compile(in_order(r"exactly (?:between|on)\b", r"\bhigher (?:range )?(?:bracket|range)"))
_ONE_FIGURE = re.compile(r"\bresolves? (?:according to|based on|to) (?:the|how)\b")
# A margin or a rank belongs to somebody, who may have none.
_CONDITIONAL = re.compile(r"\b(?:margin|win by|wins by|rank|sentenced?|first|next)\b")
_COUNT = re.compile(r"\bresolves? (?:according to|based on|to) the (?:total )?number of\b")
_FRACTIONAL = re.compile(r"\b(?:average|percent\w*|inches|decimal|hours|minutes|half|fraction\w*)\b")
_PROVISO = re.compile(
    r"\b(?:if(?! necessary| needed)|unless|should|in (?:the )?(?:event|case)|provided|failing)\b"
)
# The provisos that still end in a figure: an edge, a longer wait, another source or another day.
_KEEPS_A_FIGURE = re.compile(
    r"exactly (?:between|on)\b|\b(?:remain|stay) open\b|\bbe (?:used|chosen|considered|counted)\b"
    r"|\b(?:use|counts?|still determine)\b|\bresolves? (?:according to|based on|using)\b"
)
_ALL_LOSE = re.compile(
    r"\b(?:void|refund)|\bsettle[sd]? (?:as|to|at) '?no\b|"
    + in_order(
        r"\b(?:all|every|each|no|none of the) (?:brackets?|ranges?|markets?|options?|outcomes?)\b",
        r"\b(?:no|los[et]s?|wins?|pays?)\b",
    )
)


@dataclass(frozen=True, slots=True)
class Bracket:
    bet: Bet
    subject: str
    # None for a market of the event that is no range, or that can be settled without the figure.
    written: Range | None = None
    wording: tuple[bytes, str] = (b"", "")
    # The gap between neighbouring values of the figure, where the rules fix one.
    step: Decimal | None = None
    counts: bool = False
    edge_goes_up: bool = False


def written_range(market: Market) -> Range | None:
    """The range in the market's short name, if its question bears it out."""
    found = _TITLE.fullmatch(plain(market.title))
    if found is None or amount(found["second"] or found["first"]) not in amounts(plain(market.question)):
        return None
    level, before, after = amount(found["first"]), found["before"], found["after"]
    if sum(map(bool, (before, found["second"], found["plus"], after))) > 1:
        return None
    if found["second"]:
        low, high = pair(found["first"], found["second"])
        return between(low, high) if low < high else None
    if found["plus"] or before in ("≥", ">=", "at least") or after in ("more", "higher", "above", "greater"):
        return upwards(level)
    if before in ("≤", "<=") or after:
        return downwards(level)
    if before in (">", "more than", "greater than", "over", "above"):
        return upwards(level, strict=True)
    return downwards(level, strict=True) if before else between(level, level)


def bounds(written: Range, rules: str) -> tuple[Range, Range]:
    """Where a bracket can win and where it must, given that an edge may belong to its neighbour."""
    low, high = written
    goes_up = _edge_goes_up(rules)
    if written.rises:
        return (upwards(low.value) if goes_up else written), written
    if written.falls or low == high:
        return written, (Range(low, Edge(high.value, -1)) if goes_up and written.falls else written)
    return written, Range(Edge(low.value, 0 if goes_up else 1), Edge(high.value, -1))


def read(market: Market) -> list[Bracket]:
    if not market.neg_risk_group:
        return []
    # An augmented event can gain a market that takes the place of one of these.
    bet, written = Bet.on(market), None if market.event.augmented else written_range(market)
    rules = plain(market.rules) if written else ""
    if (
        not _ONE_FIGURE.search(rules)
        or _has_a_way_out(market.rules)
        or _CONDITIONAL.search(plain(market.question))
    ):
        return [Bracket(bet, market.neg_risk_group)]
    noun = _TITLE.sub(r"\g<noun>", plain(market.title)).rstrip("s")
    counts = bool(_COUNT.search(rules)) and not _FRACTIONAL.search(rules)
    step = Decimal(1) if counts else _precision(rules)
    wording = fingerprint(rules), noun
    return [Bracket(bet, market.neg_risk_group, written, wording, step, counts, _edge_goes_up(market.rules))]


@cached
def _has_a_way_out(rules: str) -> bool:
    """Whether every bracket might lose. A proviso that is not understood counts as a way."""
    return has_fallback(rules) or any(
        _ALL_LOSE.search(sentence) or (_PROVISO.search(sentence) and not _KEEPS_A_FIGURE.search(sentence))
        for sentence in sentences(rules)
    )


@cached
def _edge_goes_up(rules: str) -> bool:
    return bool(_EDGE_GOES_UP.search(plain(rules)))


def _precision(rules: str) -> Decimal | None:
    if re.search(r"\b(?:whole (?:degree|number)|nearest (?:degree|integer))", rules):
        return Decimal(1)
    return Decimal("0.1") if re.search(r"\b(?:one|1) decimal (?:point|place)", rules) else None


def relate(brackets: Sequence[Bracket]) -> Iterator[Relation]:
    terms = brackets[0]
    ranges = sorted(bracket.written for bracket in brackets if bracket.written)
    if len(ranges) < len(brackets) or any(bracket.wording != terms.wording for bracket in brackets):
        return
    from_the_bottom = ranges[0].falls or (terms.counts and ranges[0].low == Edge(Decimal(0)))
    if from_the_bottom and ranges[-1].rises and all(_meet(*two, terms) for two in pairwise(ranges)):
        reason = (
            f"These {len(ranges)} ranges of one figure run from {ranges[0]} to {ranges[-1]} "
            "without a gap, so one of them must win."
        )
        yield tie(Kind.EXACTLY_ONE, [bracket.bet for bracket in brackets], reason)


def _meet(lower: Range, upper: Range, terms: Bracket) -> bool:
    top, bottom = lower.high, upper.low
    if top.value == bottom.value:
        return terms.edge_goes_up or not (top.nudge and bottom.nudge)
    return not (top.nudge or bottom.nudge) and bottom.value - top.value == terms.step


READER = Reader("brackets", read, relate, phrasebook=PHRASEBOOK)
