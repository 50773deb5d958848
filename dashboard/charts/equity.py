"""An agent's portfolio value over time, in a box of 1000 by 100."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db.models import F, Max, Min

from agents.models import Agent, Valuation

MOST_POINTS = 250

Point = tuple[datetime, Decimal]


@dataclass(frozen=True)
class Curve:
    line: str
    high: Decimal
    low: Decimal
    first: Point
    last: Point


def points_of(agent: Agent, since: datetime | None) -> list[Point]:
    """The first valuation, and the last of each of so many stretches, however many are stored."""
    rows = agent.valuations.filter(created_at__gte=since) if since else agent.valuations.all()
    ids = rows.aggregate(first=Min("pk"), last=Max("pk"))
    if ids["first"] is None:
        return []
    stretch = (ids["last"] - ids["first"]) // MOST_POINTS + 1
    ends = rows.values(stretch=F("pk") / stretch).annotate(end=Max("pk")).values_list("end", flat=True)
    chosen = Valuation.objects.filter(pk__in=[ids["first"], *ends]).order_by("created_at", "pk")
    return list(chosen.values_list("created_at", "portfolio_value"))


def draw(points: list[Point]) -> Curve | None:
    """A value holds until the next one, so the line goes in steps."""
    if len(points) < 2 or points[0][0] == points[-1][0]:
        return None
    start, span = points[0][0], points[-1][0] - points[0][0]
    low, high = min(value for _, value in points), max(value for _, value in points)
    if low == high:
        low, high = low - 1, high + 1
    heights = [f"{100 * (high - value) / (high - low):.1f}" for _, value in points]
    steps = (f"H{1000 * ((at - start) / span):.1f}V{y}" for (at, _), y in zip(points, heights, strict=True))
    return Curve(f"M0 {heights[0]}{''.join(steps)}", high, low, points[0], points[-1])
