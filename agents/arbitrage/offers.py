"""One outcome's side of a book, as the linear program sees it."""

import math
from collections.abc import Iterator

from agents.arbitrage.basket import Leg
from agents.arbitrage.margins import Margins, margins_under
from agents.arbitrage.pricing import SHARE_STEP, fewest_shares, meets_minimums, price_buy
from agents.arbitrage.program import Shelf
from agents.markets.book import Book
from agents.markets.market import Market, Side

FIRST_DEPTH = 8


class Offer:
    """What a book offers of one outcome, as the solver sees it.

    Few baskets go far down a book, so at first its deep levels are lumped in with the last one shown.

    That can only flatter a basket. So the best one that stays within `priced` shares is the best of all.
    """

    def __init__(self, market: Market, book: Book, literal: int, margins: Margins) -> None:
        self._market, self._book, self._literal, self._margins = market, book, literal, margins
        self._minimum: float | None = None
        self._show(FIRST_DEPTH)

    def deepen(self) -> None:
        self._show(len(self.shelf.sizes) * FIRST_DEPTH)

    def minimum(self) -> float:
        """The fewest shares that make an order: infinity, if the whole book would not."""
        if self._minimum is None:
            self._minimum = float(fewest_shares(self._market, self._book, self._side) or math.inf)
        return self._minimum

    def leg(self, size: float) -> Leg | None:
        return leg_of(self._market, self._book, self._side, size)

    @property
    def _side(self) -> Side:
        return Side.NO if self._literal & 1 else Side.YES

    def _show(self, depth: int) -> None:
        no, margins = self._literal & 1, self._margins
        levels = self._book.bids if no else self._book.asks
        costs, sizes = [], []
        for price, size in levels[:depth]:
            costs.append(1 - margins[price])
            sizes.append(float(size))
        self.priced = math.inf
        if len(levels) > depth:
            self.priced = sum(sizes)
            sizes[-1] += float(sum([size for _, size in levels[depth:]]))
        self.shelf = Shelf(self._literal, costs, sizes)


def leg_of(market: Market, book: Book, side: Side, size: float) -> Leg | None:
    """A size cut to hundredths of a share, after a nudge that undoes float noise, and priced exactly."""
    leg = price_buy(market, book, side, math.floor(size * 100 + 1e-3) * SHARE_STEP)
    return leg if leg and meets_minimums(market, leg) else None


def offers_in(market: Market, book: Book, number: int) -> Iterator[Offer]:
    margins = margins_under(market.fees.rate, market.fees.exponent)
    if book.asks:
        yield Offer(market, book, 2 * number, margins.asks)
    if book.bids:
        yield Offer(market, book, 2 * number + 1, margins.bids)
