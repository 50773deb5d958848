"""Net edge: what is left of a basket's sure profit once locked cash and failed legs are paid for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from agents.arbitrage.basket import Basket, Leg
from agents.arbitrage.batching import Batching
from agents.arbitrage.conversion import cash_freed
from agents.arbitrage.leg_risk import in_sending_order, overfill_loss
from agents.arbitrage.signing import signed_buy
from agents.arbitrage.verifier import verify
from agents.markets.book import Book
from agents.markets.market import Market, Outcome
from agents.money import CENT, MILLIONTH, ZERO, total
from agents.relations.relation import Relation


@dataclass(frozen=True, slots=True)
class Costs:
    """What locked cash and failed legs cost one trader."""

    now: datetime
    # A fraction: 0.04 is 4% a year.
    cash_rate: Decimal
    # That some leg falls short, where none waits for another or for the venue.
    failure_chance: Decimal
    repair_allowance: Decimal
    # Whether cash comes back early, by merging YES with NO and by converting neg-risk NO shares.
    merges: bool = True
    converts: bool = True
    # To the venue and back, in seconds.
    round_trip: float = 0.1

    def chances(self, legs: Sequence[Leg], markets: Mapping[str, Market]) -> dict[Batching, Decimal]:
        """The chance that a leg fails while others fill, for each way that an opening can be sent."""
        delay = max(markets[leg.market].order_delay(self.now) for leg in legs).total_seconds()
        return {
            way: way.failure_chance(self.failure_chance, len(legs), round_trip=self.round_trip, delay=delay)
            for way in (Batching.TOGETHER, Batching.RISKIEST_FIRST)
        }

    def locked(self, basket: Basket, markets: Mapping[str, Market]) -> Decimal:
        """The cash that stays in the basket until its markets resolve."""
        if not self.merges:
            return basket.outlay
        shares = {leg.outcome: leg.shares for leg in basket.legs}
        own = {key: markets[key] for key in basket.markets}
        return max(basket.outlay - cash_freed(shares, own, basket.relations, converts=self.converts), ZERO)


@dataclass(frozen=True, slots=True)
class Edge:
    """The three parts of a net edge. Both costs are rounded up to a cent, so the parts add up as shown."""

    worst_case_profit: Decimal
    cost_of_cash: Decimal
    leg_risk: Decimal
    failure_chance: Decimal

    @property
    def cost_of_leg_risk(self) -> Decimal:
        return (self.leg_risk * self.failure_chance).quantize(CENT, ROUND_CEILING)

    @property
    def net(self) -> Decimal:
        return self.worst_case_profit - self.cost_of_cash - self.cost_of_leg_risk


@dataclass(frozen=True, slots=True)
class Opening:
    """A basket as it will be signed, with its legs in the order that they are sent."""

    basket: Basket
    edge: Edge
    # The most that uneven fills can lose: by a leg that fails, or by the fees on one that fills cheaply.
    at_risk: Decimal
    # The return at the best offers. It tells how far out of line the prices are, however deep the orders go.
    top_return: Decimal
    batching: Batching

    def is_worth_trading(self, costs: Costs) -> bool:
        return self.edge.net >= CENT and self.at_risk <= costs.repair_allowance


def price_opening(
    shares: Iterable[tuple[Outcome, Decimal]],
    relations: Sequence[Relation],
    markets: Mapping[str, Market],
    books: Mapping[str, Book],
    costs: Costs,
) -> Opening | None:
    """Sign, prove and weigh these shares, batched the way that has the better net edge.

    They may come to a loss. None if the venue would refuse a leg.
    """
    legs = []
    for (key, side), count in shares:
        leg = signed_buy(markets[key], books[key], side, count) if key in books else None
        if leg is None:
            return None
        legs.append(leg)
    if not legs:
        return None
    ordered, losses = in_sending_order(legs, markets, books, is_buy=True)
    basket = replace(verify(legs, relations, markets), legs=ordered)
    interest = costs.locked(basket, markets) * costs.cash_rate * basket.days_locked(costs.now) / 365
    profit = basket.worst_case_profit.quantize(MILLIONTH, ROUND_FLOOR)
    edges = {
        way: Edge(profit, interest.quantize(CENT, ROUND_CEILING), way.leg_risk(losses), chance)
        for way, chance in costs.chances(legs, markets).items()
    }
    way = max(edges, key=lambda way: (edges[way].leg_risk <= costs.repair_allowance, edges[way].net))
    at_risk = max(edges[way].leg_risk, overfill_loss(basket, markets))
    at_best = total(_at_best_offer(leg, markets[leg.market], books[leg.market]) for leg in legs)
    return Opening(basket, edges[way], at_risk, basket.worst_payout / at_best - 1, way)


def _at_best_offer(leg: Leg, market: Market, book: Book) -> Decimal:
    price = book.offers(leg.side)[0].price
    return leg.shares * (price + market.fees.per_share(price))
