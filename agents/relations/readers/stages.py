"""How far one entrant gets in one competition: winner, finalist, semi-finalist, top 5, top 10."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import permutations

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.claims import Bet, Reader, implication
from agents.relations.relation import Relation
from agents.relations.text import is_yes_no, plain, sentences, words

# How many entrants get this far. The playoffs stand for any number above the rounds.
_ROUNDS = {"final": 2, "semifinal": 4, "quarterfinal": 8, "round of 16": 16, "playoff": 99}
_ROUND = r"(?P<round>final|semifinal|quarterfinal|round of 16|playoff)s?"
_WHO = r"will (?:the )?(?P<who>.+?)"
_GETS_TO = r"(?:reach|make|make it to|advance to|qualify for)"
_QUESTIONS = (
    re.compile(rf"{_WHO} win (?P<what>.+)"),
    re.compile(rf"{_WHO} {_GETS_TO} (?P<what>.+) {_ROUND}"),
    re.compile(rf"{_WHO} {_GETS_TO} the {_ROUND} (?:of|at|in) (?P<what>.+)"),
    re.compile(
        rf"{_WHO} (?:finish|be|place) (?:in )?(?:the )?top[ -](?P<top>\d{{1,3}})"
        r" (?:at|in|of) (?P<what>.+)"
    ),
)
_SEASON = re.compile(r"\b(20\d\d)(?:[-/](?:20)?(\d\d))?\b")
_NOISE = re.compile(r"\b(?:the|uefa|fifa|tournament)\b")
# In these leagues, the title and a place in the final have names of their own.
_TITLES = {"nba finals": "nba", "nhl stanley cup": "nhl", "stanley cup": "nhl", "world series": "mlb"}
_CONFERENCE = re.compile(r"(?:(nba|nhl) )?(?:eastern|western) conference(?: finals?)?")
_PENNANT = re.compile(r"(?:national|american) league championship series")
# Elsewhere a playoff can be a tie-break or a second chance, which the winner never needed.
_WON_IN_PLAYOFFS = {"nba", "wnba", "nhl", "mlb", "nfl", "mls"}
# Other contests, such as Eurovision, send some entrants straight to the final.
_KNOCKOUT = re.compile(r"\b(?:cup|open|wimbledon|(?:champions|europa|conference) league|nba|nhl|mlb|ncaa)\b")
# A place in a table, a group or a poll says nothing of who wins in the end.
_ANOTHER_CONTEST = re.compile(
    r"\b(?:phase|group|regular season|standings|table|qualifying|televote|jury|poll|promotion|relegation"
    r"|(?:first|second|third) round|round \d|not|fails?)\b"
)
_VERBS = re.compile(r"\b(?:wins?|winner|champions?|crowned)\b")
_GIVES_UP = re.compile(r"\b(?:cancel|postpone|not (?:been )?(?:complet|announc|declar)|no winner)")


@dataclass(frozen=True, slots=True)
class Stage:
    bet: Bet
    subject: tuple[str, str, int, bool, frozenset[str]]
    name: str
    # The bet wins if the entrant is among this many.
    among: int
    # Rounds of a knockout and places in a ranking are different scales. Winning is the top of both.
    ranked: bool
    counts_ties: bool
    # The day after which the market gives up waiting and resolves NO.
    cut_off: date

    def implies(self, other: "Stage") -> bool:
        same_scale = self.ranked == other.ranked and other.counts_ties >= self.counts_ties
        return self.among < other.among and (self.among == 1 or same_scale)


def read(market: Market) -> list[Stage]:
    if market.sports_type or market.neg_risk_other or not is_yes_no(market):
        return []
    question = _joined(plain(market.question)).rstrip("? ")
    found = next(filter(None, (pattern.fullmatch(question) for pattern in _QUESTIONS)), None)
    if found is None:
        return []
    opening = _joined(" ".join(text for text in sentences(market.rules)[:3] if not _is_fine_print(text)))
    year = _season(found["what"]) or _season(opening)
    placed = _place(found, opening)
    if not year or placed is None or _ANOTHER_CONTEST.search(f"{question} {opening}"):
        return []
    # A lone year can name a season by its start, which the end date gives away.
    if market.ends_at and market.ends_at.year != year:
        return []
    competition, name, among = placed
    qualifiers = _qualifiers(found["what"], opening) - words(competition)
    subject = found["who"], competition, year, "women" in opening, qualifiers
    ranked, ties = name.startswith("finishes"), "including ties" in opening
    return [Stage(Bet.on(market), subject, name, among, ranked, ties, _cut_off(market))]


def _joined(text: str) -> str:
    return re.sub(r"(semi|quarter)[- ]final", r"\1final", text) if "final" in text else text


def _is_fine_print(sentence: str) -> bool:
    return sentence.startswith(("if ", "note", "otherwise")) and "resolve to yes" not in sentence


def _season(text: str) -> int | None:
    """The year in which the season ends."""
    found = _SEASON.search(text)
    return found and (2000 + int(found[2]) if found[2] else int(found[1]))


def _bare(competition: str) -> str:
    return " ".join(_NOISE.sub("", _SEASON.sub("", competition)).split())


def _qualifiers(competition: str, opening: str) -> frozenset[str]:
    """What the rules add to the competition's name: "FIBA" to "World Cup", or "of Darts"."""
    word = r"(?!(?:the|wins?|of|in|at|for|to|if)\b)[a-z][\w']{0,40}"
    name = re.escape(_bare(competition))
    found = re.search(rf"\b((?:{word} ){{0,3}}){name}( of {word})?", _SEASON.sub("the", opening))
    return frozenset(words(_bare(f"{found[1]} {found[2] or ''}")) if found else ())


def _winner_must_play(stage: str, competition: str) -> bool:
    if stage == "playoff":
        return competition in _WON_IN_PLAYOFFS
    return stage == "final" or bool(_KNOCKOUT.search(competition))


def _place(found: re.Match[str], opening: str) -> tuple[str, str, int] | None:
    """The competition, the stage and how many reach it, if the rules speak of that stage too."""
    parts = found.groupdict()
    competition = _bare(found["what"])
    if top := parts.get("top"):
        said = re.search(rf"\btop[ -]{top}\b", opening) and int(top) > 1
        return (competition, f"finishes in the top {top}", int(top)) if said else None
    if stage := parts.get("round"):
        name = "makes the playoffs" if stage == "playoff" else f"reaches the {stage}"
        on_the_way = _winner_must_play(stage, competition) and re.search(rf"\b{stage}", opening)
        return (competition, name, _ROUNDS[stage]) if on_the_way else None
    if not _VERBS.search(opening):
        return None
    if conference := _CONFERENCE.fullmatch(competition):
        league = re.search(r"\b(?:nba|nhl)\b", conference[1] or opening)
        # The best record in a conference is no place in the final.
        in_playoffs = "playoffs" in opening or "conference final" in opening
        return (league[0], "wins its conference", 2) if league and in_playoffs else None
    if _PENNANT.fullmatch(competition):
        return "mlb", "wins its league", 2
    return _TITLES.get(competition, competition), "wins it", 1


def _cut_off(market: Market) -> date:
    clauses = (sentence for sentence in sentences(market.rules) if _GIVES_UP.search(sentence))
    periods = (dates.period(text) for clause in clauses for text in dates.ANY_DAY.findall(clause))
    return min((days[0] for period in periods if (days := period.days())), default=date.max)


def relate(stages: Sequence[Stage]) -> Iterator[Relation]:
    # One stage twice over is two conferences or two editions, and nothing says which is meant.
    if len({(stage.among, stage.ranked) for stage in stages}) < len(stages):
        return
    for first, second in permutations(stages, 2):
        if first.implies(second) and not any(first.implies(step) and step.implies(second) for step in stages):
            bets = first.bet, second.bet
            if second.cut_off < first.cut_off:
                # A long delay settles the earlier stage NO while the later one can still be won.
                bets = replace(first.bet, if_cancelled=None), replace(second.bet, if_cancelled=Decimal(0))
            yield implication(*bets, f"In one competition, an entrant that {first.name} also {second.name}.")


READER = Reader("stages", read, relate, allows=("time", "measure", "cancellation"), most_readings=50)
