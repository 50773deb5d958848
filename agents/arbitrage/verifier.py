"""The last word on a basket, in exact arithmetic. It takes nothing from the solver but the legs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from agents.arbitrage.basket import Basket, Leg, Scenario
from agents.arbitrage.payouts import least_payout, worst_scenarios
from agents.arbitrage.premises import premises, provable
from agents.markets.market import Market, Outcome
from agents.relations.relation import Relation


def verify(legs: Iterable[Leg], relations: Iterable[Relation], markets: Mapping[str, Market]) -> Basket:
    """What any legs pay at worst, which may be a loss. Only trusted relations count."""
    legs = tuple(legs)
    trusted = [relation for relation in relations if relation.trusted]
    shares: defaultdict[Outcome, Decimal] = defaultdict(Decimal)
    for leg in legs:
        shares[leg.outcome] += leg.shares
    needed = premises(shares, provable(shares, trusted))
    ends = [market.ends_at if (market := markets.get(leg.market)) else None for leg in legs]
    return Basket(
        legs=legs,
        scenarios=tuple(Scenario(*scenario) for scenario in worst_scenarios(shares, needed)),
        relations=tuple(needed),
        returns_at=max(filter(None, ends)) if ends and all(ends) else None,
        cancelled_payout=_cancelled_payout(shares, trusted),
    )


def worst_payout(shares: Mapping[Outcome, Decimal], relations: Iterable[Relation]) -> Decimal:
    """The least that these shares pay in any settlement that the trusted relations allow."""
    return least_payout(shares, provable(shares, [relation for relation in relations if relation.trusted]))


def _cancelled_payout(shares: Mapping[Outcome, Decimal], relations: Sequence[Relation]) -> Decimal | None:
    """None where no leg's terms are known. Otherwise unknown or conflicting terms count at their worst."""
    held = {outcome.market for outcome in shares}
    terms: defaultdict[str, list[tuple[Outcome, Decimal]]] = defaultdict(list)
    for relation in relations:
        for outcome, pays in zip(relation.outcomes, relation.if_cancelled, strict=False):
            if pays is not None and outcome.market in held:
                terms[outcome.market].append((outcome, pays))
    if not terms:
        return None
    total = Decimal(0)
    for market in held:
        outcome = Outcome(market)
        possible = terms.get(market, [(outcome, Decimal(0)), (outcome, Decimal(1))])
        total += min(
            shares.get(outcome, 0) * pays + shares.get(outcome.opposite, 0) * (1 - pays)
            for outcome, pays in possible
        )
    return total
