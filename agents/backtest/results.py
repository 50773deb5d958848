from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Trial:
    """One replay to be made."""

    recording: str
    # How long the simulated people take to approve.
    delay: timedelta
    # How long each read of the books, and each order, takes.
    latency: timedelta
    interval: timedelta
    bankroll: Decimal
    agent: str
    # A rules file's bytes. Empty for the rules of a new desk.
    rules: bytes = b""


class Sample(NamedTuple):
    at: datetime
    profit: Decimal
    locked: Decimal


@dataclass(frozen=True, slots=True)
class Result:
    delay_seconds: float
    started_at: datetime
    ended_at: datetime
    # Realised, plus the worst case of what is still held at the end.
    profit: Decimal
    realised_profit: Decimal
    fees: Decimal
    peak_locked: Decimal
    average_locked: Decimal
    opportunities: int
    # These three count openings.
    proposed: int
    filled: int
    expired: int
    # Orders that got less than they asked for.
    failed_legs: int
    open_positions: int
    # Why the agent was halted at the end, if it was.
    halted: str
    samples: tuple[Sample, ...]
