"""What a replay is asked, and what it answers."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

import msgspec

from agents import messages
from agents.markets.market import Side
from agents.relations.relation import Relation

LATENCY = timedelta(milliseconds=150)
HOLDOUT = Decimal(30)


@dataclass(frozen=True, slots=True)
class GivenRelations:
    """What people have said of relations, to be laid over those that the readers find."""

    added: tuple[Relation, ...] = ()
    confirmed: tuple[Relation, ...] = ()
    distrusted: tuple[Relation, ...] = ()


@dataclass(frozen=True, slots=True)
class Trial:
    """One replay to be made."""

    recording: str
    # How long the simulated people take to approve.
    delay: timedelta
    # How long an order takes to meet the book.
    latency: timedelta
    interval: timedelta
    bankroll: Decimal
    agent: str
    # Rules files, imported in turn over the rules of a new desk.
    rules: tuple[bytes, ...] = ()
    relations: GivenRelations = field(default_factory=GivenRelations)
    # The percentage of the tape, at its end, whose profit is shown apart.
    holdout: Decimal = HOLDOUT
    # What sets it apart from the trials that it is compared with.
    label: str = ""


class Sample(NamedTuple):
    at: datetime
    profit: Decimal
    locked: Decimal


@dataclass(frozen=True, slots=True)
class LegResult:
    """An order as it was sent, or a quoted leg of a trade that sent none."""

    market: str
    question: str
    side: Side
    outcome: str
    is_buy: bool
    shares: Decimal
    limit: Decimal
    filled: Decimal
    # Paid or received for the filled shares, before the fee.
    amount: Decimal
    fee: Decimal
    is_repair: bool = False


@dataclass(frozen=True, slots=True)
class TradeResult:
    number: int
    at: datetime
    # "open", "close", "roll", "redeem" or "convert".
    kind: str
    title: str
    status: str
    reason: str
    expected_profit: Decimal
    profit: Decimal
    legs: tuple[LegResult, ...]


@dataclass(frozen=True, slots=True)
class Miss:
    """An opportunity in which no basket was opened."""

    at: datetime
    title: str
    # None for one that outlasted the tape.
    seconds: float | None
    # Of its best basket when it was last seen, before any rule or limit.
    worst_case_profit: Decimal
    reason: str

    @property
    def lasted(self) -> timedelta | None:
        return None if self.seconds is None else timedelta(seconds=self.seconds)


@dataclass(frozen=True, slots=True)
class Result:
    label: str
    delay_seconds: float
    started_at: datetime
    ended_at: datetime
    # Realised, plus the worst case of what is still held at the end.
    profit: Decimal
    # The parts of it made before and after `holdout_at`.
    tuning_profit: Decimal
    holdout_profit: Decimal
    holdout_at: datetime
    realised_profit: Decimal
    fees: Decimal
    peak_locked: Decimal
    average_locked: Decimal
    opportunities: int
    # These three count openings.
    proposed: int
    filled: int
    expired: int
    # Sales before resolution, which can add to a basket's worst case.
    closed_early: int
    # Orders that got less than they asked for.
    failed_legs: int
    open_positions: int
    # Why the agent was halted at the end, if it was.
    halted: str
    samples: tuple[Sample, ...]
    trades: tuple[TradeResult, ...]
    missed: tuple[Miss, ...]


def encode(value: object) -> bytes:
    """JSON in which each message keeps its code, so that whoever reads it does so in their language."""
    return msgspec.json.encode(value, enc_hook=messages.store)


def decode_trials(data: bytes | str) -> list[Trial]:
    return [replace(each, label=_worded(each.label)) for each in msgspec.json.decode(data, type=list[Trial])]


def decode_results(data: bytes | str) -> list[Result]:
    return [
        replace(
            each,
            label=_worded(each.label),
            halted=_worded(each.halted),
            trades=tuple(replace(trade, reason=_worded(trade.reason)) for trade in each.trades),
            missed=tuple(replace(miss, reason=_worded(miss.reason)) for miss in each.missed),
        )
        for each in msgspec.json.decode(data, type=list[Result])
    ]


def _worded(stored: str) -> str:
    return messages.load(stored) or stored
