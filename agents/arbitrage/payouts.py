"""What shares pay in the worst worlds that some relations allow. Exact."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from agents.arbitrage.logic import shape_of
from agents.arbitrage.mapper import Worlds
from agents.arbitrage.worlds import worlds_of
from agents.markets.market import Outcome, Side
from agents.relations.relation import Relation

MOST_SCENARIOS = 24


def least_payout(shares: Mapping[Outcome, Decimal], relations: Sequence[Relation]) -> Decimal:
    worlds, _, if_all_no, swings = _position(shares, relations)
    swing = swings.__getitem__
    least: list[Decimal | int] = []
    for options in worlds.choices:
        least.append(min([sum(map(swing, yes)) + sum(map(least.__getitem__, then)) for yes, then in options]))
    return if_all_no + least[-1]


def worst_scenarios(
    shares: Mapping[Outcome, Decimal], relations: Sequence[Relation]
) -> list[tuple[tuple[Outcome, ...], Decimal]]:
    """The sets of held outcomes that can win together, with their payouts: the worst ones, worst first."""
    worlds, numbers, if_all_no, swings = _position(shares, relations)
    held = {numbers[outcome.market] for outcome in shares}
    # For each choice: what it adds to the payout, and a mask of the held markets that it settles YES.
    worst: list[list[tuple[Decimal | int, int]]] = []
    for options in worlds.choices:
        found = set()
        for yes, then in options:
            ours = held.intersection(yes)
            ways = [(sum([swings[i] for i in ours]), sum([1 << i for i in ours]))]
            for choice in then:
                ways = sorted([(a + b, one | other) for a, one in ways for b, other in worst[choice]])
                del ways[MOST_SCENARIOS:]
            found.update(ways)
        worst.append(sorted(found)[:MOST_SCENARIOS])
    wins_if = [(outcome, numbers[outcome.market], outcome.side is Side.YES) for outcome in shares]
    return [
        (tuple([outcome for outcome, i, yes in wins_if if mask >> i & 1 == yes]), if_all_no + swing)
        for swing, mask in worst[-1]
    ]


def _position(
    shares: Mapping[Outcome, Decimal], relations: Sequence[Relation]
) -> tuple[Worlds, dict[str, int], Decimal, list[Decimal | int]]:
    """The worlds; what the shares pay if every market settles NO; and what each YES changes in that."""
    shape, numbers = shape_of(relations, [outcome.market for outcome in shares])
    if_all_no = Decimal(0)
    swings: list[Decimal | int] = [0] * shape.size
    for (market, side), count in shares.items():
        if side is Side.YES:
            swings[numbers[market]] += count
        else:
            swings[numbers[market]] -= count
            if_all_no += count
    return worlds_of(shape, relations), numbers, if_all_no, swings
