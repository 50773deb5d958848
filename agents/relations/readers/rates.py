"""A central bank's cuts and hikes: one meeting's decision, "a cut by June", and a year's count of cuts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import time, timedelta
from decimal import Decimal
from typing import NamedTuple

from agents.markets.market import Market, Side
from agents.relations import banks, dates
from agents.relations.claims import Bet, Claim, Reader, ladder
from agents.relations.dates import DAY, MONTH, YEAR
from agents.relations.ranges import EVERYTHING, Range, upwards
from agents.relations.readers.brackets import written_range
from agents.relations.relation import Relation
from agents.relations.text import cached, is_yes_no, plain, sentences, words, yes_clause
from agents.relations.windows import Window, read_timing, since_creation

_DOWN = r"decrease|lower|cut|reduce"
_MOVES = rf"(?:(?P<down>{_DOWN})|increase|raise|hike)(?:e?d|s)?"
_WHEN = r"(?: at any (?:point|time))? (?P<when>(?:between|by|before|at|in|during) [^;]{1,250})"
_MOVED = tuple(
    re.compile(rf"this market will resolve to yes if the {sentence}{_WHEN}")
    for sentence in (
        rf"(?P<rate>[a-z' ]{{1,80}}?) is {_MOVES}",
        rf"(?P<bank>[a-z ]{{1,30}}?) {_MOVES} (?P<rate>[a-z' ]{{0,80}}?(?:rates?|range))",
    )
)
_A_MEETING = (
    r"(?P<meeting>[^,;]{1,100}\bmeeting\b[^,;]{0,30}?)(?:,? \(?currently scheduled for [\w ,-]{1,40}\)?)?"
)
_BY_A_MEETING = re.compile(rf"(?:between (?P<start>{DAY}|market creation),? and|by) {_A_MEETING}")
_AT_A_MEETING = re.compile(rf"at {_A_MEETING}")
_MEETING_WORDS = words(
    "the its s completion end of for meeting scheduled fed federal reserve open market committee fomc"
    " monetary policy"
)
_DATE_WORDS = words("between and by before in during the end of market creation am pm et")
_MEETING_MONTH = re.compile(rf"({MONTH})(?: \d\d?\b(?: ?- ?\d\d?\b)?)?,?(?: ({YEAR}))?")
_COUNT_QUESTION = re.compile(rf"\b(?:(?P<cuts>cuts?)|hikes?)\b.{{0,60}} in (?P<year>{YEAR})\??$")
_COUNTS_MOVES = re.compile(
    r"\b(?:(?:amount|number) of (?:\w+ ){0,2}(?:cuts|hikes)|exactly \d+ (?:cut|hike)s?|no rate"
    r" (?:cuts|hikes))\b"
)
_IN_STEPS = re.compile(r"\b(?:cuts?|hikes?) \(?of 25 (?:basis points|bps)")
_ASKS_HOW_MUCH = re.compile(
    r"%|\b(?:bps|basis|twice|times|cuts\b(?! rates)|hikes\b(?! rates)|again|emergency|first)"
)
_NET = re.compile(
    r"\b(?:net|offset\w*|cancels? out|minus|subtract\w*|reversed|consecutive|first half|quarter)\b"
)
_UNSCHEDULED = re.compile(r"\b(?:emergency|unscheduled|inter-?meeting)\b")
_EXCLUDED = re.compile(r"\b(?:not|only|exclud\w+|ignored)\b")
# A meeting's month is given a window that ends before the month does, as a cut may follow the meeting.
_MEETING_ENDS = time(12)


class Moves(NamedTuple):
    bank: str
    cuts: bool
    # Whether moves between scheduled meetings count.
    unscheduled: bool


def read(market: Market) -> list[Claim]:
    if market.sports_type or not banks.speaks_of_rates(market.rules) or not is_yes_no(market):
        return []
    bank = banks.bank_of(market)
    if bank is None or _NET.search(plain(market.rules)):
        return []
    return _decision(market, bank) or _count(market, bank) or _any_move(market, bank)


def _decision(market: Market, bank: str) -> list[Claim]:
    change = banks.decided_change(market)
    if change is None or (
        change.low.value <= 0 <= change.high.value and not any(edge.nudge for edge in change)
    ):
        return []
    window = _meeting(plain(market.question), market)
    cuts = change.low.value < 0
    steps = max(1, int(abs(change.high.value if cuts else change.low.value) // banks.STEP))
    claim = Claim(Bet.on(market), Moves(bank, cuts, unscheduled=False), upwards(steps), None, window)
    return _at_one_meeting(claim) if window else []


def _count(market: Market, bank: str) -> list[Claim]:
    rules, asked = plain(market.rules), _COUNT_QUESTION.search(plain(market.question))
    if not (asked and market.neg_risk_group and _COUNTS_MOVES.search(rules) and asked["year"] in rules):
        return []
    count, days = written_range(market), dates.Period(int(asked["year"])).days()
    if count is None or days is None or count.low.nudge or count.high.nudge:
        return []
    bet, subject = Bet.on(market), Moves(bank, bool(asked["cuts"]), _counts_unscheduled(market.rules, False))
    year = Window(dates.moment(days[0], time.min), dates.moment(days[1], dates.LAST_MINUTE))
    if count.high.value == 0:
        return [Claim(bet.opposite, subject, upwards(1), upwards(1), year)]
    # Unless the rules count in steps of 25 basis points, a move of 50 may be one cut.
    if not _IN_STEPS.search(rules):
        return []
    if count.rises:
        return [Claim(bet, subject, count, count, year)]
    return [Claim(bet.opposite, subject, EVERYTHING, upwards(count.high.value + 1), year)]


def _any_move(market: Market, bank: str) -> list[Claim]:
    """Read a market on whether the rate moves one way: at a meeting, by a meeting, or by a date."""
    clause = "" if market.neg_risk_group else yes_clause(market.rules)
    found = next(filter(None, (pattern.fullmatch(clause) for pattern in _MOVED)), None)
    if found is None or _taken_back(market.rules) or _ASKS_HOW_MUCH.search(plain(market.question)):
        return []
    if not banks.is_a_policy_rate(f"{found.groupdict().get('bank', '')} {found['rate']}"):
        return []
    bet, once = Bet.on(market), upwards(1)
    subject = Moves(bank, bool(found["down"]), _counts_unscheduled(market.rules, True))
    if named := _AT_A_MEETING.fullmatch(found["when"]):
        meeting = _asked_meeting(named, market)
        return _at_one_meeting(Claim(bet, subject, once, None, meeting)) if meeting else []
    if named := _BY_A_MEETING.fullmatch(found["when"]):
        meeting, opening = _asked_meeting(named, market), _opening(named["start"], market)
        return (
            [Claim(bet, subject, once, once, replace(opening, end=meeting.end))]
            if meeting and opening
            else []
        )
    timing = read_timing(market)
    if (
        timing is None
        or timing.window.end is None
        or words(dates.ANY_DATE.sub("", found["when"])) - _DATE_WORDS
    ):
        return []
    # A meeting's own day is not read. So a date holds only the meetings of earlier months, and lies in none.
    end = timing.window.end
    end -= timedelta(days=(end.month, end.day) != (12, 31))
    return [Claim(bet, subject, EVERYTHING, once, replace(timing.window, end=end))]


def _at_one_meeting(claim: Claim) -> list[Claim]:
    """A scheduled move counts whether or not unscheduled ones do."""
    assert isinstance(claim.subject, Moves)
    return [replace(claim, subject=claim.subject._replace(unscheduled=each)) for each in (True, False)]


def _asked_meeting(named: re.Match[str], market: Market) -> Window | None:
    """The meeting that the rules name, unless they add to it or the question names another."""
    meeting, asked = _meeting(named["meeting"], market), _MEETING_MONTH.search(plain(market.question))
    if meeting is None or words(_MEETING_MONTH.sub("", named["meeting"])) - _MEETING_WORDS:
        return None
    return None if asked and dates.period(asked[1]).month != meeting.start.month else meeting


def _opening(start: str | None, market: Market) -> Window | None:
    if not (start and dates.ANY_DAY.match(start)):
        return since_creation(market)
    days = dates.period(start).days()
    return days and Window(dates.moment(days[0], time.min), None)


def _meeting(text: str, market: Market) -> Window | None:
    """The month of the one meeting that the text names, with the year that the rules give to that month."""
    named = _MEETING_MONTH.findall(text)
    if len(named) != 1:
        return None
    month = dates.period(named[0][0])
    ruled = _MEETING_MONTH.findall(plain(market.rules))
    years = {year for name, year in ruled if dates.period(name) == month and year}
    written = named[0][1] or (years.pop() if len(years) == 1 else "")
    days = month.in_year(int(written)).days() if written else None
    return days and Window(dates.moment(days[0], time.min), dates.moment(days[1], _MEETING_ENDS))


@cached
def _counts_unscheduled(rules: str, if_silent: bool) -> bool:
    said = [sentence for sentence in sentences(rules) if _UNSCHEDULED.search(sentence)]
    return not any(map(_EXCLUDED.search, said)) if said else if_silent


@cached
def _taken_back(rules: str) -> bool:
    """Whether a sentence after the condition makes some moves count for nothing."""
    later = sentences(rules)[sentences(rules).index(yes_clause(rules)) + 1 :]
    return any(re.search(r"\b(?:only|not (?:count|qualify)|at least|must)\b", text) for text in later)


def relate(claims: Sequence[Claim]) -> Iterator[Relation]:
    ends = {claim.bet.outcome.market: claim.window and claim.window.end for claim in claims}
    decisions = {claim.bet.outcome.market for claim in claims if claim.surely is None}
    for relation in ladder(claims, _explain):
        first, second = relation.outcomes
        if (
            first.market in decisions
            and ends[first.market] == ends[second.market]
            and second.side is Side.YES
        ):
            # If that very meeting is long delayed, its decision may count after the other has given up.
            yield replace(relation, if_cancelled=(None, Decimal(0)))
        else:
            yield relation


def _explain(narrow: Claim, wide: Claim) -> str:
    assert isinstance(narrow.subject, Moves)
    assert isinstance(wide.surely, Range)
    moves = "cuts" if narrow.subject.cuts else "hikes"
    return (
        f"Both count one central bank's {moves}: {narrow.possibly} from {narrow.window}"
        f" means {wide.surely} from {wide.window}."
    )


READER = Reader("rates", read, relate, allows=("source", "time", "start", "measure"))
