"""What the demo is made of.

A contest can end in a few ways, and each of its markets asks whether the ending is one of a set.
Prices and results both come from those endings, so they cannot contradict any true relation.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random

from agents.markets.fees import NO_FEES, FeeSchedule


@dataclass(frozen=True, slots=True)
class Slot:
    """A contest's place in its series, from which all else about it follows."""

    seed: int
    index: int
    # The series' beat for this contest. It is listed before this, and decided after.
    at: datetime
    random: Random


@dataclass(frozen=True, slots=True)
class Heading:
    """The event that a question is listed under."""

    title: str
    slug: str
    tag: str
    neg_risk: bool = False
    augmented: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    heading: Heading
    text: str
    title: str
    rules: str
    # The endings in which it settles YES.
    wins: frozenset[int]
    ends_at: datetime
    labels: tuple[str, str] = ("Yes", "No")
    # Listed, but without a book, like the Other of a real election.
    placeholder: bool = False
    # Further Gamma fields, as they are sent.
    extras: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Episode:
    """A few minutes in which eager bidders pay too much for some questions, and nothing else moves.

    At most one of the `overbid` questions can win, and only if the `cover` question, if any, wins too.
    """

    starts_at: datetime
    lasts: timedelta
    overbid: tuple[int, ...]
    shares: int
    # The least that one share of each leg earns, after fees.
    edge_cents: int
    cover: int | None = None

    def covers(self, moment: datetime) -> bool:
        return self.starts_at <= moment < self.starts_at + self.lasts


@dataclass(frozen=True, slots=True, kw_only=True)
class Contest:
    questions: tuple[Question, ...]
    # How likely each ending is at first, and the one that comes about.
    odds: Sequence[float]
    ending: int
    # From `heats_at` the crowd closes in on the ending, which is known to all at `decided_at`.
    heats_at: datetime
    decided_at: datetime
    # Endings that are ruled out before that, as when a deadline passes.
    ruled_out_at: Mapping[int, datetime] = field(default_factory=dict)
    episodes: tuple[Episode, ...] = ()
    fees: FeeSchedule = NO_FEES
    version: str = "v1"

    def possible(self, moment: datetime) -> list[int]:
        return [
            ending
            for ending in range(len(self.odds))
            if ending == self.ending or moment < self.ruled_out_at.get(ending, self.decided_at)
        ]

    def results(self, moment: datetime) -> list[bool | None]:
        """Each question's answer, or None while the endings that are still possible disagree on it."""
        possible = self.possible(moment)
        return [_answer(question, possible) for question in self.questions]

    def episode(self, moment: datetime) -> Episode | None:
        return next((episode for episode in self.episodes if episode.covers(moment)), None)


def draw(random: Random, odds: Sequence[float]) -> int:
    return random.choices(range(len(odds)), odds)[0]


def _answer(question: Question, possible: Iterable[int]) -> bool | None:
    answers = {ending in question.wins for ending in possible}
    return answers.pop() if len(answers) == 1 else None
