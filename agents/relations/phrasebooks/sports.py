"""Wording that the phrasebooks of sports markets share: teams, competitions, dates and sources.

<first> and <second> are the teams: as the outcomes list them where those are teams, and otherwise as the
event's title does. <competition> and <stage> are what that title has before and after them.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.games import fixtures
from agents.relations.phrasebook import LINK, NAME, Slots
from agents.relations.text import cached, plain

TEAM = r"(?:the )?(?P<own_team><first>|<second>)"
FIRST, SECOND = r"(?:the )?<first>", r"(?:the )?<second>"
BOTH = rf"(?:{FIRST} and {SECOND}|{SECOND} and {FIRST})"
VERSUS = r"(?:<first> vs\.? <second>|<second> vs\.? <first>)(?: \(w\))?"
LINE = r"(?P<own_line>\d{1,3}\.5)"
COUNT = r"(?P<own_count>\d{1,3})"
RESOLVES = r"(?:this market|the market|each market|it) (?:will (?:also )?resolve|resolves)(?: to)?"
EVEN = rf"{RESOLVES} 50-50"
MINUS, PLUS = rf"\(-{LINE}\)", r"\(\+(?P<own_line2>\d\.5)\)"
MATCH_QUESTION = rf"(?:<competition>: )?{VERSUS}(?: \(bo(?P<own_best_of>[1-9])\)(?: - <stage>)?)?"

YES_NO, TWO_WAY = "yes / no", "<first> / <second>"
OVER_UNDER = rf"over / under|over {LINE} / under (?P<own_line2>\d\.5)"
OTHERWISE_NO = rf"otherwise {RESOLVES} no"
OTHERWISE_UNDER = rf"otherwise {RESOLVES} under"
OTHERWISE_SECOND = rf"otherwise {RESOLVES} <second>"

SCHEDULED = (
    r"(?:initially |originally )?scheduled for (?:(?:mon|tues|wednes|thurs|fri|satur|sun)day )?"
    rf"(?:(?P<stated_day>{dates.MONTH} \d\d?)(?: (?P<stated_year>20\d\d))?|(?P<own_date>20\d\d-\d\d-\d\d))"
    r"(?:(?: at)? (?P<stated_time>\d\d?:\d\d) ?(?P<stated_half_day>[ap]m) et)?"
)
COMPETITION = (
    r"(?:the )?(?P<stated_competition>(?:<competition>|<stage>)(?: qualification)?(?: atp| wta)?"
    rf"|(?P<own_competition_name>{NAME}))"
)
_ROUND = (
    r"(?:(?:upper|lower) bracket )?"
    r"(?:(?:grand |quarter|semi)?finals?|round(?: of)?|winners|elimination|decider|initial|3rd place)"
    r"(?: \d\d?)?"
)
_SPORT = rf"(?P<stated_sport><competition>|(?:table )?tennis|baseball|(?P<own_sport_name>{NAME}))"
_SITE = rf"(?:{LINK}|[a-z0-9-]{{1,40}}(?:\.[a-z]{{2,12}}){{1,3}}(?:/[\w/-]{{0,60}})?)"
SITE = rf"(?P<stated_site>{_SITE})"
SOURCE_FIELD = (r"(?:https?://)?(?:www\.)?(?P<stated_link>[a-z0-9.-]{3,80})(?:/[\w/.-]{0,200})?",)
_ORGANIZERS = "the governing body or event organizers"
_CONSENSUS = "a consensus of credible reporting may"

INTRODUCTIONS = (
    rf"in the (?:upcoming )?(?:{_SPORT} )?game(?: between {BOTH})? {SCHEDULED}",
    rf"in the upcoming (?:{_ROUND} )?match between {BOTH} in {COMPETITION} {SCHEDULED}",
    rf"this (?:market refers (?:to|on)|is a (?:poly)?market on) the {_SPORT}(?: baseball| {_ROUND})?"
    rf" (?:match|game) between {BOTH}(?: in (?:a wtt event|{COMPETITION}))? {SCHEDULED}",
)
SOURCES = (
    r"the (?:primary )?resolution source for this market (?:is|will be) the official (?:final )?statistics"
    rf" of the event as recognized by {_ORGANIZERS}",
    rf"however if (?:{_ORGANIZERS} have not published final match statistics"
    rf"|final official statistics are not published|{SITE} has not published final results)"
    rf" within \d\d? hours after the event's conclusion {_CONSENSUS} be used instead"
    r"(?: including video evidence)?",
    r"the (?:primary )?resolution source(?: for this market)? will be official information from"
    rf" (?:{SITE}|the (?P<stated_tour>atp|wta) tour|the (?P<stated_body>ufc|kbo|mlb|nba|nfl|nhl))",
    r"resolution will be based on official (?:(?P<stated_tour>atp|wta)(?: challenger)?|challenger|grand slam)"
    r"(?: match)? (?:results|statistics)",
    rf"{_CONSENSUS} also be used",
    rf"all markets will settle based on the official final result as recognized by {_ORGANIZERS}",
    r"revisions to officially declared final scores made after market resolution will not be accounted for"
    r" in determining the outcome",
)
# Markets agree on how long they wait for a postponed game, or one may be void while another is settled.
REMAINS_OPEN = (
    r"if the (?:game|match) is postponed (?:this|the) market will (?P<stated_wait>remain open) until"
    r" (?:the (?:game|match) has been|it is) completed"
)
DELAYED = r"delayed beyond (?P<stated_wait>\d\d? days)(?: from the scheduled date)?"
CANCELLED = (
    rf"if the (?:game|match) is canceled entirely with no make-up (?:game|match) {RESOLVES} (?:50-50|no|yes)"
)
UNFINISHED = "if the match begins but is not completed"
MATCH_NOT_PLAYED = (
    r"if the match is canceled (?:\(not played at all(?: for any reason)?\)|before play begins)"
    rf"(?: ends in a tie)? or (?:is )?{DELAYED}"
    rf"(?: without (?:a winner determined|a result|play beginning|commencement))? {EVEN}",
    r"if the match ends in a (?:forfeit disqualification or )?walkover \((?:team|player) withdraws before the"
    rf" start and the other (?:wins|advances) automatically\) {EVEN}",
)
NAME_MATCHING = (
    r"in cases where a team's listed name includes minor discrepancies from the resolution source this market"
    r" will resolve based on the underlying real-world match rather than exact name matching",
    r"recognizable abbreviations alternate or erroneous spellings sponsor tags affiliate or academy"
    r" designations regional identifiers and minor formatting differences will be treated as referring to the"
    r" same team provided the intended team can be clearly and uniquely identified within the relevant"
    r" competition",
    r"if a listed team name has no reasonable connection to any participating team or if it matches or could"
    r" reasonably refer to another team in the same competition such that the intended team cannot be"
    rf" unambiguously determined {EVEN}",
)

_NAMED_IN_QUESTION = re.compile(r"(?:Set 1 Winner: )?([^:]+?) vs\.? ([^:]+)")
_PLAIN_LABELS = frozenset({"yes", "no", "over", "under"})


class Template(NamedTuple):
    """The patterns of one kind of market."""

    question: str
    labels: str
    condition: str
    # What else its rules may say, besides an introduction and sources.
    sentences: Sequence[str]
    # Its short name, where that is not the question or a part of it.
    title: str = ""


def resolves(label: str, condition: str) -> str:
    return rf"{RESOLVES} '?{label}'? if {condition}"


def names(market: Market) -> Mapping[str, str]:
    """The marks of a market's teams, under each name that it gives them, and of its competition."""
    billing = fixtures.billing(market.event.title)
    are_teams = plain(market.labels[0]).partition(" ")[0] not in _PLAIN_LABELS
    if billing is None:
        return dict(zip(market.labels, ("<first>", "<second>"), strict=True)) if are_teams else {}
    if are_teams:
        return _marks(billing, market.labels, by_labels=True)
    short = _NAMED_IN_QUESTION.match(market.question) if "tennis" in market.sports_type else None
    return _marks(billing, (short[1], short[2]) if short else billing.teams, by_labels=False)


@cached
def _marks(billing: fixtures.Billing, written: tuple[str, str], by_labels: bool) -> Mapping[str, str]:
    teams = plain(billing.teams[0]), plain(billing.teams[1])
    places = [fixtures.team_named(plain(name), teams) for name in written]
    marks = ("<second>", "<first>") if by_labels and places[0] == 1 else ("<first>", "<second>")
    # A name that is longer than the title's has words that nothing accounts for.
    short = {
        name: marks[place]
        for name, place in zip(written, places, strict=True)
        if place is not None and len(name) <= len(teams[place])
    }
    context = {billing.competition: "<competition>", billing.stage: "<stage>"}
    return context | dict(zip(billing.teams, marks, strict=True)) | short


def dates_agree(market: Market, slots: Slots) -> bool:
    """Whether a date in figures or a year, which the other markets may not state, is the game's own."""
    start = market.game_starts_at
    days = {str(start.date()), str(start.astimezone(dates.EASTERN).date())} if start else set()
    written = (*slots.get("own_date", ()), *slots.get("stated_year", ()))
    return all(day in market.event.slug or any(each.startswith(day) for each in days) for day in written)


def line_agrees(slots: Slots) -> bool:
    """Whether the rules' count is the first whole number above the question's line."""
    lines, counts = slots.get("own_line", ()), slots.get("own_count", ())
    return all(line == f"{int(count) - 1}.5" for line in lines for count in counts)
