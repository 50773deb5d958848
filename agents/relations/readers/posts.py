"""How many times one account posts in a window: brackets against thresholds, across events."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time
from decimal import Decimal
from typing import NamedTuple

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.amounts import amounts
from agents.relations.claims import Bet, Claim, Reader, ladder, ladder_with_brackets
from agents.relations.comparisons import DEFERS_LEVEL, read_comparison
from agents.relations.dates import DAY, MONTH, TIME, YEAR, ZONE
from agents.relations.ranges import EVERYTHING, Range, between, downwards, upwards
from agents.relations.readers.brackets import bounds, written_range
from agents.relations.relation import Relation
from agents.relations.text import cached, fingerprint, is_yes_no, sentences, words
from agents.relations.windows import Window

_MOMENT = rf"{DAY},?(?: at)? {TIME}(?: {ZONE})?(?: \(noon\))?"
_CONDITION = re.compile(
    r"(?P<opening>this market will resolve (?:according to the number of times|to yes if)|if)"
    r" [a-z. ]{1,40} \((?P<account>@\w{1,30})\),? (?:posts|tweets)(?P<count>(?: [^;]{1,40}?)?)"
    r" on (?P<site>x|truth social)(?P<count_after>(?: [^;]{1,40}?)?)"
    rf" (?:(?:from|between) (?P<start>{_MOMENT}),? (?:to|and) (?P<end>{_MOMENT})"
    rf"|(?:during|in)(?: the month of)? (?P<month>{MONTH},? {YEAR}))(?P<verdict>,? this market will"
    r" resolve to yes)?"
)
_COUNT_WORDS = words(
    "times or more less fewer than at least most over under between and inclusive exactly the"
    " listed specified"
    " number of in title"
)
_STRICT = re.compile(r"\b(?:than|over|under)\b")
_SAYS_NOTHING = re.compile(r"otherwise,? (?:this market|it) will resolve to no$")


class Counter(NamedTuple):
    account: str
    site: str
    # Which posts count, and who counts them.
    fine_print: frozenset[bytes]


def read(market: Market) -> list[Claim]:
    found = _condition(market.rules) if "(@" in market.rules and is_yes_no(market) else None
    if found is None:
        return []
    counts, window = _counts(market, found), _window(market, found)
    if counts is None or window is None:
        return []
    others = frozenset(
        fingerprint(text) for text in sentences(market.rules)[1:] if not _SAYS_NOTHING.match(text)
    )
    # A closed bracket may share its edges with its neighbours.
    surely = counts if counts.rises or counts.falls else bounds(counts, market.rules)[1]
    return [Claim(Bet.on(market), Counter(found["account"], found["site"], others), counts, surely, window)]


@cached
def _condition(rules: str) -> re.Match[str] | None:
    found = _CONDITION.fullmatch(sentences(rules)[0])
    if found is None or (found["opening"] == "if") != bool(found["verdict"]):
        return None
    return found if words(found["count"] + found["count_after"]) <= _COUNT_WORDS else None


def _counts(market: Market, found: re.Match[str]) -> Range | None:
    """The whole numbers with which the market wins, if the rules give the same as its names."""
    stated = found["count"] + found["count_after"]
    if market.neg_risk_group:
        written = written_range(market)
    elif comparison := read_comparison(market):
        written = comparison.range(strict=bool(_STRICT.search(stated)))
    else:
        return None
    if written is None or any(edge.value.is_finite() and edge.value % 1 for edge in written):
        return None
    if found["opening"].endswith("times"):
        agree = bool(market.neg_risk_group) and not stated
    else:
        edges = {edge.value for edge in written if edge.value.is_finite()}
        agree = {*amounts(stated)} == edges or bool(DEFERS_LEVEL.search(stated))
    low, high = (edge.value + edge.nudge for edge in written)
    if not agree:
        return None
    # Halves at the open ends make "at least 300" the exact opposite of "at most 299".
    half = Decimal("0.5")
    if written.rises:
        return upwards(low - half, strict=True)
    return downwards(high + half) if written.falls else between(low, high)


def _window(market: Market, found: re.Match[str]) -> Window | None:
    if found["month"]:
        days = dates.period(found["month"]).days()
        return days and Window(dates.moment(days[0], time.min), dates.moment(days[1], dates.LAST_MINUTE))
    end = _moment(found["end"], market, None)
    start = end and _moment(found["start"], market, end.year)
    return Window(start, end) if start and end and start < end else None


def _moment(text: str, market: Market, year: int | None) -> datetime | None:
    written = dates.period(dates.ANY_DAY.findall(text)[0])
    day = written.in_year(year) if year else dates.dated(written, market)
    days = day.days() if day else None
    return dates.moment(days[0], dates.clock(dates.ANY_TIME.findall(text)[0])) if days else None


def relate(claims: Sequence[Claim]) -> Iterator[Relation]:
    by_window: defaultdict[Window | None, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_window[claim.window].append(claim)
    for same in by_window.values():
        sides = [side for claim in same for side in replace(claim, window=None).with_opposite()]
        yield from ladder_with_brackets(sides, _explain)
    if len(by_window) > 1:
        yield from _across_windows(claims)


def _across_windows(claims: Sequence[Claim]) -> Iterator[Relation]:
    """A count in part of a window is a floor under the count in all of it, which settles its thresholds."""
    floors = []
    for claim in claims:
        for side in claim.with_opposite():
            floor = Range(low=side.possibly.low)
            if floor != EVERYTHING:
                settled = floor if side.possibly.rises and not side.bet.neg_risk_group else None
                floors.append(replace(side, possibly=floor, surely=settled))
    return ladder(floors, _explain)


def _explain(narrow: Claim, wide: Claim) -> str:
    assert isinstance(narrow.subject, Counter)
    counts = f"Both count the posts of {narrow.subject.account}, and a count that is {narrow.possibly}"
    if narrow.window is None or narrow.window == wide.window:
        return f"{counts} is {wide.surely}."
    return f"{counts} from {narrow.window} is {wide.surely} from {wide.window}."


READER = Reader("posts", read, relate, allows=("time", "start", "measure"))
