"""A leg on its side of the book: price against shares, in a box of 100 by 100."""

from dataclasses import dataclass
from decimal import Decimal

from agents.arbitrage.basket import Leg
from agents.markets.book import Book, Level
from agents.money import CENT, ZERO, total


@dataclass(frozen=True)
class Depth:
    line: str
    # The part of the book that the leg would take, as a closed path.
    taken: str
    limit_y: str
    best: Decimal
    # How many shares are offered at the leg's limit or better.
    within_limit: Decimal


def draw(book: Book | None, leg: Leg, *, is_buy: bool) -> Depth | None:
    levels = () if book is None else book.offers(leg.side) if is_buy else book.demand(leg.side)
    if not levels:
        return None
    good = [level for level in levels if (level.price <= leg.limit if is_buy else level.price >= leg.limit)]
    width = 3 * leg.shares
    shown = _first(levels, width)
    prices = [leg.limit, *(level.price for level in shown)]
    margin = max((max(prices) - min(prices)) / 4, CENT)
    low, high = min(prices) - margin, max(prices) + margin

    def y(price: Decimal) -> str:
        return f"{100 * (high - price) / (high - low):.1f}"

    def steps(some: list[Level]) -> str:
        return "".join(f"V{y(level.price)}h{100 * level.size / width:.2f}" for level in some)

    return Depth(
        line=f"M0 {y(shown[0].price)}{steps(shown)}",
        taken=f"M0 100{steps(_first(tuple(good), leg.shares))}V100Z",
        limit_y=y(leg.limit),
        best=levels[0].price,
        within_limit=total(level.size for level in good),
    )


def _first(levels: tuple[Level, ...], shares: Decimal) -> list[Level]:
    """The best levels, cut off at so many shares."""
    kept = []
    for price, size in levels:
        if shares <= ZERO:
            break
        kept.append(Level(price, min(size, shares)))
        shares -= size
    return kept
