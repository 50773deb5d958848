"""Neg-risk events whose ranges cover every value, so that one of them must win."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from agents.markets.market import Market
from agents.relations import banks
from agents.relations.amounts import AMOUNT, amount, amounts, pair
from agents.relations.cancellation import has_fallback
from agents.relations.claims import Bet, Reader, relation_among
from agents.relations.ordinals import number_of
from agents.relations.phrasebooks.brackets import PHRASEBOOK
from agents.relations.ranges import Edge, Range, between, downwards, upwards
from agents.relations.relation import Kind, Relation
from agents.relations.text import cached, fingerprint, in_order, plain, sentences

_UNIT = r"(?:%|°[cf]?)?"
_TITLE = re.compile(
    rf"(?P<before>[<>≤≥]=?|(?:less|fewer|more|greater) than|under|below|over|above|at least)? ?"
    rf"(?P<first>{AMOUNT}){_UNIT}(?: ?(?:-|to) ?(?P<second>{AMOUNT}){_UNIT})?(?P<plus>\+)?"
    r"(?P<noun>(?: (?!or\b)[a-z]+){0,2})(?: or (?P<after>more|higher|above|greater|less|fewer|lower|below))?"
    r"(?: \(\d{1,4}\+? bps\))?"
)
_IS_A_CHANGE = re.compile(r"\b(?:increase|decrease|bps (?:cut|hike))")
_NO_COUNT = re.compile(r"\b(?:no|zero)\b")
_EDGE_GOES_UP = re.compile(in_order(r"exactly (?:between|on)\b", r"\bhigher (?:range )?(?:bracket|range)"))
_ONE_FIGURE = re.compile(r"\bresolves? (?:according to|based on|to) (?:the|how)\b")
# A margin or a rank belongs to somebody, who may have none.
_CONDITIONAL = re.compile(r"\b(?:margin|win by|wins by|rank|sentenced?|first|next)\b")
_COUNT = re.compile(
    r"\bresolves? (?:according to|based on|to) the (?:total |exact )?(?:number|amount(?= of cuts)) of\b"
)
_FRACTIONAL = re.compile(r"\b(?:average|percent\w*|decimal|half|fraction\w*)\b")
_MEASURED = re.compile(r"\b(?:inches|hours|minutes|seconds)\b")
_PROVISO = re.compile(
    r"\b(?:if(?! necessary| needed)|unless|should|in (?:the )?(?:event|case)|provided|failing)\b"
)
# The provisos that still end in a figure: an edge, a longer wait, another source or another day.
_KEEPS_A_FIGURE = re.compile(
    r"exactly (?:between|on)\b|\b(?:remain|stay) open\b|\bbe (?:used|chosen|considered|counted)\b"
    r"|\b(?:use|counts?|still determine)\b|\bresolves? (?:according to|based (?:solely )?on|using)\b"
    r"|\bbe rounded (?:away from zero|up|down)\b"
)
# A fallback to one of the event's own brackets still leaves a winner.
_NAMES_A_BRACKET = re.compile(
    r"\bresolves? to the (?:lowest|highest|relevant|no change)(?: range)? bracket\b[ )]*$"
    r"|\bbe (?:treated as|considered to be) (?:a )?25 b"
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
    # The sentences that can settle the event without its figure.
    ways_out: tuple[str, ...] = ()
    # The short name of a market that is no range.
    title: str = ""


def written_range(market: Market) -> Range | None:
    """The range in the market's short name, if its question bears it out."""
    found = _TITLE.fullmatch(plain(market.title))
    if found is None or _IS_A_CHANGE.search(found["noun"]):
        return None
    if amount(found["second"] or found["first"]) not in amounts(_NO_COUNT.sub("0", plain(market.question))):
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
    bet = Bet.on(market)
    written = None if market.event.augmented else written_range(market) or banks.decided_change(market)
    rules = plain(market.rules) if written else ""
    if not _ONE_FIGURE.search(rules) or _CONDITIONAL.search(plain(market.question)):
        return [Bracket(bet, market.neg_risk_group, title="" if market.event.augmented else market.title)]
    title = _TITLE.fullmatch(plain(market.title))
    noun = title["noun"].rstrip("s") if title and not _IS_A_CHANGE.search(title["noun"]) else ""
    counts = _counts_things(market.rules)
    step = Decimal(1) if counts else _precision(rules)
    terms = (fingerprint(rules), noun), step, counts, _edge_goes_up(market.rules), _ways_out(market.rules)
    return [Bracket(bet, market.neg_risk_group, written, *terms)]


@cached
def _ways_out(rules: str) -> tuple[str, ...]:
    """The sentences by which every range might lose. A proviso that is not understood counts as one."""
    return tuple(filter(_is_a_way_out, sentences(rules)))


def _is_a_way_out(sentence: str) -> bool:
    if _NAMES_A_BRACKET.search(sentence):
        return False
    open_proviso = _PROVISO.search(sentence) and not _KEEPS_A_FIGURE.search(sentence)
    return bool(open_proviso or _ALL_LOSE.search(sentence) or has_fallback(sentence))


@cached
def _edge_goes_up(rules: str) -> bool:
    return bool(_EDGE_GOES_UP.search(plain(rules)))


@cached
def _counts_things(rules: str) -> bool:
    """Whether the figure is a whole number. Elsewhere in the rules, a unit of time says nothing of that."""
    counting = next((text for text in sentences(rules) if _COUNT.search(text)), "")
    counted = re.split(r" (?:in|within|during) the first ", counting)[0]
    return bool(counting) and not (_MEASURED.search(counted) or _FRACTIONAL.search(plain(rules)))


@cached
def _precision(rules: str) -> Decimal | None:
    if banks.rounds_to_steps(rules):
        return banks.STEP
    if re.search(r"\b(?:whole (?:degree|number)|nearest (?:degree|integer))", rules):
        return Decimal(1)
    if "rounded to the nearest 25 basis points" in rules:
        return Decimal("0.25")
    places = re.search(r"\b(one|1|two|2) decimal (?:point|place)", rules)
    return places and Decimal(1).scaleb(-number_of(places[1]))


def relate(brackets: Sequence[Bracket]) -> Iterator[Relation]:
    ranges = sorted(bracket.written for bracket in brackets if bracket.written)
    terms = next((bracket for bracket in brackets if bracket.written), None)
    if terms is None or any(bracket.wording != terms.wording for bracket in brackets if bracket.written):
        return
    # Each way out must end in a market of the event, such as "No IPO", and each such market be a way out.
    others = [plain(bracket.title) for bracket in brackets if not bracket.written]
    if {text.rpartition(" will resolve to ")[2] for text in terms.ways_out} != {*others}:
        return
    from_the_bottom = ranges[0].falls or (terms.counts and ranges[0].low == Edge(Decimal(0)))
    if from_the_bottom and ranges[-1].rises and all(_meet(*two, terms) for two in pairwise(ranges)):
        reason = (
            f"These {len(ranges)} ranges of one figure run from {ranges[0]} to {ranges[-1]} "
            f"without a gap{', and the event lists each case without a figure' * bool(others)}, "
            "so one market must win."
        )
        yield relation_among(Kind.EXACTLY_ONE, [bracket.bet for bracket in brackets], reason)


def _meet(lower: Range, upper: Range, terms: Bracket) -> bool:
    top, bottom = lower.high, upper.low
    if top.value == bottom.value:
        return terms.edge_goes_up or not (top.nudge and bottom.nudge)
    return not (top.nudge or bottom.nudge) and bottom.value - top.value == terms.step


READER = Reader("brackets", read, relate, phrasebook=PHRASEBOOK)
