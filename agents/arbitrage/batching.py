"""How a basket's legs are grouped into batches, and how likely each way is to leave it half built."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Decimal
from enum import StrEnum
from typing import TypeVar

# The share of windows that are still there a second later. Published fill rates fall from 72% at 0.1 s to 54%
# at 1 s. In games in play, 8 of 30 edges outlived the venue's delay of a second.
SURVIVAL, SURVIVAL_IN_PLAY = 0.73, 0.27

T = TypeVar("T")


class Batching(StrEnum):
    TOGETHER = "together"
    # The leg whose failure would cost most goes alone, and the rest follow once it has filled.
    RISKIEST_FIRST = "riskiest_first"
    ONE_BY_ONE = "one_by_one"

    def batches(self, legs: Sequence[T]) -> list[tuple[T, ...]]:
        """Split legs that are in sending order."""
        if self is Batching.ONE_BY_ONE:
            return [(leg,) for leg in legs]
        alone = 1 if self is Batching.RISKIEST_FIRST else 0
        return [tuple(batch) for batch in (legs[:alone], legs[alone:]) if batch]

    def leg_risk(self, losses: Sequence[Decimal]) -> Decimal:
        """The most that one failed leg loses, given what undoing each leg would lose, in sending order."""
        worst = sent = Decimal(0)
        for batch in self.batches(losses):
            sent += sum(batch)
            worst = max(worst, sent - min(batch))
        return worst

    def failure_chance(self, usual: Decimal, legs: int, *, round_trip: float, delay: float) -> Decimal:
        """The chance that a leg fails while others fill. `usual` is that of any leg failing, with no wait.

        A first leg that goes alone can fail at no cost, but the rest then reach the book later. `delay` is
        how many seconds the venue holds each order, as it does in a game in play.
        """
        alone = self is not Batching.TOGETHER and legs > 1
        wait = delay + (len(self.batches(range(legs))) - 1) * (round_trip + delay)
        holds = (1 - float(usual) * (legs - alone) / legs) * (SURVIVAL_IN_PLAY if delay else SURVIVAL) ** wait
        return round(Decimal(1 - holds), 8).quantize(Decimal("0.0001"), ROUND_CEILING)
