"""The names and seasons of competitions, and what is known of their formats."""

import re
from datetime import date

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.text import cached, plain, sentences, words

# The first of the table is champion. Elsewhere a title may be won in playoffs.
WON_BY_THE_TABLE = {"premier league", "la liga", "serie a", "bundesliga", "ligue 1", "eredivisie"}
# Elsewhere a playoff can be a tie-break or a second chance, which the winner never needed.
WON_IN_PLAYOFFS = {"nba", "wnba", "nhl", "mlb", "nfl", "mls"}
# Other contests, such as Eurovision, send some entrants straight to the final.
KNOCKOUT = re.compile(
    r"\b(?:cup|open|wimbledon|(?:champions|europa|conference) league|nba|nhl|mlb|nfl|ncaa)\b"
)

_SEASON = re.compile(r"\b(20\d\d)(?:[-/](?:20)?(\d\d))?\b")
_NOISE = re.compile(r"\b(?:the|uefa|fifa|f1|tournament|standings|table|season|title|trophy)\b")
_USUAL = {
    "english premier league": "premier league",
    "epl": "premier league",
    "ucl": "champions league",
    "europa conference league": "conference league",
    "laliga": "la liga",
    **{f"{part}{gap}final": f"{part}final" for part in ("semi", "quarter") for gap in " -"},
    "semis": "semifinal",
    "last four": "semifinal",
    "final four": "semifinal",
    "elite eight": "quarterfinal",
    "sweet 16": "round of 16",
    "last eight": "quarterfinal",
    "last 16": "round of 16",
    "play-off": "playoff",
    "postseason": "playoff",
}
_UNUSUAL = re.compile(rf"\b(?:{'|'.join(_USUAL)})(?=s?\b|ist)")
_ENDS_A_NAME = words("the win wins won of in at for to if by from as is crowned lifts reaches makes")
_WORD = re.compile(r"[a-z][\w']*")
_GIVES_UP = re.compile(r"\b(?:cancel|postpone|not (?:been )?(?:complet|announc|declar)|no winner)")
_AMENDED = re.compile(
    r"final classification|podium ceremony is|che(?:qu|ck)ered flag|after (?:all |any )?appeals"
)


def with_usual_names(text: str) -> str:
    """The plain text with one spelling for each competition and round."""
    return _UNUSUAL.sub(lambda found: _USUAL[found[0]], text)


@cached
def opening_of(rules: str) -> str:
    """The first sentences of the rules, where they say what is to be won."""
    return with_usual_names(" ".join(text for text in sentences(rules)[:3] if not _is_fine_print(text)))


def _is_fine_print(sentence: str) -> bool:
    return sentence.startswith(("if ", "note", "otherwise")) and "resolve to yes" not in sentence


@cached
def bare_name(competition: str) -> str:
    return " ".join(_NOISE.sub("", _SEASON.sub("", competition)).split())


def season_of(market: Market, competition: str) -> int | None:
    """The year in which the season ends, unless the question, the rules and the end date leave it open."""
    asked, ruled = _SEASON.search(competition), _SEASON.search(opening_of(market.rules))
    if span := next((each for each in (asked, ruled) if each and each[2]), None):
        ends = 2000 + int(span[2])
        years = {int(span[1]), ends}
        agree = all(each[0] == span[0] or _end_of(each) == ends for each in (asked, ruled) if each)
        return ends if agree or (asked and not asked[2] and int(asked[1]) in years) else None
    year = asked or ruled
    if asked and ruled and asked[1] != ruled[1]:
        return None
    # A lone year can name a season by its start, which the end date gives away.
    return int(year[1]) if year and (not market.ends_at or market.ends_at.year <= int(year[1])) else None


def _end_of(season: re.Match[str]) -> int:
    return 2000 + int(season[2]) if season[2] else int(season[1])


@cached
def qualifiers(name: str, opening: str) -> frozenset[str]:
    """What the rules add to the competition's bare name: "FIBA" to "World Cup", or "of Darts"."""
    before, found, after = f" {_SEASON.sub('the', opening)}".partition(f" {name}")
    if not (name and found):
        return frozenset()
    added = []
    for word in reversed(before.split()[-3:]):
        if word in _ENDS_A_NAME or not _WORD.fullmatch(word):
            break
        added.append(word)
    following = _WORD.match(after, len(" of ")) if after.startswith(" of ") else None
    if following and following[0] not in _ENDS_A_NAME:
        added.append(following[0])
    return frozenset(words(bare_name(" ".join(added))))


@cached
def cut_off(rules: str) -> date:
    """The day after which the market gives up waiting for a result."""
    clauses = (sentence for sentence in sentences(rules) if _GIVES_UP.search(sentence))
    periods = (dates.period(text) for clause in clauses for text in dates.ANY_DAY.findall(clause))
    return min((days[0] for period in periods if (days := period.days())), default=date.max)


@cached
def result_taken_from(rules: str) -> frozenset[str]:
    """What the rules say on which result counts, where one can be amended afterwards."""
    return frozenset(_AMENDED.findall(plain(rules)))
