"""What shares pay in the worst worlds that some relations allow. Exact."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from agents.arbitrage.basket import Scenario
from agents.arbitrage.logic import shape_of
from agents.arbitrage.worlds import worlds_of
from agents.markets.market import Outcome, Side
from agents.relations.relation import Relation

MOST_SCENARIOS = 24


class Position:
    def __init__(self, shares: Mapping[Outcome, Decimal], relations: Sequence[Relation]) -> None:
        self.shares, self.relations = shares, relations
        self.shape, numbers = shape_of(relations, [market for market, _ in shares])
        no = Side.NO
        # The literal of each held outcome, in the order of `shares`.
        self.literals = [2 * numbers[market] + (side is no) for market, side in shares]
        # What the shares pay if every market settles NO, and what each market's YES changes in that.
        self._if_all_no = Decimal(0)
        self._swings: list[Decimal | int] = [0] * self.shape.size
        for literal, count in zip(self.literals, shares.values(), strict=True):
            self._swings[literal >> 1] += -count if literal & 1 else count
            self._if_all_no += count if literal & 1 else 0

    def under(self, numbers: Sequence[int]) -> "Position":
        """The same shares, under only some of the relations."""
        if len(numbers) == len(self.relations):
            return self
        return Position(self.shares, [self.relations[number] for number in numbers])

    def unhedged_payout(self) -> Decimal:
        """The worst payout if no relation held."""
        return self._if_all_no + sum([swing for swing in self._swings if swing < 0])

    def worst_payout(self) -> Decimal:
        swings = self._swings
        least: list[Decimal | int] = []
        for options in worlds_of(self.shape, self.relations).choices:
            payouts = []
            for yes, then in options:
                payout: Decimal | int = 0
                for market in yes:
                    if swing := swings[market]:
                        payout += swing
                for choice in then:
                    payout += least[choice]
                payouts.append(payout)
            least.append(min(payouts))
        return self._if_all_no + least[-1]

    def worst_scenarios(self) -> tuple[Scenario, ...]:
        """The sets of held outcomes that can win together, with their payouts: the worst, worst first."""
        held = {literal >> 1 for literal in self.literals}
        # For each choice: what it adds to the payout, and a mask of the held markets that it settles YES.
        worst: list[list[tuple[Decimal | int, int]]] = []
        for options in worlds_of(self.shape, self.relations).choices:
            found = {}
            for yes, then in options:
                added: Decimal | int = 0
                mask = 0
                for market in held.intersection(yes):
                    added += self._swings[market]
                    mask |= 1 << market
                ways = [(added, mask)]
                for choice in then:
                    ways = sorted([(a + b, one | other) for a, one in ways for b, other in worst[choice]])
                    del ways[MOST_SCENARIOS:]
                for way in ways:
                    found[way[1]] = way
            worst.append(sorted(found.values())[:MOST_SCENARIOS])
        tests = [
            (outcome, literal >> 1, literal & 1)
            for outcome, literal in zip(self.shares, self.literals, strict=True)
        ]
        return tuple(
            Scenario(
                tuple([outcome for outcome, i, no in tests if mask >> i & 1 != no]), self._if_all_no + swing
            )
            for swing, mask in worst[-1]
        )
