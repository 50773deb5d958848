"""Which game a market is on, who plays in it, and what play counts."""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from agents.markets.market import Market
from agents.relations.games.picks import Game
from agents.relations.text import cached, plain, sentences

# The venue lists a game's markets in several events, whose slugs and titles end in these.
_SIDE_EVENT = re.compile(
    r"(?:-| - )(?:more.markets|exact.score|halftime.result|second.half.result|player.props)$", re.IGNORECASE
)
_BILLING = re.compile(
    r"(?:(?P<competition>.*?): )??(?P<first>(?:(?!: ).)+?) vs?\.? (?P<second>.+?)"
    r"(?: \((?:BO\d|W|[^()]*, [^()]*)\)(?: - (?P<stage>.*))?)?",
    re.IGNORECASE,
)
_NAME_PART = re.compile(r"[^\s/.-]+")
# Words that may stand beside a team's name without being part of it.
_NOT_A_NAME = frozenset(
    ["and", "or", "not", "neither", "nor", "either", "unless", "if", "against", "than", "without", "after"]
)
_BEST_OF = re.compile(r"\(BO([1-9])\)")
_THREE_SET_TOUR = re.compile(r"\bofficial (?:information from the )?(?:wta|atp|challenger|itf)\b")
_FIVE_SET_EVENT = re.compile(r"australian open|roland.garros|french open|wimbledon|u\.?s\.? open|next ?gen")

_ABOUT_PLAY = re.compile(
    r"minutes|regulation|overtime|extra (?:time|innings)|shoot-?out|penalt|exclud|halftime|stoppage time"
    r"|aggregate|\blegs?\b|head start"
)
_NINETY_MINUTES = "the first 90 minutes"
_SHOOTOUT_GOAL = (
    "in the event of a shootout, one goal will be added to the winning team's score "
    "for the purpose of resolution"
)
# Sentences on playing time, each with what it comes to. Overtime counts unless the rules say otherwise.
_PLAY_COUNTED = {
    re.compile(
        r"this market refers only to the outcome within the first 90 minutes of regular play"
        r" plus stoppage time"
        r"|this market will resolve based on the final score of the [^;]+ match(?: originally scheduled for"
        r" [^;]+)?, (?:considering only the result at the end of|counting only) 90 minutes of regulation"
        r" plus stoppage time(?:; extra time and penalty shoot-outs are excluded)?"
        r"|extra time and penalty shoot-outs are excluded"
    ): _NINETY_MINUTES,
    re.compile(
        r"the result will be determined based on the final score including any overtime periods"
        r"(?: and shootouts)?|the entire game including all overtime periods will be considered"
        r"|overtime (?:is included|counts)(?: if played)?"
    ): "",
}
# Sentences that only say again which half a market is on.
_HALF_ONLY = {
    1: re.compile(
        r"this market refers only to the outcome within the first 45 minutes of regular play plus stoppage"
        r" time(?:\.the primary resolution source .*)?"
        r"|the result will be determined based on the score at halftime only"
        r"|if the score is tied at halftime, this market will resolve 50-50"
    ),
    2: re.compile(
        r"this market refers only to the outcome within the second half of regular play plus second-half"
        r" stoppage time|first-half goals, extra time, and penalty shoot-outs are excluded"
    ),
}


class Billing(NamedTuple):
    """The parts of an event's title, as in "Competition: First vs Second (BO3) - Stage"."""

    competition: str
    teams: tuple[str, str]
    stage: str


def game_of(market: Market) -> Game | None:
    """The same for all of a game's events. Its teams are in alphabetical order."""
    event, billed = market.event, billing(market.event.title)
    return _game(event.slug, event.id, market.game_starts_at, billed.teams if billed else market.labels)


@cached
def _game(slug: str, event: str, starts_at: datetime | None, names: tuple[str, str]) -> Game | None:
    first, second = sorted(names, key=plain)
    teams = plain(first), plain(second)
    if teams[0] == teams[1] or teams in (("no", "yes"), ("over", "under")):
        return None
    return Game((_SIDE_EVENT.sub("", slug) or event, starts_at), teams, (first, second))


@cached
def billing(title: str) -> Billing | None:
    found = _BILLING.fullmatch(_SIDE_EVENT.sub("", title))
    if found is None:
        return None
    return Billing(found["competition"] or "", (found["first"], found["second"]), found["stage"] or "")


@lru_cache(maxsize=256)
def team_named(written: str, teams: tuple[str, str]) -> int | None:
    """Which team this is: by its name, a part of it such as a surname, or its name after a city's."""
    for name in (written, written.removeprefix("the ")):
        if name in teams:
            return teams.index(name)
    parts = _parts(written)
    fitting = [team for team, name in enumerate(teams) if _is_same_team(parts, _parts(name))]
    return fitting[0] if len(fitting) == 1 else None


def _parts(name: str) -> list[str]:
    return _NAME_PART.findall(name.removeprefix("the "))


def _is_same_team(written: list[str], name: list[str]) -> bool:
    if len(written) <= len(name):
        return bool(written) and set(written) <= set(name)
    city = written[: -len(name)]
    return written[-len(name) :] == name and len(city) <= 3 and _NOT_A_NAME.isdisjoint(city)


def maps_at_most(market: Market) -> int:
    found = _BEST_OF.search(market.event.title)
    return int(found[1]) if found else 0


def sets_at_most(market: Market) -> int:
    """3 on the tours that play no more. Otherwise 0, which allows for five."""
    rules = plain(market.rules)
    is_five_set_event = _FIVE_SET_EVENT.search(f"{plain(market.event.title)} {rules}")
    return 3 if _THREE_SET_TOUR.search(rules) and not is_five_set_event else 0


def play_counted(rules: str, condition: str, *, margin_only: bool) -> frozenset[str]:
    """What the rules say of which play counts, apart from the market's own condition.

    A shootout's goal changes the total, but no winner and no lead of two.
    """
    stated = filter(None, map(_term, sentences(rules)))
    terms = {term for term in stated if not condition or condition not in term}
    return frozenset(terms - {_SHOOTOUT_GOAL} if margin_only else terms)


def half_of(terms: frozenset[str], half: int) -> frozenset[str] | None:
    """The terms of the games that this half is a part of. None for a first half, which is part of any."""
    others = frozenset(term for term in terms if not _HALF_ONLY[half].fullmatch(term))
    if half == 1:
        return others - {_NINETY_MINUTES} or None
    # Unless the rules say, overtime may or may not belong to a second half.
    return others | {_NINETY_MINUTES if others < terms else "an unspecified second half"}


@cached
def _term(sentence: str) -> str:
    if not _ABOUT_PLAY.search(sentence):
        return ""
    return next((term for known, term in _PLAY_COUNTED.items() if known.fullmatch(sentence)), sentence)
