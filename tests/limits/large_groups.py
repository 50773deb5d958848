"""Groups far larger than any on the venue. Each function gives its markets, each with a bid and an ask."""

import random
from decimal import Decimal

from tests.factories import market
from tests.relations.wording import yes_if

SPREAD = Decimal("0.02")


def neg_risk(size):
    """Two favourites are overpriced, and every other market has a bid that adds a little more."""
    bids = [Decimal("0.55" if number < 2 else "0.001") for number in range(size)]
    return [
        (market(f"field-{number}", event="field", neg_risk_group="field"), bid, bid + SPREAD)
        for number, bid in enumerate(bids)
    ]


def ladder(size, noise=0):
    """Prices fall rung by rung, but the middle one is 30 cents too dear. `noise` moves each, in cents."""
    rng, rungs = random.Random(1), []
    for number in range(size):
        cents = 90 - 80 * number // size + 30 * (number == size // 2) + rng.randint(-noise, noise)
        test = f"above {10_000 + number} on March 20"
        rung = yes_if(f"rung-{number}", f"Will the index be {test}?", f"the index is {test}", event="index")
        rungs.append((rung, Decimal(cents) / 100, Decimal(cents) / 100 + SPREAD))
    return rungs


def list_on(bench, priced):
    for each, bid, ask in priced:
        bench.feed.markets[each.id] = each
        bench.price(each.id, bid, ask)
