"""What shares pay in the worst worlds that some relations allow. Exact."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from agents.arbitrage.logic import Numbering, shape_of
from agents.arbitrage.worlds import Worlds, worlds_of
from agents.markets.market import Outcome, Side
from agents.relations.relation import Relation

MOST_SCENARIOS = 24


def least_payout(shares: Mapping[Outcome, Decimal], relations: Sequence[Relation]) -> Decimal:
    worlds, _, if_all_no, swings = _position(shares, relations)
    least: list[Decimal | int] = []
    for options in worlds.choices:
        least.append(
            min([sum([swings[i] for i in yes]) + sum([least[k] for k in then]) for yes, then in options])
        )
    return if_all_no + least[-1]


def worst_scenarios(
    shares: Mapping[Outcome, Decimal], relations: Sequence[Relation]
) -> list[tuple[tuple[Outcome, ...], Decimal]]:
    """The sets of held outcomes that can win together, with their payouts: the worst ones, worst first."""
    worlds, numbering, if_all_no, swings = _position(shares, relations)
    held = {numbering[outcome.market] for outcome in shares}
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
    wins_if = [(outcome, numbering[outcome.market], outcome.side is Side.YES) for outcome in shares]
    return [
        (tuple([outcome for outcome, i, yes in wins_if if mask >> i & 1 == yes]), if_all_no + swing)
        for swing, mask in worst[-1]
    ]


def _position(
    shares: Mapping[Outcome, Decimal], relations: Sequence[Relation]
) -> tuple[Worlds, Numbering, Decimal, list[Decimal | int]]:
    """The worlds; what the shares pay if every market settles NO; and what each YES changes in that."""
    shape, numbering = shape_of(relations, [outcome.market for outcome in shares])
    if_all_no = Decimal(0)
    swings: list[Decimal | int] = [0] * shape.size
    for (market, side), count in shares.items():
        if side is Side.YES:
            swings[numbering[market]] += count
        else:
            swings[numbering[market]] -= count
            if_all_no += count
    return worlds_of(shape, relations), numbering, if_all_no, swings
