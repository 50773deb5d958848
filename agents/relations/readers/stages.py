"""How far one entrant gets in one competition: winner, finalist, top 4, third place, division winner."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from enum import Enum, auto
from itertools import permutations
from typing import NamedTuple

from agents.markets.market import Market
from agents.relations import competitions, dates
from agents.relations.claims import Bet, Reader, implication, relation_among
from agents.relations.competitions import KNOCKOUT, WON_BY_THE_TABLE, WON_IN_PLAYOFFS, bare_name
from agents.relations.conditions import asks_for_more
from agents.relations.entrants import entrant
from agents.relations.ordinals import NUMBER, ORDINAL, number_of
from agents.relations.paraphrases import as_a_will_question
from agents.relations.phrasebooks.stages import PHRASEBOOK
from agents.relations.relation import Kind, Relation
from agents.relations.text import cached, is_yes_no, plain, words

# Any number above the rounds, and any place below those that a market names.
_MANY = 999
# How many entrants get this far.
_ROUNDS = {"final": 2, "semifinal": 4, "quarterfinal": 8, "round of 16": 16, "round of 32": 32}
_ROUND = r"(?P<round>final|semifinal|quarterfinal|round of (?:16|32)|playoff|knockout (?:stage|round))s?"
_GETS_TO = r"(?:(?:make it|advance|progress|get|go through) to|reach|make|qualify for|(?:play|appear|be) in)"
_ENDS = r"(?:finish|be|place|end(?: up)?|come)(?: in| inside| within| among)?(?: the)?"
_AT = r"(?:at|in|of)"
_QUESTION = re.compile(
    r"^will (.+?) ((?:win|lift|claim|be|become|reach|make|advance|progress|get|go|qualify|play|appear|finish"
    r"|place|end|come|have|clinch|secure|earn) .+)"
)
_FEATS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"{_GETS_TO} (?P<what>.+) {_ROUND}",
        rf"{_GETS_TO} the {_ROUND} {_AT} (?P<what>.+)",
        rf"(?:clinch|secure|earn) an? (?P<what>.+) {_ROUND} (?:spot|berth|place)",
        rf"be an? {_ROUND}ist {_AT} (?P<what>.+)",
        rf"{_ENDS} top[ -](?P<top>{NUMBER}) {_AT} (?P<what>.+)",
        rf"{_ENDS} (?P<what>.+) top[ -](?P<top>{NUMBER})",
        rf"have a top[ -](?P<top>{NUMBER}) finish {_AT} (?P<what>.+)",
        rf"finish on the (?P<podium>podium) {_AT} (?P<what>.+)",
        rf"{_ENDS} (?P<place>{ORDINAL}|last|bottom)(?: place)? {_AT} (?P<what>.+)",
        r"finish with the (?P<record>best) record in (?P<what>.+)",
        r"finish as the (?P<record>#1) seed in (?P<what>.+) (?:eastern|western) conference",
        r"qualify for (?P<qualifies>)(?P<what>.*\bworld cup)",
        rf"{_GETS_TO} (?P<plays_in>)(?P<what>.*\b(?:world series|super bowl)(?: \w+)?)",
        r"(?:win|lift|claim|(?:be|become|be crowned)(?: the)? (?:champions?|winners?) of) (?P<what>.+)",
        r"(?:be crowned|be|become) (?P<what>.+) (?:champions?|winners?)",
    )
)
# In these leagues, the title and a place in the final have names of their own.
_TITLES = {
    **dict.fromkeys(("nba finals", "nba championship"), "nba"),
    **dict.fromkeys(("nhl stanley cup", "stanley cup"), "nhl"),
    **dict.fromkeys(("mlb world series", "world series"), "mlb"),
    **dict.fromkeys(("super bowl", "nfl championship", "nfl league championship"), "nfl"),
}
_NUMBERED_BOWL = re.compile(r"(?<=super bowl) [lxvi]+$")
_CONFERENCE = re.compile(r"(?:(nba|nhl) )?(?:eastern|western) conference(?: finals?)?")
_SIDES = {
    "mlb": re.compile(r"(?:national league|american league|[an]l) (?:championship series|pennant)|[an]lcs"),
    "nfl": re.compile(r"(?:nfl )?[an]fc championship(?: game)?"),
}
# A division's winner is sure of the playoffs in these leagues, but not in the NBA.
_DIVISIONS = {
    "nhl": re.compile(r"(?:nhl )?(?:atlantic|metropolitan|central|pacific) division"),
    "mlb": re.compile(
        r"(?:mlb )?(?:[an]l|national league|american league) (?:east|central|west)(?: division)?"
    ),
    "nfl": re.compile(r"(?:nfl )?[an]fc (?:east|north|south|west)(?: division)?"),
}
# A place in a group or a poll says nothing of who wins in the end.
_ANOTHER_CONTEST = re.compile(
    r"\b(?:phase|group|qualifying|televote|jury|poll|promotion|relegation|matchday|matchweek|halfway"
    r"|(?:first|second|third) round|round \d|not|fails?|any (?:point|time)|as of|plays(?! in)|ends"
    r" (?:its|their))\b"
    rf"|\bby {dates.DAY}"
)
# All that it takes to name a feat. Any other word may be a further condition.
_PLAIN_WORDS = words(
    "team club player driver country nation national side individual win wins won winner winners champion"
    " champions championship title trophy crowned declared lift lifts reach reaches make makes"
    " advance advances"
    " progress progresses qualify qualifies play plays appears clinch clinches spot berth finish"
    " finishes ends"
    " places place positions position within among as one top first second third fourth fifth two"
    " three four five"
    " six eight ten twenty st nd rd th last bottom final finals finalist semi semifinal semifinals quarter"
    " quarterfinal quarterfinals round playoff playoffs postseason game match league conference division"
    " standings table classification leaderboard end season during regular tournament competition"
    " race singles"
    " including ties tiebreakers per rules best record points by with highest scoring candidates scheduled"
    " published following conclusion teams"
)
_A_TABLE = re.compile(r"\b(?:standings|table)\b")
_VERBS = re.compile(r"\b(?:wins?|winners?|champions?|crowned|lifts|finishes (?:first|1st|top of))\b")


class Scale(Enum):
    """Rounds of a knockout, places in a ranking and honours of a regular season do not compare."""

    TITLE = auto()
    ROUND = auto()
    PLACE = auto()
    SEASON = auto()


class Feat(NamedTuple):
    competition: str
    name: str
    scale: Scale
    # The entrant is among this many, and no better placed than `best`.
    among: int
    best: int = 1


class Entry(NamedTuple):
    entrant: str
    competition: str
    year: int
    by_the_table: bool
    # What else tells two contests or two results apart.
    terms: Hashable


@dataclass(frozen=True, slots=True)
class Stage:
    bet: Bet
    subject: Entry
    feat: Feat
    counts_ties: bool
    # The day after which the market gives up waiting and resolves NO.
    cut_off: date

    def implies(self, other: "Stage") -> bool:
        own, theirs = self.feat, other.feat
        if own.scale is Scale.SEASON and theirs.scale is Scale.ROUND:
            return theirs.among == _MANY
        if own.scale is Scale.TITLE:
            return theirs.scale in (Scale.ROUND, Scale.PLACE) and theirs.best == 1
        nested = theirs.best <= own.best and own.among <= theirs.among and own != theirs
        return nested and own.scale is theirs.scale and other.counts_ties >= self.counts_ties


def read(market: Market) -> list[Stage]:
    if market.sports_type or market.neg_risk_other or not is_yes_no(market):
        return []
    asked = _QUESTION.match(as_a_will_question(plain(market.question)))
    found = asked and _feat_in(asked[2])
    if not asked or not found:
        return []
    placed, year = _placed(found, market.rules), competitions.season_of(market, found["what"])
    if not (placed and year) or _ANOTHER_CONTEST.search(asked[1]) or asks_for_more(market, _PLAIN_WORDS):
        return []
    feat, by_the_table, terms = placed
    entry = Entry(entrant(asked[1]), feat.competition, year, by_the_table, terms)
    ties = "including ties" in competitions.opening_of(market.rules)
    return [Stage(Bet.on(market), entry, feat, ties, competitions.cut_off(market.rules))]


@cached
def _feat_in(predicate: str) -> re.Match[str] | None:
    text = competitions.with_usual_names(predicate).rstrip("? ")
    return next(filter(None, (pattern.fullmatch(text) for pattern in _FEATS)), None)


@cached
def _placed(found: re.Match[str], rules: str) -> tuple[Feat, bool, Hashable] | None:
    """The feat, whether a league's table decides it, and the terms that related markets must share."""
    opening = competitions.opening_of(rules)
    wording, name = f"{found.string} {opening}", _NUMBERED_BOWL.sub("", bare_name(found["what"]))
    by_the_table = name in WON_BY_THE_TABLE or bool(_A_TABLE.search(wording))
    feat = _season_honour(found, name, opening) or _feat(found, name, opening, by_the_table=by_the_table)
    if feat is None or _ANOTHER_CONTEST.search(wording):
        return None
    if feat.scale is Scale.SEASON:
        return feat, False, terms_of("", feat.competition, rules)
    if "regular season" in wording:
        return None
    return feat, by_the_table, terms_of(name, feat.competition, rules)


def terms_of(written: str, competition: str, rules: str) -> Hashable:
    """What the rules say that can tell two contests of one name, or two results of one contest, apart."""
    opening = competitions.opening_of(rules)
    added = competitions.qualifiers(written, opening) - words(competition)
    return "women" in opening, added, competitions.result_taken_from(rules)


def is_another_contest(wording: str) -> bool:
    return bool(_ANOTHER_CONTEST.search(wording))


def _season_honour(found: re.Match[str], name: str, opening: str) -> Feat | None:
    if record := found.groupdict().get("record"):
        if name not in WON_IN_PLAYOFFS or not re.search(r"\bbest (?:regular.season )?record", opening):
            return None
        # Ties are broken differently in a league, a conference and a division, so these do not compare.
        if record == "best":
            return Feat(name, "has the best record", Scale.SEASON, 3, 3)
        return Feat(name, "is its conference's top seed", Scale.SEASON, 4, 4)
    if len(found.groupdict()) > 1 or not _VERBS.search(opening):
        return None
    if name in ("nhl presidents'", "presidents'"):
        return Feat("nhl", "has the most points", Scale.SEASON, 1)
    for league, division in _DIVISIONS.items():
        if division.fullmatch(name) and league in words(f"{name} {opening}"):
            return Feat(league, "wins its division", Scale.SEASON, 2)
    return None


def _feat(found: re.Match[str], name: str, opening: str, *, by_the_table: bool) -> Feat | None:
    """What the question asks of the entrant, if the rules speak of it too."""
    parts = found.groupdict()
    if top := parts.get("top") or (parts.get("podium") and "3"):
        among = number_of(top)
        said = among > 1 and among in map(number_of, re.findall(rf"\btop[ -]({NUMBER})\b", opening))
        return Feat(name, f"finishes in the top {among}", Scale.PLACE, among) if said else None
    if place := parts.get("place"):
        return _place(name, place, opening) if by_the_table else None
    if stage := parts.get("round"):
        return _round(_TITLES.get(name, name), stage, opening)
    if "plays_in" in parts:
        league = _TITLES.get(name)
        return Feat(league, "reaches the final", Scale.ROUND, 2) if league else None
    if "qualifies" in parts:
        return Feat(name, "qualifies for it", Scale.ROUND, _MANY) if "qualif" in opening else None
    return _title(name, opening) if "record" not in parts and _VERBS.search(opening) else None


def _place(competition: str, written: str, opening: str) -> Feat | None:
    if written in ("last", "bottom"):
        said = re.search(r"(?<!to )(?<!nd[ -])(?<!rd[ -])\b(?:last|bottom)\b(?! (?:\d|two|three))", opening)
        return Feat(competition, "finishes last", Scale.PLACE, _MANY, _MANY) if said else None
    place = number_of(written)
    only_it = {*map(number_of, re.findall(ORDINAL, opening))} == {place}
    if not only_it or re.search(r"\bor (?:better|worse|higher|lower|above|below)\b", opening):
        return None
    return Feat(competition, f"finishes in place {place}", Scale.PLACE, place, place)


def _round(competition: str, stage: str, opening: str) -> Feat | None:
    if not re.search(rf"\b{stage}", opening):
        return None
    if stage == "playoff":
        on_the_way = competition in WON_IN_PLAYOFFS
        return Feat(competition, "makes the playoffs", Scale.ROUND, _MANY) if on_the_way else None
    if stage.startswith("knockout"):
        on_the_way = competition.endswith("world cup")
        return Feat(competition, "gets past its group", Scale.ROUND, _MANY - 1) if on_the_way else None
    # Seeds skip the early rounds of many cups.
    on_the_way = bool(KNOCKOUT.search(competition)) if stage != "round of 32" else competition == "world cup"
    if stage == "final" or on_the_way:
        return Feat(competition, f"reaches the {stage}", Scale.ROUND, _ROUNDS[stage])
    return None


def _title(competition: str, opening: str) -> Feat | None:
    if conference := _CONFERENCE.fullmatch(competition):
        league = re.search(r"\b(?:nba|nhl)\b", conference[1] or opening)
        # The best record in a conference is no place in the final.
        in_playoffs = "playoffs" in opening or "conference final" in opening
        return Feat(league[0], "wins its conference", Scale.ROUND, 2) if league and in_playoffs else None
    for name, side in _SIDES.items():
        # "AFC" is also Asia's football confederation.
        if side.fullmatch(competition) and (
            name == "mlb" or re.search(r"\b(?:nf[cl]|super bowl)\b", f"{competition} {opening}")
        ):
            return Feat(name, "wins its side of the playoffs", Scale.ROUND, 2)
    return Feat(_TITLES.get(competition, competition), "wins it", Scale.TITLE, 1)


def relate(stages: Sequence[Stage]) -> Iterator[Relation]:
    # One stage twice over is two conferences or two editions, and nothing says which is meant.
    if len({stage.feat[2:] for stage in stages}) < len(stages):
        return
    for first, second in permutations(stages, 2):
        if first.implies(second) and not any(first.implies(step) and step.implies(second) for step in stages):
            reason = f"In one competition, an entrant that {first.feat.name} also {second.feat.name}."
            yield implication(*with_delay(first, second.bet, second.cut_off), reason)
    if stages[0].subject.by_the_table:
        yield from _one_place_each(stages)


def with_delay(first: Stage, second: Bet, cut_off: date) -> tuple[Bet, Bet]:
    """The bets of an implication, declaring it if a long delay settles the second NO and not the first."""
    if cut_off < first.cut_off:
        return replace(first.bet, if_cancelled=None), replace(second, if_cancelled=Decimal(0))
    return first.bet, second


def _one_place_each(stages: Sequence[Stage]) -> Iterator[Relation]:
    """Relate the title, and each "top N", to the single places below it: at most one of them wins."""
    ranked = [
        each for each in stages if each.feat.scale in (Scale.TITLE, Scale.PLACE) and not each.counts_ties
    ]
    places = [each for each in ranked if each.feat.best > 1]
    heads = [each for each in ranked if each.feat.best == 1]
    sets = [[head, *(each for each in places if each.feat.best > head.feat.among)] for head in heads]
    if not any(len(apart) > len(places) for apart in sets):
        sets.append(places)
    for apart in sets:
        if len(apart) > 1:
            feats = "; ".join(each.feat.name for each in apart)
            reason = (
                f"An entrant has one place in the final table, so at most one of these holds: it {feats}."
            )
            yield relation_among(Kind.AT_MOST_ONE, [each.bet for each in apart], reason)


READER = Reader(
    "stages",
    read,
    relate,
    allows=("time", "measure", "cancellation"),
    most_readings=50,
    phrasebook=PHRASEBOOK,
)
