"""The last word on a basket, in exact arithmetic. It takes nothing from the solver but the legs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal

from agents.arbitrage.basket import Basket, Leg
from agents.arbitrage.cancellation import cancelled_payout
from agents.arbitrage.position import Position
from agents.arbitrage.premises import pared, provable
from agents.markets.market import Market, Outcome
from agents.relations.relation import Relation


def verify(legs: Iterable[Leg], relations: Iterable[Relation], markets: Mapping[str, Market]) -> Basket:
    """What any legs pay at worst, which may be a loss. Only trusted relations count."""
    legs = tuple(legs)
    trusted = [relation for relation in relations if relation.trusted]
    shares: defaultdict[Outcome, Decimal] = defaultdict(Decimal)
    for leg in legs:
        shares[leg.outcome] += leg.shares
    proof = pared(provable(Position(shares, trusted)))
    ends = [market.ends_at if (market := markets.get(leg.market)) else None for leg in legs]
    return Basket(
        legs=legs,
        scenarios=proof.worst_scenarios(),
        relations=tuple(proof.relations),
        returns_at=max(filter(None, ends)) if ends and all(ends) else None,
        cancelled_payout=cancelled_payout(proof, trusted),
    )


def worst_payout(shares: Mapping[Outcome, Decimal], relations: Iterable[Relation]) -> Decimal:
    """The least that these shares pay in any settlement that the trusted relations allow."""
    return provable(Position(shares, [relation for relation in relations if relation.trusted])).worst_payout()
