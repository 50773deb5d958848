"""A market's text as the panel sees it. It holds no price and no result."""

import re
from datetime import timedelta
from typing import NamedTuple

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.discovery import LONGEST_QUESTION
from agents.relations.text import plain

YEAR_END = re.compile(r"\b(?:end of (?:the )?year|year.end|eoy|this year)\b", re.IGNORECASE)


class Wording(NamedTuple):
    rules: str
    source: str = ""
    question: str = ""
    title: str = ""
    yes_label: str = ""
    no_label: str = ""
    # The years that a date in the question can mean where it gives none, with spaces between.
    years: str = ""

    @classmethod
    def of(cls, market: Market) -> "Wording":
        names = (tidy(name)[:LONGEST_QUESTION] for name in (market.question, market.title, *market.labels))
        question, title, yes_label, no_label = names
        source = tidy(market.resolution_source)
        return cls(tidy(market.rules), source, question, title, yes_label, no_label, _years(market))

    @property
    def names(self) -> tuple[str, ...]:
        """The places where a ladder says what it varies."""
        return self.question, self.title, self.yes_label, self.no_label


def tidy(text: str) -> str:
    lines = text.replace("\0", " ").splitlines()
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def _years(market: Market) -> str:
    if not all(day and 2000 <= day.year <= 3000 for day in (market.created_at, market.ends_at)):
        return ""
    written = dates.ANY_DATE.findall(plain(f"{market.question} {market.title}"[:LONGEST_QUESTION]))
    meant = [dates.dated(dates.period(text), market) for text in written]
    if None in meant:
        return ""
    years = {each.year for each in (*meant, market.ends_at) if each and each.year}
    if market.ends_at and YEAR_END.search(f"{market.question} {market.title}"):
        # New Year's Eve in New York ends in January by the venue's clock.
        years.add((market.ends_at - timedelta(days=1)).year)
    return " ".join(map(str, sorted(years)))
