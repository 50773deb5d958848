"""What a market says, as "this quantity lies in this range", and the logic that relates such claims."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import chain
from typing import Any, Generic, Literal, Protocol, TypeVar

from agents.markets.market import Market, Outcome, Side
from agents.relations.cancellation import payout_if_cancelled
from agents.relations.phrasebook import Phrasebook
from agents.relations.ranges import Range
from agents.relations.relation import Basis, Kind, Relation
from agents.relations.windows import SHARED_START, Start, Window

Term = Literal["source", "time", "start", "measure", "cancellation"]

# A longer ladder is related in runs of this many claims, since its bit masks grow with the square of that.
LONGEST_RUN = 10_000
# Each claim is tried against only this many of the nearest that it may imply. Real ones need under 30.
MOST_TRIES = 100


@dataclass(frozen=True, slots=True)
class Bet:
    """An outcome, with what it pays if the event is cancelled."""

    outcome: Outcome
    if_cancelled: Decimal | None
    neg_risk_group: str

    @classmethod
    def on(cls, market: Market) -> "Bet":
        return cls(Outcome(market.id), payout_if_cancelled(market), market.neg_risk_group)

    @property
    def opposite(self) -> "Bet":
        payout = None if self.if_cancelled is None else 1 - self.if_cancelled
        return Bet(self.outcome.opposite, payout, self.neg_risk_group)


@dataclass(frozen=True, slots=True)
class Claim:
    """A bet that a quantity lies in a range or, with a window, that it does so at some time in it."""

    bet: Bet
    # Claims with equal subjects are about the same quantity, by the same source.
    subject: Hashable
    # The bet can win only inside `possibly`, and must win inside `surely`. They differ where the
    # rules leave an edge in doubt. `surely` is None for a bet that nothing here can make win.
    possibly: Range
    surely: Range | None
    window: Window | None = None

    def implies(self, other: "Claim") -> bool:
        if other.surely is None or not self.possibly.within(other.surely):
            return False
        if self.window and other.window:
            return self.window.within(other.window)
        return self.window is other.window

    def with_opposite(self) -> list["Claim"]:
        """It and its NO side. Sound only for a quantity that is certain to get a value."""
        if self.surely is None or self.surely.rises == self.surely.falls:
            return [self]
        possibly, surely = self.surely.complement, self.possibly.complement
        return [self, replace(self, bet=self.bet.opposite, possibly=possibly, surely=surely)]


class Reading(Protocol):
    @property
    def subject(self) -> Hashable: ...


@dataclass(frozen=True, slots=True)
class Mention:
    """A reading that only names its market, for a reader that needs all of the text but seldom relates it."""

    market: str
    subject: Hashable


R = TypeVar("R", bound=Reading)


@dataclass(frozen=True, slots=True)
class Reader(Generic[R]):
    """Understands one family of markets. When it is unsure of a market, it reads nothing in it."""

    name: str
    read: Callable[[Market], Sequence[R]]
    # Given two or more readings with one subject, in order of market id. For mentions, given their markets.
    relate: Callable[[Sequence[R]], Iterator[Relation]] | Callable[[Sequence[Market]], Iterator[Relation]]
    # The kinds of term in which related markets may differ, because the reader has taken that into account.
    allows: tuple[Term, ...] = ()
    # For a reader that tries pairs or triples: a subject with more readings than this is left unrelated.
    most_readings: int | None = None
    # The wording that it is known to read rightly. With an empty one, none of its relations is verified.
    phrasebook: Phrasebook = field(default_factory=Phrasebook)


def relation_among(kind: Kind, bets: Sequence[Bet], reason: str) -> Relation:
    payouts = tuple(bet.if_cancelled for bet in bets)
    return Relation(
        kind,
        tuple(bet.outcome for bet in bets),
        Basis.STRUCTURE,
        reason,
        if_cancelled=payouts if any(payout is not None for payout in payouts) else (),
    )


def implication(first: Bet, second: Bet, reason: str) -> Relation:
    """That the first bet's win means the second's. With one NO side, it is said in YES outcomes."""
    match first.outcome.side, second.outcome.side:
        case Side.YES, Side.NO:
            return relation_among(Kind.AT_MOST_ONE, (first, second.opposite), reason)
        case Side.NO, Side.YES:
            return relation_among(Kind.AT_LEAST_ONE, (first.opposite, second), reason)
        case _:
            return relation_among(Kind.IMPLIES, (first, second), reason)


def ladder(claims: Sequence[Claim], explain: Callable[[Claim, Claim], str]) -> Iterator[Relation]:
    """The fewest relations from which every implication among these claims follows."""
    ordered = sorted(claims, key=_narrowest_first)
    runs = (ordered[start : start + LONGEST_RUN + 1] for start in range(0, len(ordered), LONGEST_RUN))
    for narrow, wide in chain.from_iterable(map(_neighbours, runs)):
        first, second = narrow.bet, wide.bet
        if first.outcome.market == second.outcome.market:
            continue
        if first.outcome.side is second.outcome.side is Side.NO:
            continue  # Their YES sides are related the other way round, which says the same.
        if first.neg_risk_group and first.neg_risk_group == second.neg_risk_group:
            continue  # The venue's own relation covers these.
        reason = explain(narrow, wide)
        if wide.implies(narrow):
            yield relation_among(
                Kind.EQUIVALENT, (first, second), f"{reason[:-1]}, and the reverse holds too."
            )
        else:
            yield implication(first, second, reason)


def ladder_with_brackets(
    claims: Sequence[Claim], explain: Callable[[Claim, Claim], str]
) -> Iterator[Relation]:
    """Also relates neighbouring thresholds directly, so that their ladder never rests on another event."""
    thresholds = [claim for claim in claims if not claim.bet.neg_risk_group]
    yield from ladder(thresholds, explain)
    if len(thresholds) < len(claims):
        yield from ladder(claims, explain)


def _narrowest_first(claim: Claim) -> tuple[object, ...]:
    """An order in which a claim comes before all that it implies."""
    (low, low_nudge), high = claim.possibly
    window = claim.window
    times = (window.end.timestamp() if window.end else 0, -window.start.timestamp()) if window else ()
    return -low, -low_nudge, high, times, claim.surely == claim.possibly


def _neighbours(claims: Sequence[Claim]) -> Iterator[tuple[Claim, Claim]]:
    """Each implication that no two others give. Sets of claims are bit masks of their positions."""
    candidates, implied = _candidates(claims), [0] * len(claims)
    for index in reversed(range(len(claims))):
        claim, untried = claims[index], candidates.pop() >> index + 1 << index + 1
        for _ in range(MOST_TRIES):
            if not untried:
                break
            nearest = untried & -untried
            position = nearest.bit_length() - 1
            if claim.implies(claims[position]):
                yield claim, claims[position]
                implied[index] |= nearest | implied[position]
            untried &= ~(nearest | implied[index])


def _candidates(claims: Sequence[Claim]) -> list[int]:
    """For each claim, those that reach as far as it does in every direction. It implies no others."""
    needs = [_reach(claim.possibly, claim.window, SHARED_START.total_seconds()) for claim in claims]
    covers = {index: _reach(claim.surely, claim.window) for index, claim in enumerate(claims) if claim.surely}
    candidates = [-1] * len(claims)
    for direction in range(4):
        shorter, far_enough = sorted((reach[direction], index) for index, reach in covers.items()), 0
        needed = [reach[direction] for reach in needs]
        for index in sorted(range(len(claims)), key=needed.__getitem__, reverse=True):
            while shorter and shorter[-1][0] >= needed[index]:
                far_enough |= 1 << shorter.pop()[1]
            candidates[index] &= far_enough
    return candidates


def _reach(values: Range, window: Window | None, grace: float = 0) -> tuple[Any, ...]:
    """How far down, up, back and forward in time. A start that is not stated counts as `grace` later."""
    start = window.start.timestamp() + grace * (window.basis is Start.UNSTATED) if window else 0
    end = window.end.timestamp() if window and window.end else 0
    return (-values.low.value, -values.low.nudge), values.high, -start, end
