"""Reads a market's rules as a condition on its game's score."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal

from agents.markets.market import Market
from agents.relations.cancellation import pays_a_winner_if_abandoned
from agents.relations.claims import Bet
from agents.relations.games import fixtures
from agents.relations.games.fixtures import team_named
from agents.relations.games.phrases import PHRASES
from agents.relations.games.picks import WHOLE_GAME, Call, Condition, Game, Pick, Scoring
from agents.relations.games.scores import (
    HIGHEST_GAMES_LINE,
    HIGHEST_LEAD,
    HIGHEST_TOTAL,
    LONGEST_FIGHT,
)
from agents.relations.text import cached, condition_for, is_yes_no, plain

# The venue's types of market that are on the score, and the period that each names. None stands for a map.
_PERIOD_BY_TYPE = {
    **dict.fromkeys(("", "moneyline", "spreads", "totals", "team_totals", "both_teams_to_score"), WHOLE_GAME),
    **dict.fromkeys(("soccer_exact_score", "soccer_team_totals"), WHOLE_GAME),
    **dict.fromkeys(("map_handicap", "map_participant_win_total", "map_participant_win_one"), WHOLE_GAME),
    **dict.fromkeys(("tennis_set_handicap", "tennis_set_totals", "tennis_match_totals"), WHOLE_GAME),
    **dict.fromkeys(("ufc_go_the_distance", "ufc_method_of_victory"), WHOLE_GAME),
    **dict.fromkeys(("first_half_moneyline", "first_half_spreads", "first_half_totals"), 1),
    **dict.fromkeys(("soccer_halftime_result", "both_teams_to_score_first_half"), 1),
    **dict.fromkeys(("first_half_team_totals", "soccer_first_half_team_totals"), 1),
    **dict.fromkeys(("tennis_first_set_winner", "tennis_first_set_totals"), 1),
    **dict.fromkeys(("second_half_totals", "both_teams_to_score_second_half"), 2),
    **dict.fromkeys(("soccer_second_half_result", "soccer_second_half_team_totals"), 2),
    "child_moneyline": None,
}
_COUNTS = frozenset({Call.TOTAL, Call.TEAM_TOTAL, Call.GAMES, Call.ROUNDS})
_LINES = frozenset({Call.LEAD, Call.TOTAL, Call.GAMES, Call.ROUNDS})
_HIGHEST = {Call.LEAD: HIGHEST_LEAD, Call.GAMES: HIGHEST_GAMES_LINE, Call.ROUNDS: LONGEST_FIGHT}
_BEST_OF = {Scoring.MAPS: fixtures.maps_at_most, Scoring.SETS: fixtures.sets_at_most}
_NAMES_A_PERIOD = re.compile(
    r"\b(?:(?P<first>1h|(?:first|1st) half|half-?time)|(?P<second>2h|(?:second|2nd) half)"
    r"|(?:map|game|set) (?P<number>\d)"
    r"|half|quarter|[1-4]q|period|innings?|round \d|corners?|(?<!main )cards?|toss|aggregate|the series)\b"
)
# A whole line can end in a push.
_HALF_LINE = re.compile(r"(?:o/u |over/under |\(-)(\d{1,3})\.5(?!\d)")
_EXACT_SCORE = re.compile(r"exact score: (.+) (\d\d?) ?- ?(\d\d?) (.+?)\??")
_ON_THE_FINAL_SCORE = "this market will resolve based on the final score of "
_CANCELLED_AS_GOALLESS = re.compile(r"canceled with no make-up game, the market resolves to 0-0\b")
_RUN_ON_CONDITION = re.compile(r"(?<=\d{4}) (?=If )")


def read(market: Market) -> list[Pick]:
    if market.sports_type not in _PERIOD_BY_TYPE or not (market.sports_type or market.game_starts_at):
        return []
    game = fixtures.game_of(market)
    if game is None:
        return []
    if market.sports_type == "soccer_exact_score":
        return _exact_score(market, game)
    text = _condition_text(market)
    for call, scoring, pattern in PHRASES:
        found = pattern.fullmatch(text)
        condition = found and _condition(market, game, call, found.groupdict())
        if condition and _fits(market, game, condition, scoring, text):
            return [_pick(market, game, condition, scoring, text)]
    return []


def _condition_text(market: Market) -> str:
    """What must happen for the first outcome to win, in the rules' words."""
    label = "over" if _are_over_under(market.labels) else plain(market.labels[0])
    return condition_for(label, market.rules) or condition_for(
        label, _RUN_ON_CONDITION.sub("\n", market.rules)
    )


@cached
def _are_over_under(labels: tuple[str, str]) -> bool:
    return [label.lower().partition(" ")[0] for label in labels] == ["over", "under"]


def _condition(market: Market, game: Game, call: Call, slots: Mapping[str, str | None]) -> Condition | None:
    """None unless the rules, the question and the labels agree on the teams and the line."""
    team = team_named(written, game.teams) if (written := slots.get("team")) else 0
    if team is None or not _names_the_rest(slots.get("rival"), slots.get("both"), team, game.teams):
        return None
    count = int(slots.get("count") or 0)
    if call in _LINES or _are_over_under(market.labels):
        line = _HALF_LINE.search(plain(market.question))
        if line is None or count not in (0, int(line[1]) + 1):
            return None
        count = int(line[1]) + 1
    if count > _HIGHEST.get(call, HIGHEST_TOTAL) or not _is_first_outcome(market, game, call, team):
        return None
    if call is Call.WINNER and is_yes_no(market):
        call, count = Call.LEAD, 1
    return Condition(call, _period(slots), team, count)


def _is_first_outcome(market: Market, game: Game, call: Call, team: int) -> bool:
    """Whether the labels suit this call."""
    if _are_over_under(market.labels):
        return call in _COUNTS
    if is_yes_no(market):
        return True
    sides = [team_named(plain(label), game.teams) for label in market.labels]
    return call in (Call.WINNER, Call.LEAD) and sides == [team, 1 - team]


@cached
def _names_the_rest(rival: str | None, both: str | None, team: int, teams: tuple[str, str]) -> bool:
    """Whether all else in the phrase is the teams' names, with no condition such as "without conceding"."""
    if rival and team_named(rival, teams) != 1 - team:
        return False
    if both is None or both in ("teams", "both teams", "the two teams"):
        return True
    # A team's own name can hold an "and".
    splits = ((both[: found.start()], both[found.end() :]) for found in re.finditer(" and ", both))
    return any({team_named(name, teams) for name in names} == {0, 1} for names in splits)


def _fits(market: Market, game: Game, condition: Condition, scoring: Scoring | None, text: str) -> bool:
    """Whether the market's type and question are about the period and the sport that its rules are."""
    if "advances" in text and "tennis" not in market.rules:
        return False  # Outside tennis, a side can lose the game and still advance.
    if scoring is Scoring.MAPS and ("tennis" in market.rules or market.sports_type == "spreads"):
        return False  # A tennis player can win more games and lose the match.
    typed = _PERIOD_BY_TYPE[market.sports_type]
    if market.sports_type and (condition.period != typed if typed is not None else not condition.period):
        return False
    question = plain(market.question).partition(" (bo")[0]
    for team in game.teams:
        question = question.replace(team, "")
    return all(period == condition.period for period in _periods_named(question))


@cached
def _periods_named(question: str) -> list[int | None]:
    """Each part of a game that the question names. None stands for one that no score is listed by."""
    return [_period(found.groupdict()) or None for found in _NAMES_A_PERIOD.finditer(question)]


def _period(slots: Mapping[str, str | None]) -> int:
    return 1 if slots.get("first") else 2 if slots.get("second") else int(slots.get("number") or WHOLE_GAME)


def _pick(market: Market, game: Game, condition: Condition, scoring: Scoring | None, text: str) -> Pick:
    margin_only = condition.call in (Call.WINNER, Call.LEAD)
    terms = fixtures.play_counted(market.rules, text, margin_only=margin_only)
    if scoring is None and condition[:2] != (Call.WINNER, WHOLE_GAME):
        scoring = Scoring.POINTS
    is_half = scoring is Scoring.POINTS and condition.period != WHOLE_GAME
    counted = fixtures.half_of(terms, condition.period) if is_half else terms
    best_of = _BEST_OF[scoring](market) if scoring in _BEST_OF else 0
    retirement = condition[:2] == (Call.WINNER, WHOLE_GAME) and pays_a_winner_if_abandoned(market)
    return Pick(Bet.on(market), game, condition, scoring, counted, best_of, retirement)


def _exact_score(market: Market, game: Game) -> list[Pick]:
    """The score is in the question alone. The rules are the same for all of the event's markets."""
    found, rules = _EXACT_SCORE.fullmatch(plain(market.question)), plain(market.rules)
    if not found or not is_yes_no(market) or _ON_THE_FINAL_SCORE not in rules:
        return []
    goals = {team_named(found[1], game.teams): int(found[2]), team_named(found[4], game.teams): int(found[3])}
    if goals.keys() != {0, 1}:
        return []
    pick = _pick(
        market, game, Condition(Call.EXACT_SCORE, amount=goals[0], against=goals[1]), Scoring.POINTS, ""
    )
    if _CANCELLED_AS_GOALLESS.search(rules):
        pick = replace(pick, bet=replace(pick.bet, if_cancelled=Decimal(not any(goals.values()))))
    return [pick]
