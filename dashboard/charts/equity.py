"""An agent's portfolio value over time, in a box of 1000 by 100."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db.models import F, Max, Min

from agents.models import Agent, Valuation
from agents.platform import clock
from agents.portfolio.metrics import Metrics

MOST_POINTS = 250

Point = tuple[datetime, Decimal]


@dataclass(frozen=True)
class Curve:
    line: str
    high: Decimal
    low: Decimal
    first: Point
    last: Point


def points_of(agent: Agent, since: datetime, now: Metrics) -> list[Point]:
    """The value at `since`, the last of each of so many stretches after it, and the value now."""
    rows = agent.valuations.filter(created_at__gt=since)
    ids = rows.aggregate(first=Min("pk", default=0), last=Max("pk", default=0))
    stretch = (ids["last"] - ids["first"]) // MOST_POINTS + 1
    ends = rows.values(stretch=F("pk") / stretch).annotate(end=Max("pk")).values("end")
    chosen = list(Valuation.objects.filter(pk__in=ends).order_by("created_at", "pk"))
    if before := agent.valuations.filter(created_at__lte=since).order_by("created_at", "pk").last():
        opening = before.portfolio_value
    elif chosen:
        opening = chosen[0].portfolio_value - chosen[0].profit
    else:
        opening = now.portfolio_value - now.total_profit
    stored = [(row.created_at, row.portfolio_value) for row in chosen]
    return [(since, opening), *stored, (clock.now(), now.portfolio_value)]


def draw(points: list[Point]) -> Curve | None:
    """Draw the values as a step line: each holds until the next."""
    if points[0][0] >= points[-1][0] or not any(value for _, value in points):
        return None
    start, span = points[0][0], points[-1][0] - points[0][0]
    low, high = min(value for _, value in points), max(value for _, value in points)
    if low == high:
        low, high = low - 1, high + 1
    heights = [f"{100 * (high - value) / (high - low):.1f}" for _, value in points]
    steps = (f"H{1000 * ((at - start) / span):.1f}V{y}" for (at, _), y in zip(points, heights, strict=True))
    return Curve(f"M0 {heights[0]}{''.join(steps)}", high, low, points[0], points[-1])
