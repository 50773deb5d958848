"""Markets on a game's final score: winner, draw, spreads, totals and both teams to score."""

import re
from collections.abc import Hashable
from dataclasses import replace
from decimal import Decimal

from agents.markets.market import Market
from agents.relations.cancellation import pays_a_winner_if_abandoned
from agents.relations.claims import Bet, Reader
from agents.relations.readers.scores import Call, Game, Pick, relate
from agents.relations.text import cached, condition_for, is_yes_no, plain, sentences

_WHOLE_GAME_TYPES = {
    "",
    "moneyline",
    "spreads",
    "totals",
    "both_teams_to_score",
    "map_handicap",
    "tennis_set_handicap",
}
_PART_OF_A_GAME = re.compile(
    r"\b(?:half|halftime|[12]h|quarter|[1-4]q|period|innings?|(?:map|game|set|round) \d|corners?|cards?|toss"
    r"|aggregate|the series)\b"
)
_SIDE_EVENT = re.compile(r"(?:-| - )more[- ]markets$")
_TEAMS = re.compile(r"(?:.*: )?(.+?) vs?\.? (.+?)(?: \(\w+\))?")
_THE_GAME = r"(?: (?:in|during) (?:this|the) (?:game|match))?"
_WINS = re.compile(
    rf"(?:the )?(.+?) (?:wins?(?: the (?:game|match))?|advances(?= against ))(?: against (.+?){_THE_GAME})?"
)
_DRAW = re.compile(r"the (?:game|match) (?:ends|finishes) (?:in a draw|in a tie|level)")
_SPREAD = re.compile(
    r"(?:the )?(?P<team>.+?) wins? (?:(?:the (?:game|match) )?by (?P<goals>\d{1,3}) or more (?:goals|runs)"
    r"|the game by (?P<points>\d{1,3}) or more points"
    rf"|(?:by )?(?P<parts>\d) or more (?P<unit>maps|sets|games) than (?P<rival>.+?){_THE_GAME})"
)
_TOTAL = re.compile(
    rf"(.+) (?:combine to score|score a total of) (\d{{1,3}}) or more (?:goals|runs|points){_THE_GAME}"
)
_BOTH_SCORE = re.compile(
    rf"(?=both |.+ each score)(?:both )?(.+?) (?:each )?score(?: at least (?:one|1) goal)?{_THE_GAME}"
)
_LINE = re.compile(r"(?:o/u |over/under |\(-)(\d{1,3}(?:\.\d+)?)")
_PLAYING_TIME = re.compile(r"minutes|regulation|overtime|extra (?:time|innings)|shootout|penalt|exclud")


def read(market: Market) -> list[Pick]:
    if market.sports_type not in _WHOLE_GAME_TYPES or not (market.sports_type or market.game_starts_at):
        return []
    condition, teams = condition_for(plain(market.labels[0]), market.rules), _teams(market)
    if teams is None or _PART_OF_A_GAME.search(f"{plain(market.question).partition(' (bo')[0]} {condition}"):
        return []
    called = _call(market, condition, teams)
    if called is None:
        return []
    call, team, count = called
    bet = Bet.on(market)
    if call is Call.TWO_WAY_WIN and pays_a_winner_if_abandoned(market):
        bet = replace(bet, if_cancelled=None)
    first, second = sorted(teams)
    names = _as_written(first, market), _as_written(second, market)
    game = Game(_fixture(market), (first, second), _playing_time(market.rules), names)
    return [Pick(bet, game, call, team, count)]


def _teams(market: Market) -> tuple[str, str] | None:
    if is_yes_no(market) or plain(market.labels[0]) == "over":
        found = _TEAMS.fullmatch(_SIDE_EVENT.sub("", plain(market.event.title)))
        first, second = found.groups() if found else ("", "")
    else:
        first, second = map(plain, market.labels)
    return (first, second) if first != second else None


def _as_written(team: str, market: Market) -> str:
    text = " ".join((*market.labels, market.event.title))
    start = text.lower().find(team)
    return team if start < 0 else text[start : start + len(team)]


def _call(market: Market, condition: str, teams: tuple[str, str]) -> tuple[Call, str, int] | None:
    """What the market calls, for which team, and by how many."""
    # Outside tennis, a side can lose the game and still advance.
    if "advances" in condition and "tennis" not in market.rules:
        return None
    if total := _TOTAL.fullmatch(condition):
        read_right = _are_both(total[1], teams) and _on_the_half(market, int(total[2]))
        return (Call.TOTAL, "", int(total[2])) if read_right else None
    if is_yes_no(market):
        if _DRAW.fullmatch(condition):
            return Call.DRAW, "", 0
        if both := _BOTH_SCORE.fullmatch(condition):
            return (Call.BOTH_SCORE, "", 0) if both[1] == "teams" or _are_both(both[1], teams) else None
        wins = _WINS.fullmatch(condition)
        return (
            (Call.WIN, wins[1], 1) if wins and wins[1] in teams and _ends_at_rival(wins[2], teams) else None
        )
    if spread := _SPREAD.fullmatch(condition):
        lead = int(spread["goals"] or spread["points"] or spread["parts"])
        # A tennis player can win more games and lose the match.
        decisive = spread["unit"] != "games" or market.sports_type == "map_handicap"
        read_right = decisive and _names(spread["team"], teams) and _on_the_half(market, lead)
        return (Call.WIN, teams[0], lead) if read_right and _ends_at_rival(spread["rival"], teams) else None
    wins = _WINS.fullmatch(condition)
    read_right = wins is not None and _names(wins[1], teams) and _ends_at_rival(wins[2], teams)
    return (Call.TWO_WAY_WIN, teams[0], 1) if read_right else None


def _ends_at_rival(written: str | None, teams: tuple[str, str]) -> bool:
    """Whether no further condition, such as "without conceding", follows the opponent's name."""
    return written is None or written.endswith(teams)


def _names(written: str, teams: tuple[str, str]) -> bool:
    """Whether the rules' name is the first team's, perhaps in full."""
    first, second = (team.removeprefix("the ") for team in teams)
    return written == first or (first in written and second not in written)


def _are_both(written: str, teams: tuple[str, str]) -> bool:
    first, second = (team.removeprefix("the ") for team in teams)
    names = written.removeprefix("the ").replace(" and the ", " and ")
    return names in (f"{first} and {second}", f"{second} and {first}", "two teams")


def _on_the_half(market: Market, count: int) -> bool:
    """Whether the question's line is just under the rules' count. A whole line can end in a push."""
    line = _LINE.search(plain(market.question))
    return count > 0 and line is not None and Decimal(line[1]) == count - Decimal("0.5")


def _fixture(market: Market) -> Hashable:
    """The same for a game's main event and its "more markets" event."""
    return _SIDE_EVENT.sub("", market.event.slug) or market.event.id, market.game_starts_at


def _playing_time(rules: str) -> frozenset[str]:
    """What the rules say of which minutes count. Markets that say different things stay apart."""
    return frozenset(filter(_is_about_playing_time, sentences(rules)))


@cached
def _is_about_playing_time(sentence: str) -> bool:
    return bool(_PLAYING_TIME.search(sentence))


READER = Reader("games", read, relate, allows=("measure", "cancellation"), most_readings=200)
