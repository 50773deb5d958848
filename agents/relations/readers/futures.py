"""A future's settlement price on a month's last session, against whether any settlement hit a level."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import time, timedelta
from typing import NamedTuple

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.amounts import AMOUNT, amount
from agents.relations.claims import Bet, Claim, Reader, ladder
from agents.relations.comparisons import includes_its_level, read_comparison
from agents.relations.phrasebook import unknown_sentences
from agents.relations.phrasebooks.futures import PHRASEBOOK
from agents.relations.ranges import Range
from agents.relations.readers.brackets import bounds, written_range
from agents.relations.relation import Relation
from agents.relations.text import cached, is_yes_no, plain, sentences, words
from agents.relations.windows import Window, read_timing

_PRICE = (
    r"the official (?:cme )?settlement price (?:for|of) the active month(?: \(front month\))?"
    r" of (?P<name>[a-z ]{1,40}?)(?: \([a-z]{1,4}\))? futures"
)
_PASSES = (
    r" is (?P<test>(?:equal to or |at or )?(?:above|below|(?:higher|greater|lower|less) than)|at"
    r" least|at most)"
    rf" (?:the (?:listed|specified) price|(?P<level>{AMOUNT}))"
)
_LAST_SESSION = rf"{_PRICE} on the (?:final|last) trading day of (?P<month>{dates.MONTH},? {dates.YEAR})"
_BRACKET = re.compile(rf"this market will resolve (?:according to|based on) {_LAST_SESSION}")
_THRESHOLD = re.compile(rf"this market will resolve to yes if {_LAST_SESSION}{_PASSES}")
_WINDOW = r"(?: (?:by|before|between|from|in|during) [^;]{1,80}?)?"
_HIT = re.compile(
    rf"this market will resolve to yes if,? on any trading day{_WINDOW},?"
    rf" {_PRICE}{_PASSES}(?P<after>{_WINDOW})"
)
_WINDOW_WORDS = words(
    "by before between from in during and to the final last trading day of market creation pm et"
)
# Holidays can move the last session, and a session without a price falls back on the one before.
_LAST_WEEK = timedelta(days=6)


class Contract(NamedTuple):
    name: str
    # Whether the claim is that a settlement got up to a level, as opposed to down to one.
    rises: bool
    # Which month is active, and the sentences that are not known. Related markets must share them.
    fine_print: frozenset[str]


def read(market: Market) -> list[Claim]:
    if "ettlement price" not in market.rules or not is_yes_no(market):
        return []
    found = _condition(market.rules)
    if found is None or found["name"] not in plain(market.question):
        return []
    ranges = _ranges(market, found)
    if ranges is None:
        return []
    contract = Contract(found["name"], ranges[0].rises, _fine_print(market.rules))
    claim = Claim(Bet.on(market), contract, *ranges)
    if found.re is not _HIT:
        return _on_the_last_session(claim, contract, found["month"])
    timing = None if market.neg_risk_group else read_timing(market)
    return [replace(claim, window=timing.window)] if timing else []


@cached
def _condition(rules: str) -> re.Match[str] | None:
    first = sentences(rules)[0]
    if hit := _HIT.fullmatch(first):
        around = first[first.index("trading day") : hit.start("name")].rpartition("the official")[0]
        window = dates.ANY_DATE.sub(" ", around + hit["after"])
        return hit if words(window) <= _WINDOW_WORDS else None
    return _BRACKET.fullmatch(first) or _THRESHOLD.fullmatch(first)


@cached
def _fine_print(rules: str) -> frozenset[str]:
    first, *others = sentences(rules)
    active = (text.partition("the active month is")[2] for text in others)
    return frozenset({*unknown_sentences(rules, PHRASEBOOK), *active} - {first, ""})


def _ranges(market: Market, found: re.Match[str]) -> tuple[Range, Range] | None:
    if found.re is _BRACKET:
        written = written_range(market) if market.neg_risk_group else None
        return written and bounds(written, market.rules)
    comparison = read_comparison(market)
    if not comparison or (found["level"] and amount(found["level"]) != comparison.level):
        return None
    values = comparison.range(strict=not includes_its_level(found["test"].replace("at or", "equal")))
    return (values, values) if values else None


def _on_the_last_session(claim: Claim, contract: Contract, month: str) -> list[Claim]:
    """What each side of the market proves of the highest and the lowest settlement of that week."""
    days = dates.period(month).days()
    assert days
    window = Window(dates.moment(days[1] - _LAST_WEEK, time.min), dates.moment(days[1], dates.LAST_MINUTE))
    return [
        Claim(side.bet, contract._replace(rises=rises), reached, None, window)
        for side in claim.with_opposite()
        for rises, reached in ((True, Range(low=side.possibly.low)), (False, Range(high=side.possibly.high)))
        if reached != Range()
    ]


def relate(claims: Sequence[Claim]) -> Iterator[Relation]:
    # `thresholds` relates the hits to each other.
    hits = {claim.bet.outcome.market for claim in claims if claim.surely}
    return (relation for relation in ladder(claims, _explain) if not hits.issuperset(relation.markets))


def _explain(narrow: Claim, wide: Claim) -> str:
    assert isinstance(narrow.subject, Contract)
    return (
        f"Both go by the settlement price of {narrow.subject.name} futures, and a last session that is"
        f" {narrow.possibly} is a session that is {wide.surely} from {wide.window}."
    )


READER = Reader("futures", read, relate, allows=("time", "start", "measure"), phrasebook=PHRASEBOOK)
