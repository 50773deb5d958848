"""What a market says of a game's score."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

from agents.relations.claims import Bet

WHOLE_GAME = 0


class Scoring(StrEnum):
    """How a game is scored."""

    # Goals, points or runs, in two halves.
    POINTS = auto()
    MAPS = auto()
    SETS = auto()
    FIGHT = auto()


class Call(IntEnum):
    # The team wins. A level score pays 50-50.
    WINNER = auto()
    # The team leads by `amount` or more. Anything else, a level score included, loses.
    LEAD = auto()
    DRAW = auto()
    # Both teams together score `amount` or more.
    TOTAL = auto()
    TEAM_TOTAL = auto()
    TEAM_EXACTLY = auto()
    BOTH_SCORE = auto()
    # The first team scores `amount`, and the second `against`.
    EXACT_SCORE = auto()
    # Tennis: `amount` or more games are played.
    GAMES = auto()
    KNOCKOUT = auto()
    TEAM_KNOCKOUT = auto()
    SUBMISSION = auto()
    DISTANCE = auto()
    # The fight lasts beyond the middle of round `amount`.
    ROUNDS = auto()


class Condition(NamedTuple):
    """When a market's first outcome wins."""

    call: Call
    # The number of a half, set or map.
    period: int = WHOLE_GAME
    # A place in `Game.teams`.
    team: int = 0
    amount: int = 0
    against: int = 0


@dataclass(frozen=True, slots=True)
class Game:
    fixture: Hashable
    teams: tuple[str, str]
    # The teams as the venue writes them.
    names: tuple[str, str] = field(compare=False)


@dataclass(frozen=True, slots=True)
class Pick:
    bet: Bet
    subject: Game
    condition: Condition
    # None for a two-way winner, which reads the same however the game is scored.
    scoring: Scoring | None
    # What the rules say of which play counts. None for a first half, which is the same under any such terms.
    play_counted: frozenset[str] | None
    # The most maps or sets that can be played, or 0 where the market does not tell.
    best_of: int
    # Whether a retirement or a forfeit settles it as a win, when the lines on that match pay 50-50.
    pays_on_retirement: bool
