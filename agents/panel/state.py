"""The state of a review. All of it is plain data, so that it survives a checkpoint."""

import operator
from enum import StrEnum
from typing import Annotated, Literal, NotRequired, TypedDict

Phase = Literal["speaking", "voting", "ended"]


class Verdict(StrEnum):
    """From the mildest to the gravest."""

    SOUND = "sound"
    # The markets state nothing that could be held against each other. That is no objection, and no approval.
    NOT_COMPARED = "not_compared"
    UNSOUND = "unsound"
    UNDECIDED = "undecided"


class Speech(TypedDict):
    round: int
    phase_id: int
    seat: str
    mode: str
    text: str
    # The seat's wording, where it chose to read it out in full. Otherwise empty.
    recital: list[str]


class Vote(TypedDict):
    round: int
    phase_id: int
    seat: str
    # Empty for an abstention.
    target: str
    reason: str


class Elimination(TypedDict):
    round: int
    seat: str
    votes: int
    reason: str


class Suspicion(TypedDict):
    confidence: float
    reason: str


class Mindset(TypedDict):
    # Its belief that it is itself the odd one.
    odd: float
    suspicions: dict[str, Suspicion]
    # What it has told itself in earlier turns.
    notes: list[str]


class Setup(TypedDict):
    """Each seat's market, wording and mode. Only the host sees it."""

    secrets: dict[str, list[str]]
    markets: dict[str, str]
    modes: dict[str, str]
    # The terms that are compared, where not all are.
    only: list[str]
    # False where no two markets state the same kind of fact, so that agreement would mean nothing.
    comparable: NotRequired[bool]
    # Empty outside a drill.
    spies: list[str]


def latest_votes(held: dict[str, Vote], cast: dict[str, Vote]) -> dict[str, Vote]:
    """Each seat's latest vote. One that arrives late from an earlier phase never replaces a newer one."""
    return held | {
        seat: vote
        for seat, vote in cast.items()
        if seat not in held or vote["phase_id"] >= held[seat]["phase_id"]
    }


class Shared(TypedDict, total=False):
    seats: list[str]
    round: int
    phase: Phase
    # Goes up with every phase. A vote counts only in the phase in which it was asked for.
    phase_id: int
    speeches: Annotated[list[Speech], operator.add]
    votes: Annotated[dict[str, Vote], latest_votes]
    counted: Annotated[list[Vote], operator.add]
    eliminations: Annotated[list[Elimination], operator.add]
    tied: list[str]
    failures: Annotated[list[str], operator.add]
    # Why the panel fell back to `workflow`, if it did.
    fallback: str
    verdict: str
    # Of a drill: "others", "spies" or nobody.
    winner: str
    ending: str


class State(Shared, total=False):
    """The shared state and the private. Only the host reads this: a seat is handed a `View`."""

    setup: Setup
    mindsets: Annotated[dict[str, Mindset], operator.or_]


class View(TypedDict):
    """All that one seat may know: its own secret and mindset, and what was said and done in the open."""

    seat: str
    secret: list[str]
    mindset: Mindset
    round: int
    seated: list[str]
    speeches: list[Speech]
    eliminations: list[Elimination]
    only: list[str]
    in_a_drill: bool
    # Whether a seat without a model is listening, which understands nothing but a recital.
    must_recite: bool


def seated(state: Shared) -> list[str]:
    out = {each["seat"] for each in state["eliminations"]}
    return [seat for seat in state["seats"] if seat not in out]
