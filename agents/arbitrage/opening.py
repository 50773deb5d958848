"""Sizing a basket for its net edge.

An order has one limit, so going a level deeper makes all of its shares dearer, and the same holds for selling
them back. That is not linear. But at a given depth every leg has one price each way, and then it is. So a
linear program is solved at each depth where some price changes, and the best few are priced exactly.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from agents.arbitrage.basket import Basket, Leg, days_until
from agents.arbitrage.edge import Costs, Opening, price_opening
from agents.arbitrage.logic import shape_of
from agents.arbitrage.pricing import SHARE_STEP, fewest_shares
from agents.arbitrage.program import Program, Shelf
from agents.arbitrage.sizing import best_sizes
from agents.arbitrage.solver import TIE_BREAK, best_basket
from agents.markets.book import Book
from agents.markets.market import Market, Outcome, Side
from agents.money import CENT, ZERO
from agents.relations.groups import Group

# Bounds on the work for one basket. One with hundreds of legs is tried at fewer depths.
MOST_DEPTHS, MOST_LOTS, MOST_PRICED, MOST_TRIMS = 24, 1000, 4, 3
# What rounding its two costs up can take from a net edge, in dollars.
ROUNDING = 0.02


def only(books: Mapping[str, Book], outcomes: Collection[Outcome]) -> dict[str, Book]:
    """The books with nothing for sale but these outcomes."""
    wanted = set(outcomes)
    return {
        key: replace(
            book,
            asks=book.asks if Outcome(key, Side.YES) in wanted else (),
            bids=book.bids if Outcome(key, Side.NO) in wanted else (),
        )
        for key in {outcome.market for outcome in wanted}
        if (book := books.get(key))
    }


def best_opening(
    widest: Basket,
    group: Group,
    markets: Mapping[str, Market],
    books: Mapping[str, Book],
    costs: Costs,
    *,
    budget: Decimal,
    least_profit: Decimal = ZERO,
) -> Opening | None:
    """The part of `widest` with the best net edge that fits the budget and the repair allowance.

    One that makes `least_profit` is preferred. Where no part is worth trading, the result is the nearest
    miss, whose figures say why. It is None where the budget buys no sure profit at all.
    """
    search = _Search(widest, group, markets, books, costs, budget)
    found: list[Opening] = []
    for bound, lots in search.most_promising():
        if any(each.edge.net >= bound and each.edge.worst_case_profit >= least_profit for each in found):
            break
        if (opening := search.fitted(lots)) and opening.is_worth_trading(costs):
            found.append(opening)
    return max(
        found or search.misses(),
        key=lambda each: (each.edge.worst_case_profit >= least_profit, each.edge.net),
        default=None,
    )


def reprice(
    quoted: Basket,
    markets: Mapping[str, Market],
    books: Mapping[str, Book],
    costs: Costs,
    *,
    budget: Decimal,
    least_profit: Decimal,
) -> Opening | None:
    """A quoted basket on fresh books: the same shares if they still meet the terms, else the best size."""
    shares = {leg.outcome: leg.shares for leg in quoted.legs}
    same = price_opening(shares.items(), quoted.relations, markets, books, costs)
    fits = same and same.basket.outlay <= budget and same.edge.worst_case_profit >= least_profit
    if same and fits and same.is_worth_trading(costs):
        return same
    group = Group(tuple(sorted(quoted.markets)), quoted.relations)
    widest = best_basket(group, markets, only(books, shares))
    if widest is None:
        return None
    return best_opening(widest, group, markets, books, costs, budget=budget, least_profit=least_profit)


class _Lot(NamedTuple):
    """One leg at one depth. Amounts are for a share, with fees."""

    price: float
    size: float
    # What selling it back loses.
    loss: float


@dataclass(frozen=True, slots=True)
class _Levels:
    """One side of a book: each price with its fee, and the shares down to it."""

    prices: list[float]
    depths: list[float]

    def at(self, shares: float) -> tuple[float, float] | None:
        level = bisect_left(self.depths, shares - 1e-9)
        return (self.prices[level], self.depths[level]) if level < len(self.depths) else None


class _Ladder:
    """Both sides of one leg's book, as deep as the widest basket goes."""

    def __init__(self, leg: Leg, market: Market, book: Book) -> None:
        self.outcome, self.shares, self.ends_at = leg.outcome, float(leg.shares), market.ends_at
        self.minimum = float(fewest_shares(market, book, leg.side) or math.inf)
        offers = [level for level in book.offers(leg.side) if level.price <= leg.limit]
        demand, fees = book.demand(leg.side), market.fees
        fee_on_a_dollar = accumulate((fees.per_share(price) / price for price, _ in offers), max)
        self._offers = _Levels(
            [float(price * (1 + fee)) for (price, _), fee in zip(offers, fee_on_a_dollar, strict=True)],
            list(accumulate(float(size) for _, size in offers)),
        )
        self._demand = _Levels(
            [float(price - fees.per_share(price)) for price, _ in demand],
            list(accumulate(float(size) for _, size in demand)),
        )

    def steps(self) -> Iterator[float]:
        """The depths after which one of its prices changes."""
        yield self.shares
        yield from (depth for depth in self._offers.depths + self._demand.depths if depth < self.shares)

    def lot(self, depth: float, *, fails: bool = False) -> _Lot:
        """The leg at one depth. The leg that `fails` is not sold back, so its bids do not matter."""
        shares = min(max(depth, self.minimum), self.shares)
        price, offered = self._offers.at(shares) or (self._offers.prices[-1], self._offers.depths[-1])
        bid, wanted = self._demand.at(shares) or (0.0, math.inf)
        return _Lot(price, offered, 0.0) if fails else _Lot(price, min(offered, wanted), max(price - bid, 0))


class _Search:
    def __init__(
        self,
        widest: Basket,
        group: Group,
        markets: Mapping[str, Market],
        books: Mapping[str, Book],
        costs: Costs,
        budget: Decimal,
    ) -> None:
        self.widest, self.markets, self.books, self.costs, self.budget = widest, markets, books, costs, budget
        self.relations = [relation for relation in group.relations if relation.trusted]
        self.shape, numbers = shape_of(self.relations, group.markets)
        self.ladders = [_Ladder(leg, markets[leg.market], books[leg.market]) for leg in widest.legs]
        self.literals = [2 * numbers[leg.market] + leg.side.slot for leg in widest.legs]
        self.chance = float(min(costs.chances(widest.legs, markets).values()))
        daily = costs.cash_rate / 365 * costs.locked(widest, markets) / widest.outlay
        self.interest = [float(daily * days_until(ladder.ends_at, costs.now)) for ladder in self.ladders]

    def most_promising(self) -> list[tuple[float, list[_Lot]]]:
        """The lots of the best few depths, each with the most net edge that it could have."""
        depths = sorted({depth for ladder in self.ladders for depth in ladder.steps()})
        most = max(min(MOST_DEPTHS, MOST_LOTS // len(self.ladders)), 2)
        if len(depths) > most:
            # The shallow ones lie closer together, since limits end most baskets there.
            depths = [depths[round((len(depths) - 1) * (step / (most - 1)) ** 2)] for step in range(most)]
        bounded = []
        for lots in map(list, dict.fromkeys(tuple(self._lots(depth)) for depth in depths)):
            if bound := self._program(lots, self.budget, self.costs.repair_allowance).solve():
                bounded.append((bound - ROUNDING, lots))
        return sorted(bounded, key=lambda pair: -pair[0])[:MOST_PRICED]

    def fitted(self, lots: Sequence[_Lot], *, at_any_risk: bool = False) -> Opening | None:
        """The best basket of these lots, trimmed until rounding takes it past neither limit."""
        budget, allowance = self.budget, None if at_any_risk else self.costs.repair_allowance
        for _ in range(MOST_TRIMS):
            opening = self._solve(lots, budget, allowance)
            if opening is None:
                return None
            outlay, rounding = opening.basket.outlay, CENT * len(opening.basket.legs)
            if outlay > self.budget:
                budget -= outlay - self.budget + rounding
            elif allowance is not None and opening.at_risk > self.costs.repair_allowance:
                budget = outlay * self.costs.repair_allowance / opening.at_risk - rounding
            else:
                return opening
        return None

    def misses(self) -> list[Opening]:
        """What the books offer to a trader with no costs: at their best prices, or else at any."""
        if top := self.fitted([ladder.lot(0, fails=True) for ladder in self.ladders], at_any_risk=True):
            return [top]
        whole = self._price([(leg.outcome, leg.shares) for leg in self.widest.legs])
        return [whole] if whole and whole.basket.outlay <= self.budget else []

    def _lots(self, depth: float) -> list[_Lot]:
        lots = [ladder.lot(depth) for ladder in self.ladders]
        ranked = sorted(range(len(lots)), key=lambda i: lots[i].loss * min(depth, self.ladders[i].shares))
        # With the riskiest leg sent first, the worst failure is that of the next riskiest.
        failing = ranked[:2][-1]
        lots[failing] = self.ladders[failing].lot(depth, fails=True)
        return lots

    def _shelves(self, lots: Sequence[_Lot]) -> list[Shelf]:
        return [
            Shelf(literal, [lot.price], [lot.size]) for literal, lot in zip(self.literals, lots, strict=True)
        ]

    def _program(self, lots: Sequence[_Lot], budget: Decimal, allowance: Decimal | None) -> Program:
        program = Program(self.shape, self._shelves(lots), budget=float(budget), hurdle=TIE_BREAK)
        if allowance is not None:
            rates = zip(lots, self.interest, strict=True)
            program.charge([lot.price * interest + lot.loss * self.chance for lot, interest in rates])
            program.cap([lot.loss for lot in lots], float(allowance))
        return program

    def _solve(self, lots: Sequence[_Lot], budget: Decimal, allowance: Decimal | None) -> Opening | None:
        program = self._program(lots, budget, allowance)
        sizes = best_sizes(program, self._shelves(lots), lambda number: self.ladders[number].minimum) or ()
        # The nudge undoes float noise.
        counts = (math.floor(size * 100 + 1e-3) * SHARE_STEP for size in sizes)
        return self._price(
            [(ladder.outcome, n) for ladder, n in zip(self.ladders, counts, strict=False) if n]
        )

    def _price(self, shares: Sequence[tuple[Outcome, Decimal]]) -> Opening | None:
        return price_opening(shares, self.relations, self.markets, self.books, self.costs)
