"""The stretch of time in which something must happen for a market to resolve YES."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from enum import Enum, auto

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.dates import DATE, DAY, MONTH, PERIOD, TIME, YEAR, ZONE, Period
from agents.relations.paraphrases import standard_deadlines
from agents.relations.text import blank, cached, plain, yes_clause

SHARED_START = timedelta(hours=1)
_ONE_DAY = timedelta(days=1)

_CREATION = (
    r"(?:(?:the )?(?:time|date|moment) of )?(?:(?:this |the )?market(?:'s)? (?:creation|launch|inception)"
    r"|(?:the )?creation of (?:this|the) market|(?:the time |when )?(?:this|the) market (?:was|is) created)"
)
MENTIONS_CREATION = re.compile(
    r"market(?:'s)? (?:creation|launch|inception|listing|start)"
    r"|(?:creation|start) of (?:this|the) market\b(?!')"
    r"|markets? (?:was |is |were |are |being )?(?:created|added|listed)|\b(?:its|their) creation|from now\b"
)
_SPAN = r"(?:date range|date|day|week|month|year|quarter|period|time ?frame|deadline)"
_IN_TITLE = (
    rf"the (?:(?:specified|listed|stated|given) {_SPAN}"
    rf"|{_SPAN} (?:specified|listed|stated|given|named|shown))"
    r"(?: in (?:the|this market's) (?:title|question))?|the date in the (?:title|question)"
)
_CLOCK_FIRST = rf"(?:{TIME},?(?: {ZONE})?,? (?:on )?)?"
_CLOCK_AFTER = rf"(?:,? (?:at )?\(?{TIME})?(?:,? {ZONE})?\)?"
_LAST_SESSION = (
    r"(?:market close on )?the (?:final|last) (?:(?:trading|business) day|day of trading) (?:of|for) "
)
_START = rf"(?P<start>{_CREATION}|{_CLOCK_FIRST}{DAY}{_CLOCK_AFTER})"
_END = (
    rf"(?P<end>(?:(?:the )?end of |(?P<session>{_LAST_SESSION}))?"
    rf"{_CLOCK_FIRST}(?:{DATE}|{_IN_TITLE}){_CLOCK_AFTER})"
)
_IN_RULES = (
    re.compile(rf"\b(?:between|from) {_START}(?: \(inclusive\))?,? (?:and|to|through|until) {_END}"),
    re.compile(rf"\b(?P<word>by|before) {_END}"),
    re.compile(rf"\b(?:during|in|within|on) (?P<whole>(?:the month of )?{DATE}|{_IN_TITLE})(?:,? {ZONE})?"),
)
_IN_QUESTION = re.compile(
    rf"\b(?:(?:between|from) (?P<first>{DAY}) (?:and|to) (?P<last>{DAY})"
    rf"|(?:from |between )?(?P<opening>{MONTH} \d\d?) ?- ?(?P<closing>(?:{MONTH} )?\d\d?\b(?:,? {YEAR})?)"
    rf"|(?P<word>by|before) (?P<end_of>(?:the )?end of )?(?P<deadline>{DATE})"
    rf"|on (?P<day>{DAY})|(?:in|during) (?P<period>{PERIOD}))"
)
# "In the week before June 30" has a start that moves with its end.
_COUNTED_BACK = re.compile(
    r"(?<!\bany )(?<!\bany trading )\b(?:(?:hour|day|week|month|year)s?|just|shortly|right|directly) before\b"
)
YEAR_END = re.compile(r"\b(?:(?:by|before) (?:(?:the )?end of (?:the |this )?year|year.end|eoy)|this year)\b")


class Start(Enum):
    STATED = auto()
    CREATION = auto()
    # The rules give none. In practice, what happened before the market was created does not count.
    UNSTATED = auto()


@dataclass(frozen=True, slots=True)
class Window:
    start: datetime
    # None where it could not be read. It then stays in the wording that two markets must share.
    end: datetime | None
    basis: Start = Start.STATED
    event: str = ""
    # When its market opened for trading, for a window that starts with the market.
    opened: datetime | None = None

    def within(self, other: "Window") -> bool:
        ends_in_time = self.end <= other.end if self.end and other.end else self.end == other.end
        starts_in_time = other.start <= self.start or self._listed_with(other)
        return ends_in_time and starts_in_time and not self._opened_before(other)

    def shares(self, other: "Window") -> bool:
        return self.within(other) and other.within(self)

    def inside(self, other: "Window") -> str:
        """Why this window is within the other, in words."""
        if other.start <= self.start or not (self.end and other.end):
            return f"the window from {self} lies inside the one from {other}"
        return (
            "both were listed within an hour in one event, with no start in their rules, "
            f"and {_written(self.end)} is no later than {_written(other.end)}"
        )

    def _opened_before(self, other: "Window") -> bool:
        """Whether it starts first if "creation" is taken to mean the opening of trading."""
        # A batch opens in no particular order, so a small difference says nothing.
        own = max(self.opened or self.start, self.start)
        return bool(other.opened and other.opened - own >= SHARED_START)

    def _listed_with(self, other: "Window") -> bool:
        return (
            self.basis is other.basis is Start.UNSTATED
            and self.event == other.event
            and other.start - self.start < SHARED_START
        )

    def __str__(self) -> str:
        if self.start == self.end:
            return _written(self.start)
        start = (
            _written(self.start) if self.basis is Start.STATED else f"its creation on {_written(self.start)}"
        )
        return f"{start} to {_written(self.end) if self.end else 'the deadline'}"


@dataclass(frozen=True, slots=True)
class Timing:
    """A market's window, and its plain wording with the window left out."""

    window: Window
    question: str
    rules: str
    title: str
    # Whether the question or the rules say "by" or "before", which asks whether it has happened yet.
    cumulative: bool
    # Whether the rules name a period ("in Q1") instead of a deadline, so that it may be judged as a whole.
    whole: bool


def since_creation(market: Market) -> Window | None:
    """The window of a market whose rules state no start that could be read."""
    if market.created_at is None:
        return None
    basis = Start.CREATION if MENTIONS_CREATION.search(plain(market.rules)) else Start.UNSTATED
    return Window(market.created_at.astimezone(dates.EASTERN), None, basis, market.event.id, market.opened_at)


def read_timing(market: Market) -> Timing | None:
    """The window in the rules' YES clause, provided that the question does not contradict it."""
    question, clause = standard_deadlines(plain(market.question)), yes_clause(market.rules)
    stated = _stated_window(clause)
    asked = next(reversed(list(_IN_QUESTION.finditer(question))), None)
    if stated is None or dates.ANY_TIME.search(question):
        return None
    last_day = _last_day(stated, asked, market)
    if last_day is None:
        return None
    end = dates.moment(last_day, _clock_in(stated.groupdict().get("end") or "", dates.LAST_MINUTE))
    rules = plain(market.rules).replace(clause, blank(stated.string, stated.span(), _mark(stated)), 1)
    window = _window(stated, asked, end, market, rules)
    if window is None or window.start > end:
        return None
    return Timing(
        window,
        question=blank(question, asked.span(), "@") if asked else _without_year_end(question, last_day),
        rules=_without_day(rules, last_day),
        title=_without_deadline(plain(market.title), last_day),
        cumulative=bool(stated.groupdict().get("word") or (asked and asked["word"])),
        whole="whole" in stated.groupdict(),
    )


@cached
def _stated_window(clause: str) -> re.Match[str] | None:
    clause = standard_deadlines(clause)
    for pattern in _IN_RULES:
        if found := list(pattern.finditer(clause)):
            # Another zone stays in the wording that markets must share, which orders their deadlines.
            # It would not order a stated start and a time of creation.
            comparable = "word" in pattern.groupindex or not dates.OTHER_ZONE.search(clause)
            whole = _fills_its_days(found[0]) and not _COUNTED_BACK.search(clause)
            return found[0] if len(found) == 1 and comparable and whole else None
    return None


def _fills_its_days(stated: re.Match[str]) -> bool:
    """Whether no time of day elsewhere in the clause narrows the window."""
    times = dates.ANY_TIME.findall(blank(stated.string, stated.span(), ""))
    return [dates.clock(text) for text in times] in ([], [time.min, dates.LAST_MINUTE])


def _mark(stated: re.Match[str]) -> str:
    # A month's last session may come days before its end, so such windows compare only with each other.
    return "@ session" if stated.groupdict().get("session") else "@"


def _last_day(stated: re.Match[str], asked: re.Match[str] | None, market: Market) -> date | None:
    parts = stated.groupdict()
    written = dates.ANY_DATE.search(parts.get("end") or parts["whole"])
    if written is None:
        return _deferred_last_day(asked, market) if asked else None
    in_rules, in_question = dates.period(written[0]), _asked_periods(asked)[1] if asked else None
    if in_question and in_question.year:
        in_rules = in_rules.in_year(in_question.year)
    days = _days(in_rules, market)
    if days is None:
        return None
    excludes_it = parts.get("word") == "before" and not re.search(rf"{TIME}|end of", parts["end"])
    last_day = days[0] - _ONE_DAY if excludes_it else days[1]
    return last_day if asked is None or _agrees(asked, last_day) else None


def _deferred_last_day(asked: re.Match[str], market: Market) -> date | None:
    """The last day of a window that the rules leave to the title."""
    last = _asked_periods(asked)[1]
    days = _days(last, market)
    # "By March" may mean its first day or its last.
    if days is None or (asked["word"] == "by" and not (last.day or asked["end_of"])):
        return None
    return days[0] - _ONE_DAY if asked["word"] == "before" and not asked["end_of"] else days[1]


def _agrees(asked: re.Match[str], last_day: date) -> bool:
    for year in (last_day.year, last_day.year + 1):
        if days := _asked_periods(asked)[1].in_year(year).days():
            eve = days[0] - _ONE_DAY
            if last_day == days[1] or (asked["word"] and last_day == eve):
                return True
    return False


def _asked_periods(asked: re.Match[str]) -> tuple[Period, Period]:
    """The first period and the last that the question names."""
    if asked["opening"]:
        closing = asked["closing"]
        month = asked["opening"].split()[0]
        return dates.period(asked["opening"]), dates.period(
            f"{month} {closing}" if closing[0].isdigit() else closing
        )
    last = asked["last"] or asked["deadline"] or asked["day"] or asked["period"]
    return dates.period(asked["first"] or last), dates.period(last)


def _days(written: Period, market: Market) -> tuple[date, date] | None:
    known = dates.dated(written, market)
    return known.days() if known else None


def _window(
    stated: re.Match[str], asked: re.Match[str] | None, end: datetime, market: Market, other_rules: str
) -> Window | None:
    parts = stated.groupdict()
    text = parts.get("start") or parts.get("whole") or ""
    if written := dates.ANY_DATE.search(text):
        first = dates.period(written[0])
    elif parts.get("whole") and asked and not asked["word"]:
        first = _asked_periods(asked)[0]
    else:
        opening = None if parts.get("whole") else since_creation(market)
        return opening and replace(opening, end=end)
    first_day = _first_day(first, end.date(), market)
    # A mention of the market's creation elsewhere may override the stated start.
    if first_day is None or MENTIONS_CREATION.search(other_rules):
        return None
    return Window(dates.moment(first_day, _clock_in(text, time.min)), end)


def _first_day(written: Period, last_day: date, market: Market) -> date | None:
    years = (last_day.year, last_day.year - 1)
    options = {days[0] for year in years if (days := written.in_year(year).days()) and days[0] <= last_day}
    # "December 2 to December 31, 2025", written on December 2, 2024, may mean a month or thirteen.
    if len(options) > 1 and market.created_at and abs(market.created_at.date() - min(options)).days <= 7:
        return None
    return max(options, default=None)


def _clock_in(text: str, default: time) -> time:
    found = dates.ANY_TIME.search(text)
    return dates.clock(found[0]) if found else default


@cached
def _without_day(rules: str, day: date) -> str:
    """The rules with every further mention of the deadline left out."""

    def unless_another(found: re.Match[str]) -> str:
        return "@" if dates.period(found[0]).in_year(day.year).days() == (day, day) else found[0]

    return dates.ANY_DAY.sub(unless_another, rules)


def _without_year_end(question: str, last_day: date) -> str:
    return YEAR_END.sub(" @ ", question) if (last_day.month, last_day.day) == (12, 31) else question


def _without_deadline(title: str, day: date) -> str:
    """The short name without a date that ends on this day, or that the window ends just before."""

    def unless_another(found: re.Match[str]) -> str:
        days = dates.period(found[0]).in_year(day.year).days()
        return "" if days and day in (days[1], days[0] - _ONE_DAY) else found[0]

    return dates.ANY_DATE.sub(unless_another, standard_deadlines(title))


def _written(at: datetime) -> str:
    return f"{dates.MONTHS[at.month - 1].title()} {at.day}, {at.year} {at.hour:02}:{at.minute:02} ET"
