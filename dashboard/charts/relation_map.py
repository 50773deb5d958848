"""A group's relations, drawn like the lines of a metro map beside the rows of its markets."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.markets.market import Side
from agents.relations.relation import Kind, Relation

# The height of a market's row, as browse.css sets it.
ROW = 44
LANE = 14
MOST_WIDTH = 98


@dataclass(frozen=True, slots=True)
class Line:
    """One relation as three SVG paths, however many markets it has."""

    track: str
    yes_stops: str
    no_stops: str


@dataclass(frozen=True, slots=True)
class Map:
    width: int
    height: int
    # In the order of the relations.
    lines: list[Line]


def draw(markets: Sequence[str], relations: Sequence[Relation]) -> Map:
    middles = {market: ROW * row + ROW // 2 for row, market in enumerate(markets)}
    heights = [[middles[market] for market in relation.markets] for relation in relations]
    lanes = _lanes([(min(ys), max(ys)) for ys in heights])
    count = max(lanes, default=0) + 1
    step = min(LANE, MOST_WIDTH / count)
    width = round(step * count) + LANE
    lines = [
        _line(relation, round(width - LANE / 2 - step * lane, 1), ys)
        for relation, lane, ys in zip(relations, lanes, heights, strict=True)
    ]
    return Map(width, ROW * len(markets), lines)


def _lanes(spans: Sequence[tuple[int, int]]) -> list[int]:
    """Give each relation a lane: short ones nearest the rows, and overlapping ones apart."""
    taken: list[int] = []
    lanes = [0] * len(spans)
    for index, (top, bottom) in sorted(enumerate(spans), key=lambda each: each[1][1] - each[1][0]):
        rows = (1 << bottom // ROW + 1) - (1 << top // ROW)
        lane = next((lane for lane, used in enumerate(taken) if not used & rows), len(taken))
        if lane == len(taken):
            taken.append(0)
        taken[lane] |= rows
        lanes[index] = lane
    return lanes


def _line(relation: Relation, x: float, ys: Sequence[int]) -> Line:
    track = f"M{x} {min(ys)}V{max(ys)}"
    if relation.kind is Kind.IMPLIES:
        way = 1 if ys[1] > ys[0] else -1
        track += f"M{x - 4:.1f} {ys[1] - 15 * way}l4 {6 * way}l4 {-6 * way}"
    stops = dict.fromkeys(Side, "")
    for outcome, y in zip(relation.outcomes, ys, strict=True):
        stops[outcome.side] += f"M{x - 3:.1f} {y}a3 3 0 1 0 6 0a3 3 0 1 0-6 0"
    return Line(track, stops[Side.YES], stops[Side.NO])
