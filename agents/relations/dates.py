"""Dates and times as markets write them. All are in New York time, as the venue's rules are."""

import re
from calendar import monthrange
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from agents.markets.market import Market

EASTERN = ZoneInfo("America/New_York")
LAST_MINUTE = time(23, 59)

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
YEAR = r"\b20\d\d\b"
_DAY_NUMBER = r"(?:[0-2]?\d|3[01])(?:st|nd|rd|th)?\b(?!:\d)"
# Not the "$30 March" of "dip to $30 March 9-15".
_DAY_FIRST = rf"(?<![\w$.,]){_DAY_NUMBER} {MONTH}(?! {_DAY_NUMBER})"
_AND_YEAR = rf"(?:,? (?:{YEAR}|'\d\d\b))"
DAY = rf"(?:{MONTH}\.? {_DAY_NUMBER}{_AND_YEAR}?|{_DAY_FIRST}{_AND_YEAR}?|{YEAR}[/-]\d\d[/-]\d\d\b)"
PERIOD = rf"(?:(?:{MONTH}|\bq[1-4]\b)(?:(?:,| of)? {YEAR})?|{YEAR}(?![-/%]))"
DATE = rf"(?:{DAY}|{PERIOD})"
TIME = r"\b\d\d?(?::\d\d(?::\d\d)?(?: ?[ap]m)?| ?[ap]m)\b"
ZONE = r"(?:\(e[sd]?t\)|e[sd]?t\b|in the et time ?zone|eastern time)"
OTHER_ZONE = re.compile(r"\b(?:utc|gmt|[pcm][sd]?t|ces?t|bst|[ijk]st|msk|local time)\b")

ANY_DAY = re.compile(DAY)
ANY_DATE = re.compile(DATE)
ANY_TIME = re.compile(TIME)
ANY_YEAR = re.compile(YEAR)
_ANY_MONTH = re.compile(MONTH)


@dataclass(frozen=True, slots=True)
class Period:
    """A day, a month, a quarter or a year. The year may be left for the reader to work out."""

    year: int | None
    month: int = 1
    last_month: int = 12
    day: int | None = None

    def in_year(self, year: int) -> "Period":
        return self if self.year else replace(self, year=year)

    def days(self) -> tuple[date, date] | None:
        """Its first day and its last, unless it lacks a year or is no real date."""
        if self.year is None:
            return None
        try:
            first = date(self.year, self.month, 1 if self.day is None else self.day)
        except ValueError:
            return None
        return first, date(self.year, self.last_month, self.day or monthrange(self.year, self.last_month)[1])


@lru_cache(maxsize=512)
def period(text: str) -> Period:
    """The period in a text that `DATE` matched."""
    if numeric := re.fullmatch(r"(\d{4})[/-](\d\d)[/-](\d\d)", text):
        return Period(int(numeric[1]), int(numeric[2]), int(numeric[2]), int(numeric[3]))
    written_year = re.search(r"(?:\b20|')(\d\d)$", text)
    year = 2000 + int(written_year[1]) if written_year else None
    rest = text[: written_year.start()] if written_year else text
    if quarter := re.match(r"q(\d)", rest):
        return Period(year, 3 * int(quarter[1]) - 2, 3 * int(quarter[1]))
    if name := _ANY_MONTH.search(rest):
        month, day = MONTHS.index(name[0][:3]) + 1, re.search(r"\d+", rest)
        return Period(year, month, month, int(day[0]) if day else None)
    return Period(year)


def clock(text: str) -> time:
    """The minute in a text that `TIME` matched. "24:00" and the like count as the day's last."""
    hour, minute, *_ = (*map(int, re.findall(r"\d+", text)), 0)
    if text.endswith("m") and hour <= 12:
        hour = hour % 12 + (12 if text.endswith("pm") else 0)
    return time(hour, minute) if hour < 24 and minute < 60 else LAST_MINUTE


def moment(day: date, at: time) -> datetime:
    return datetime.combine(day, at, EASTERN)


def dated(written: Period, market: Market) -> Period | None:
    """The period with its year: as written, or else the first such after the market was created."""
    if written.year:
        return written
    if market.created_at is None:
        return None
    created = market.created_at.astimezone(EASTERN).date()
    for year in (created.year, created.year + 1):
        days = written.in_year(year).days()
        if days and days[1] >= created:
            # An end date a whole year later suggests that the next such date is meant.
            doubtful = market.ends_at and market.ends_at.date() >= days[1] + timedelta(days=360)
            # So does one long before it, for a market that was listed just after its date.
            stale = market.ends_at and market.ends_at.date() <= days[1] - timedelta(days=360)
            return None if doubtful or stale else written.in_year(year)
    return None
