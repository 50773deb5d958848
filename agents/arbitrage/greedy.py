"""The best sizes for the two commonest shapes, one set and a ladder, without a linear program.

In both, it is optimal to buy the best combination of the best offers until one runs out, and to go on so.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from agents.arbitrage.logic import Shape
from agents.arbitrage.margins import Margins
from agents.markets.book import Level

# Float noise, in shares.
SLACK = 1e-9
# Each step looks at every market. Past this many looks, the linear program is quicker.
MOST_LOOKS = 5_000


class Depth:
    """The offers of every literal, as they are bought up. `margins` has that of each one's best offer."""

    def __init__(self, sides: Sequence[tuple[Sequence[Level], Margins] | None], hurdle: float) -> None:
        self._sides, self._hurdle = sides, hurdle
        self._reached = [0] * len(sides)
        self._left: dict[int, float] = {}
        self.bought: dict[int, float] = {}
        # A share must also earn the hurdle on its cost. With nothing on offer, there is no margin.
        self.margins = [side[1][side[0][0][0]] * (1 + hurdle) - hurdle if side else -1.0 for side in sides]

    def buy(self, literals: Sequence[int], most: float = float("inf")) -> float:
        """Buy as many of each as the thinnest of their best offers has, up to `most`. Returns how many."""
        left, bought = self._left, self.bought
        for literal in literals:
            if literal not in left:
                left[literal], bought[literal] = self._next_size(literal), 0.0
            if left[literal] < most:
                most = left[literal]
        for literal in literals:
            bought[literal] += most
            left[literal] -= most
            if left[literal] <= SLACK:
                self._reached[literal] += 1
                left[literal] = self._next_size(literal)
        return most

    def _next_size(self, literal: int) -> float:
        side, reached = self._sides[literal], self._reached[literal]
        if side is None or reached == len(side[0]):
            self.margins[literal] = -1.0
            return 0.0
        price, size = side[0][reached]
        self.margins[literal] = side[1][price] * (1 + self._hurdle) - self._hurdle
        return float(size)


# Buys from the depth, and returns whether that is the best basket.
Method = Callable[[Depth], bool]


@lru_cache(maxsize=8192)
def method_for(shape: Shape) -> Method | None:
    """How to size a shape greedily, if it can be. Some world satisfies every such shape."""
    if len(shape.constraints) == 1:
        most, least, literals = shape.constraints[0]
        is_plain = len({literal >> 1 for literal in literals}) == len(literals) > 1
        return partial(_one_set, most, least, literals) if is_plain else None
    if not all(most and not least and len(literals) == 2 for most, least, literals in shape.constraints):
        return None
    pairs = [literals for _, _, literals in shape.constraints]
    rungs = _rungs(pairs)
    if rungs is None:
        return None
    implied: dict[int, list[int]] = {rung: [] for rung in rungs}
    for one, other in pairs:
        stronger, weaker = (one, other ^ 1) if one in implied else (other, one ^ 1)
        implied[stronger].append(weaker)
    return partial(_ladder, implied)


def _one_set(most: bool, least: bool, literals: Sequence[int], depth: Depth) -> bool:
    """Of at most one winner, buy each opposite that has a margin. Of at least one, buy every outcome."""
    margins, opposites = depth.margins, [literal ^ 1 for literal in literals]
    for _ in range(MOST_LOOKS // len(literals)):
        opposites = [literal for literal in opposites if margins[literal] > 0] if most else []
        if sum(map(margins.__getitem__, opposites)) > 1:
            depth.buy(opposites)
        elif least and sum(map(margins.__getitem__, literals)) > len(literals) - 1:
            depth.buy(literals)
        else:
            return True
    return False


def _ladder(implied: dict[int, list[int]], depth: Depth) -> bool:
    """Pair the opposite of a rung with a rung that it implies: a minimum-cost flow, by shortest paths.

    A path may also go back against an implication that earlier pairs have used, which pairs them anew.
    """
    margins = depth.margins
    # For each rung, the shares that have been paired into it from each rung that implies it.
    flows: dict[int, dict[int, float]] = {rung: {} for rung in implied}
    for _ in range(MOST_LOOKS // len(implied)):
        came_from: dict[int, int] = {}
        best, end = 1.0, None
        highest = max(map(margins.__getitem__, implied))
        # Each rung is reached first from the best start that can reach it.
        for margin, start in sorted([(margins[rung ^ 1], rung) for rung in implied], reverse=True):
            if margin + highest <= best:
                break
            if start in came_from:
                continue
            came_from[start], reached = start, [start]
            for rung in reached:
                if margin + margins[rung] > best:
                    best, end = margin + margins[rung], rung
                for other in (*implied[rung], *flows[rung]):
                    if other not in came_from:
                        came_from[other] = rung
                        reached.append(other)
        if end is None:
            return True
        _pair(implied, flows, came_from, end, depth)
    return False


def _pair(
    implied: dict[int, list[int]],
    flows: dict[int, dict[int, float]],
    came_from: dict[int, int],
    end: int,
    depth: Depth,
) -> None:
    """Buy both ends of the path to `end`, as far as their offers and its steps backwards allow."""
    steps, start, most = [], end, float("inf")
    while (before := came_from[start]) != start:
        steps.append((before, start))
        if start not in implied[before]:
            most = min(most, flows[before][start])
        start = before
    shares = depth.buy((start ^ 1, end), most)
    for before, after in steps:
        if after in implied[before]:
            flows[after][before] = flows[after].get(before, 0.0) + shares
        elif (rest := flows[before].pop(after) - shares) > SLACK:
            flows[before][after] = rest


def _rungs(pairs: Sequence[tuple[int, ...]]) -> list[int] | None:
    """A literal of each market, such that every pair says that one of them implies another. None if none."""
    rivals: dict[int, list[int]] = {}
    for one, other in pairs:
        for ours, theirs in ((one, other ^ 1), (other, one ^ 1), (one ^ 1, other), (other ^ 1, one)):
            rivals.setdefault(ours, []).append(theirs)
    rungs: dict[int, int] = {}
    for first in rivals:
        waiting = [] if first >> 1 in rungs else [first]
        for literal in waiting:
            if literal >> 1 not in rungs:
                rungs[literal >> 1] = literal
                waiting += rivals[literal]
            elif rungs[literal >> 1] != literal:
                return None
    return list(rungs.values()) or None
