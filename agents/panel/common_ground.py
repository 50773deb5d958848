"""Compares markets of different families, on the few facts that differently worded rules can both state."""

import re
from collections.abc import Collection
from functools import lru_cache

from agents.panel.differences import Difference
from agents.panel.sources import SITE, site_name
from agents.panel.tokens import Value, values
from agents.panel.wording import Wording
from agents.relations import dates
from agents.relations.claims import Term
from agents.relations.dates import Period

_PATTERNS: dict[str, tuple[Term, re.Pattern[str]]] = {
    "site": ("source", SITE),
    "zone": ("time", re.compile(rf"\be[sd]?t\b|{dates.OTHER_ZONE.pattern}")),
    "hour": ("time", dates.ANY_TIME),
    "fixture": ("time", re.compile(rf"(?<=scheduled for ){dates.DAY}")),
    "length": ("time", re.compile(r"\b\d+[- ]minutes?\b")),
    "extension": (
        "time",
        re.compile(r"\b(?:not includ|includ|exclud|plus)\w* (?:any )?(?:overtime|extra time|stoppage time)"),
    ),
}


@lru_cache(maxsize=1024)
def conflicts(mine: Wording, theirs: Wording, terms: tuple[str, ...]) -> tuple[Difference, ...]:
    """The facts that both state, and state differently. Silence contradicts nothing."""
    found = []
    for fact, (term, _) in _PATTERNS.items():
        own, other = _stated(mine, fact), _stated(theirs, fact)
        if term in terms and own and other and not own.keys() & other.keys():
            found.append(Difference(term, ", ".join(own.values()), ", ".join(other.values())))
    return tuple(found)


def stated_facts(wording: Wording, terms: Collection[str]) -> set[str]:
    """The kinds of fact on these terms that a market states. Nearly all say "11:59 PM ET", so that is out."""
    return {
        fact
        for fact, (term, _) in _PATTERNS.items()
        if term in terms and fact != "zone" and _stated(wording, fact).keys() - {(dates.LAST_MINUTE,)}
    }


def excerpt(wording: Wording, terms: Collection[str]) -> str:
    """What a market says on these terms."""
    stated = (_stated(wording, fact) for fact, (term, _) in _PATTERNS.items() if term in terms)
    return "; ".join(words for each in stated for words in each.values())


def _stated(wording: Wording, fact: str) -> dict[tuple[Value, ...], str]:
    text = f"{wording.rules}\n{wording.source}"
    pattern = re.compile(_PATTERNS[fact][1].pattern, re.IGNORECASE)
    return {_meaning(fact, found[0].lower()): found[0] for found in pattern.finditer(text)}


def _meaning(fact: str, words: str) -> tuple[Value, ...]:
    match fact:
        case "site":
            return site_name(words)
        case "zone":
            return (re.sub(r"(?<=^[epcm])[sd](?=t$)", "", words),)
        case "fixture":
            day = dates.period(words)
            return (Period(None, day.month, day.month, day.day),)
        case "extension":
            counts = not words.startswith(("not", "exclud"))
            return "with" if counts else "without", "stoppage" if "stoppage" in words else "overtime"
        case _:
            return values(words)
