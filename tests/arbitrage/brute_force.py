"""The slow, obvious answers. Nothing here shares code with the package under test."""

from decimal import Decimal
from itertools import product

import highspy

from agents.markets.market import Outcome, Side

HOLDS = {
    "implies": lambda won: won[1] or not won[0],
    "equivalent": lambda won: won[0] == won[1],
    "at_most_one": lambda won: sum(won) <= 1,
    "at_least_one": lambda won: sum(won) >= 1,
    "exactly_one": lambda won: sum(won) == 1,
}


def allowed_worlds(relations, names):
    """Each is the set of outcomes that win."""
    worlds = ({*map(Outcome, names, sides)} for sides in product(Side, repeat=len(names)))
    return [
        world
        for world in worlds
        if all(HOLDS[each.kind]([outcome in world for outcome in each.outcomes]) for each in relations)
    ]


def payout(legs, world):
    return sum((leg.shares for leg in legs if leg.outcome in world), Decimal(0))


def best_profit(case, *, budget=None, minimums=True):
    """An integer program with a row for every allowed world."""
    model = highspy.Highs()
    model.silent()
    model.setOptionValue("mip_rel_gap", 0.0)
    worst, nothing = model.addVariable(), model.addVariable(ub=0)
    shares, outlay = {}, 1 * nothing
    for name, side in product(case.books, Side):
        market, offers = case.markets[name], case.books[name].offers(side)
        if not (market.tradable and offers):
            continue
        taken = [model.addVariable(ub=float(size)) for _, size in offers]
        shares[Outcome(name, side)] = total = sum(taken, 1 * nothing)
        for (price, _), amount in zip(offers, taken, strict=True):
            outlay = outlay + float(price + market.fees.rate * price * (1 - price)) * amount
        if minimums:
            bought = model.addBinary()
            model.addConstr(total >= _fewest_shares(offers) * bought)
            model.addConstr(total <= float(sum(size for _, size in offers)) * bought)
    for world in allowed_worlds(case.group.relations, case.group.markets):
        model.addConstr(worst <= sum((shares[won] for won in world & shares.keys()), 1 * nothing))
    if budget is not None:
        model.addConstr(outlay <= float(budget))
    model.maximize(worst - outlay)
    return model.getObjectiveValue()


def _fewest_shares(offers):
    """Five, and enough to cost a dollar. More than there are, where the whole book costs less."""
    shares, dollars = Decimal(0), Decimal(1)
    for price, size in offers:
        if price * size >= dollars:
            return float(max(5, shares + dollars / price))
        shares, dollars = shares + size, dollars - price * size
    return float(shares + 1)
