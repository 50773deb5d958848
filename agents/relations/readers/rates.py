"""A central bank's cuts and hikes: one meeting's decision, "a cut by June", and a year's count of cuts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import time
from decimal import Decimal
from typing import NamedTuple

from agents.markets.market import Market, Side
from agents.relations import banks, dates
from agents.relations.claims import Bet, Claim, Reader, ladder
from agents.relations.dates import DAY, MONTH, YEAR
from agents.relations.ranges import EVERYTHING, Range, upwards
from agents.relations.readers.brackets import written_range
from agents.relations.relation import Relation
from agents.relations.text import cached, is_yes_no, plain, sentences, yes_clause
from agents.relations.windows import Window, since_creation

_MOVES = r"(?P<move>decreased|lowered|cut|reduced|increased|raised|hiked)"
_BY_A_MEETING = re.compile(
    rf"this market will resolve to yes if the (?P<rate>[a-z' ]{{1,80}}) is"
    rf" {_MOVES}(?: at any (?:point|time))?"
    rf" (?:between (?P<start>{DAY}|market creation),? and|by) (?:the (?:completion|end) of )?"
    r"(?:the |its )?(?P<meeting>[^,;]{1,100}\bmeeting\b[^,;]{0,30}?)(?:,?"
    r" \(?currently scheduled for [\w ,-]{1,40}\)?)?"
)
_MEETING_MONTH = re.compile(rf"({MONTH})(?: \d\d?\b(?: ?- ?\d\d?\b)?)?,?(?: ({YEAR}))?")
_COUNT_QUESTION = re.compile(rf"\b(?:(?P<cuts>cuts?)|hikes?)\b.* in (?P<year>{YEAR})\??$")
_COUNTS_MOVES = re.compile(
    r"\b(?:(?:amount|number) of (?:\w+ ){0,2}(?:cuts|hikes)|exactly \d+ (?:cut|hike)s?|no rate"
    r" (?:cuts|hikes))\b"
)
_IN_STEPS = re.compile(r"\b(?:cuts?|hikes?) \(?of 25 (?:basis points|bps)")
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
    return _decision(market, bank) or _count(market, bank) or _by_a_meeting(market, bank)


def _decision(market: Market, bank: str) -> list[Claim]:
    change = banks.decided_change(market)
    if change is None or (
        change.low.value <= 0 <= change.high.value and not any(edge.nudge for edge in change)
    ):
        return []
    window = _meeting(plain(market.question), market)
    cuts = change.low.value < 0
    steps = max(1, int(abs(change.high.value if cuts else change.low.value) // banks.STEP))
    return [
        Claim(Bet.on(market), Moves(bank, cuts, unscheduled), upwards(steps), None, window)
        for unscheduled in (True, False)
        if window
    ]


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


def _by_a_meeting(market: Market, bank: str) -> list[Claim]:
    found = None if market.neg_risk_group else _BY_A_MEETING.fullmatch(yes_clause(market.rules))
    if found is None or not banks.is_a_policy_rate(found["rate"]) or _taken_back(market.rules):
        return []
    meeting, opening = _meeting(found["meeting"], market), since_creation(market)
    asked = _MEETING_MONTH.search(plain(market.question))
    if not (meeting and opening) or (asked and dates.period(asked[1]).month != meeting.start.month):
        return []
    if found["start"] and dates.ANY_DAY.match(found["start"]):
        days = dates.period(found["start"]).days()
        if days is None:
            return []
        opening = Window(dates.moment(days[0], time.min), None)
    cuts = found["move"] in ("decreased", "lowered", "cut", "reduced")
    subject = Moves(bank, cuts, _counts_unscheduled(market.rules, True))
    return [Claim(Bet.on(market), subject, upwards(1), upwards(1), replace(opening, end=meeting.end))]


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
