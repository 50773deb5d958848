"""The scores that a game can end on, and those in which each market wins.

A list may hold scores that cannot happen, which only loses relations. It must never lack one that can.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from agents.relations.games.picks import WHOLE_GAME, Call, Condition, Scoring

Column = NDArray[np.int16]
Mask = NDArray[np.bool_]

# A market with a higher line is not read as a score.
HIGHEST_TOTAL = 400
HIGHEST_LEAD = 99
LONGEST_SERIES = 9
LONGEST_FIGHT = 12
# In games. Only a deciding set can go on past a tiebreak at 6-6.
LONGEST_SET = 13
HIGHEST_GAMES_LINE = 99
# Halves are listed together only while neither team needs more scores than this in each.
WIDEST_HALF = 21


class Finish(IntEnum):
    KNOCKOUT = auto()
    SUBMISSION = auto()
    # By the judges, after every scheduled round.
    DECISION = auto()
    # A disqualification, a technical decision or a technical draw.
    OTHER = auto()


@dataclass(frozen=True)
class Scores:
    """A table with one row for each way in which the game can end."""

    # By period, each team's points. A map, a set or a fight is worth one, and an unplayed one nothing.
    points: Mapping[int, tuple[Column, Column]]
    # Whether a level match pays 50-50 on all its markets, as in esports.
    level_is_void: bool = False
    games: Mapping[int, Column] = field(default_factory=dict)
    finish: Column | None = None
    # A fight's length: 2n - 1 exactly at the middle of round n, and 2n from then to the next such mark.
    length: Column | None = None

    def possible(self, condition: Condition) -> tuple[int, int]:
        """The rows in which YES can win and those in which NO can, as bit masks. A 50-50 is in both."""
        wins, void = self._wins(condition), self._is_void(condition)
        return _bits(wins | void), _bits(~wins | void)

    def _wins(self, condition: Condition) -> Mask:
        call, period, team, count, against = condition
        ours, theirs = self.points[period][team], self.points[period][1 - team]
        wins: Mask
        match call:
            case Call.WINNER | Call.LEAD:
                wins = ours - theirs >= max(count, 1)
            case Call.DRAW:
                wins = ours == theirs
            case Call.TOTAL:
                wins = ours + theirs >= count
            case Call.TEAM_TOTAL:
                wins = ours >= count
            case Call.TEAM_EXACTLY:
                wins = ours == count
            case Call.BOTH_SCORE:
                wins = (ours > 0) & (theirs > 0)
            case Call.EXACT_SCORE:
                wins = (ours == count) & (theirs == against)
            case Call.GAMES:
                wins = self.games[period] >= count
            case Call.KNOCKOUT | Call.TEAM_KNOCKOUT:
                wins = (self.finish == Finish.KNOCKOUT) & ((ours > 0) | (call is Call.KNOCKOUT))
            case Call.SUBMISSION:
                wins = np.asarray(self.finish == Finish.SUBMISSION)
            case Call.DISTANCE:
                wins = np.asarray(self.finish == Finish.DECISION)
            case Call.ROUNDS:
                wins = np.asarray(self.length) >= 2 * count
        return wins

    def _is_void(self, condition: Condition) -> Mask:
        if condition.call is Call.ROUNDS:
            return np.asarray(self.length == 2 * condition.amount - 1)
        void: Mask = np.equal(*self.points[condition.period]) & (condition.call is Call.WINNER)
        return void | np.equal(*self.points[WHOLE_GAME]) if self.level_is_void else void


def scores_for(scoring: Scoring, best_of: int, conditions: Sequence[Condition]) -> Scores | None:
    """Enough scores to show every way that these conditions can settle. None if that takes too many."""
    match scoring:
        case Scoring.POINTS:
            periods = sorted({condition.period for condition in conditions})
            size = 3 + sum(_reach([each for each in conditions if each.period == one]) for one in periods)
            if len(periods) == 1:
                return _one_period(periods[0], size)
            return _two_halves(size) if size <= WIDEST_HALF else None
        case Scoring.MAPS:
            return _series(best_of)
        case Scoring.SETS:
            return _tennis_match(best_of)
        case Scoring.FIGHT:
            return _fight()


def _reach(conditions: Sequence[Condition]) -> int:
    """Past this many points a team, scores settle these conditions in no new way. So a grid's top is open."""
    lead = total = team_total = 1
    for call, _, _, count, against in conditions:
        if call is Call.LEAD:
            lead = max(lead, count)
        elif call is Call.TOTAL:
            total = max(total, count)
        else:
            team_total = max(team_total, count, against)
    return max(total, team_total + lead)


def _one_period(period: int, size: int) -> Scores:
    first, second = _grid(size, size)
    return Scores({period: (first, second)})


def _two_halves(size: int) -> Scores:
    first, second, first_later, second_later = _grid(size, size, size, size)
    whole = first + first_later, second + second_later
    return Scores({WHOLE_GAME: whole, 1: (first, second), 2: (first_later, second_later)})


@lru_cache
def _series(best_of: int) -> Scores:
    lengths = [best_of] if best_of else range(1, LONGEST_SERIES + 1)
    orders = [order for length in lengths for order in _orders(length)]
    return Scores(_points_by_period(orders), level_is_void=True)


@lru_cache
def _tennis_match(best_of: int) -> Scores:
    """A set may have as little as one game, which allows for short sets and match tiebreaks."""
    orders = [(order, length) for length in ([best_of] if best_of else [3, 5]) for order in _orders(length)]
    rows, first_set, later_sets = _grid(len(orders), LONGEST_SET + 1, HIGHEST_GAMES_LINE + 1)
    later = np.array([len(order) - 1 for order, _ in orders])[rows]
    has_decider = np.array([len(order) == length for order, length in orders])[rows]
    real = (first_set > 0) & (later_sets >= later) & (has_decider | (later_sets <= LONGEST_SET * later))
    points = _points_by_period([order for order, _ in orders])
    return Scores(
        {period: (first[rows[real]], second[rows[real]]) for period, (first, second) in points.items()},
        games={WHOLE_GAME: (first_set + later_sets)[real], 1: first_set[real]},
    )


@lru_cache
def _fight() -> Scores:
    """A fight is scheduled for three rounds or more. One that ends in a stoppage has a winner."""
    rows = [
        (*points, finish, length)
        for points, finish, length in product(((1, 0), (0, 1), (0, 0)), Finish, range(2 * LONGEST_FIGHT + 1))
        if (any(points) or finish in (Finish.DECISION, Finish.OTHER))
        and (finish is not Finish.DECISION or length >= 2 * 3)
    ]
    first, second, finishes, lengths = np.array(rows, dtype=np.int16).T
    return Scores({WHOLE_GAME: (first, second)}, finish=finishes, length=lengths)


def _orders(best_of: int, winners: tuple[int, ...] = ()) -> Iterator[tuple[int, ...]]:
    """Each order in which the teams can win the maps or sets, until one has most of them."""
    if len(winners) == best_of or 2 * max(winners.count(0), winners.count(1)) > best_of:
        yield winners
    else:
        for team in (0, 1):
            yield from _orders(best_of, (*winners, team))


def _points_by_period(orders: Sequence[tuple[int, ...]]) -> dict[int, tuple[Column, Column]]:
    winners = np.array([(*order, *[-1] * (LONGEST_SERIES - len(order))) for order in orders]).T
    first, second = ((winners == team).astype(np.int16) for team in (0, 1))
    whole = first.sum(axis=0, dtype=np.int16), second.sum(axis=0, dtype=np.int16)
    return {WHOLE_GAME: whole, **dict(enumerate(zip(first, second, strict=True), 1))}


def _grid(*sizes: int) -> Column:
    return np.indices(sizes, dtype=np.int16).reshape(len(sizes), -1)


def _bits(rows: Mask) -> int:
    return int.from_bytes(np.packbits(rows).tobytes())
