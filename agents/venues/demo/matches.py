"""Football matches, each an event and its "More Markets". An ending is a final score."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import product

from agents.markets.fees import FeeSchedule
from agents.venues.demo.contest import Contest, Episode, Heading, Question, Slot, draw
from agents.venues.demo.names import EASTERN, full_date, place, slug

FEES = FeeSchedule(Decimal("0.05"))
SCORES = tuple(product(range(7), repeat=2))
CLUBS = ("United", "Rovers", "Athletic", "Town", "Wanderers", "City", "Albion")
RESOLVES = "this market will resolve to"
QUARTER_HOUR = timedelta(minutes=15)
# Positions among a match's questions.
HOME, DRAW, AWAY, HOME_BY_TWO = range(4)

Verdict = Callable[[int, int], bool]


@dataclass(frozen=True, slots=True)
class Fixture:
    home: str
    away: str
    kick_off: datetime
    game_id: int

    @property
    def name(self) -> str:
        return f"{self.home} vs. {self.away}"

    @property
    def day(self) -> str:
        return str(self.kick_off.astimezone(EASTERN).date())

    def question(
        self,
        kind: str,
        text: str,
        title: str,
        rule: str,
        wins: Verdict,
        labels: tuple[str, str] = ("Yes", "No"),
        line: float | None = None,
    ) -> Question:
        name = slug(f"cl {self.home.split()[0]} {self.away.split()[0]} {self.day}")
        extras: dict[str, object] = {
            "sportsMarketType": kind,
            "line": line,
            "gameId": str(self.game_id),
            "gameStartTime": f"{self.kick_off:%Y-%m-%d %H:%M:%S}+00",
        }
        return Question(
            heading=(
                Heading(self.name, name, "sports", neg_risk=True)
                if kind == "moneyline"
                else Heading(f"{self.name} - More Markets", f"{name}-more-markets", "sports")
            ),
            text=text,
            title=title,
            rules=(
                f"In the upcoming game between {self.home} and {self.away}, scheduled for "
                f"{full_date(self.kick_off.astimezone(EASTERN))}.\n\n{rule}\n\n"
                "This market refers only to the outcome within the first 90 minutes of regular play plus "
                "stoppage time."
            ),
            wins=frozenset(ending for ending, score in enumerate(SCORES) if wins(*score)),
            ends_at=self.kick_off,
            labels=labels,
            extras=extras,
        )


def football_match(slot: Slot) -> Contest:
    random = slot.random
    number = 2 * (slot.seed + slot.index)
    home, away = (f"{place(n)} {CLUBS[n % len(CLUBS)]}" for n in (number, number + 1))
    hour = slot.at.replace(minute=0, second=0, microsecond=0)
    kick_off = hour + ((slot.at - hour) // QUARTER_HOUR + 4) * QUARTER_HOUR
    fixture = Fixture(home, away, kick_off, 90_000_000 + slot.index)
    home_goals, away_goals = random.uniform(1.2, 2.1), random.uniform(0.8, 1.5)
    odds = [_poisson(home_goals, scored) * _poisson(away_goals, conceded) for scored, conceded in SCORES]
    # Well before the kick-off, and never before a newcomer's first trades have settled.
    starts_at, lasts = slot.at + timedelta(minutes=10), timedelta(minutes=4)
    episode = (
        Episode(starts_at, lasts, (HOME_BY_TWO,), shares=120, edge_cents=2, cover=HOME)
        if slot.index % 2
        else Episode(starts_at, lasts, (HOME, DRAW, AWAY), shares=100, edge_cents=2)
    )
    return Contest(
        questions=(*_results(fixture), *_spreads(fixture), *_totals(fixture), _both_score(fixture)),
        odds=odds,
        ending=draw(random, odds),
        heats_at=kick_off,
        decided_at=kick_off + timedelta(minutes=115),
        episodes=(episode,),
        fees=FEES,
    )


def _poisson(mean: float, count: int) -> float:
    return mean**count * math.exp(-mean) / math.factorial(count)


def _rule(decides: str, cancelled: str = "50-50") -> str:
    return f"{decides} If the game is canceled entirely, with no make-up game, {RESOLVES} {cancelled}."


def _result_rule(condition: str, cancelled: str) -> str:
    return _rule(f'If {condition}, {RESOLVES} "Yes". Otherwise, {RESOLVES} "No".', f'"{cancelled}"')


def _line_rule(label: str, condition: str) -> str:
    return _rule(f'{RESOLVES.capitalize()} "{label}" if {condition}.')


def _results(game: Fixture) -> Iterator[Question]:
    def win(team: str, verdict: Verdict) -> Question:
        rule = _result_rule(f"{team} wins", "No")
        return game.question("moneyline", f"Will {team} win on {game.day}?", team, rule, verdict)

    yield win(game.home, lambda home, away: home > away)
    rule = _result_rule("the game ends in a draw", "Yes")
    text = f"Will {game.name} end in a draw?"
    yield game.question("moneyline", text, f"Draw ({game.name})", rule, lambda home, away: home == away)
    yield win(game.away, lambda home, away: home < away)


def _spreads(game: Fixture) -> Iterator[Question]:
    def spread(team: str, other: str, goals: int) -> Question:
        sign, line = (1 if team == game.home else -1), 0.5 - goals
        rule = _line_rule(team, f"{team} win the game by {goals} or more goals")
        title = f"{team} ({line})"
        return game.question(
            "spreads",
            f"Spread: {title}",
            title,
            rule,
            lambda home, away: sign * (home - away) >= goals,
            (team, other),
            line,
        )

    for goals in (2, 3):
        yield spread(game.home, game.away, goals)
        yield spread(game.away, game.home, goals)


def _totals(game: Fixture) -> Iterator[Question]:
    def total(goals: int) -> Question:
        labels, line = ("Over", "Under"), goals - 0.5
        rule = _line_rule("Over", f"{game.home} and {game.away} combine to score {goals} or more goals")
        title = f"O/U {line}"
        return game.question(
            "totals",
            f"{game.name}: {title}",
            title,
            rule,
            lambda home, away: home + away >= goals,
            labels,
            line,
        )

    return map(total, (2, 3, 4, 5))


def _both_score(game: Fixture) -> Question:
    title = "Both Teams to Score"
    rule = _line_rule("Yes", f"both {game.home} and {game.away} each score at least one goal during the game")
    return game.question(
        "both_teams_to_score", f"{game.name}: {title}", title, rule, lambda home, away: min(home, away) > 0
    )
