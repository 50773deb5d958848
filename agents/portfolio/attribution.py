"""Why a trade's profit differs from its quote."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Any

from agents.arbitrage.basket import Leg
from agents.models import Fill, Trade
from agents.models.fields import from_json
from agents.money import MILLIONTH, ZERO, total

# Signing rounds each leg by itself, so legs that all filled still differ by a little.
EVEN = Decimal("0.01")


@dataclass(frozen=True, slots=True)
class Attribution:
    """A trade's profit by cause. The first six fields add up to `actual`, exactly."""

    expected: Decimal
    # The planned legs' prices against the quoted ones, on the shares that they filled.
    slippage: Decimal
    # The same, for their fees.
    fees: Decimal
    # What a failed leg cost: the profit that was missed, and the repair orders with their fees.
    repairs: Decimal
    # Where no leg failed: the profit of trading more or fewer shares than were quoted.
    size: Decimal
    # What came later: results that paid more or less than the worst case, a lost proof, leftovers' bids.
    revaluation: Decimal
    actual: Decimal


def by_trade(trades: Sequence[Trade]) -> dict[int, Attribution]:
    """Attribute the profit of each trade that has one, in one query."""
    done = [trade for trade in trades if trade.actual_profit is not None]
    rows = Fill.objects.filter(order__trade__in=done, order__repair=0).exclude(status=Fill.Status.FAILED)
    fills = defaultdict(list)
    for row in rows.values(
        "order__trade", "order__market__venue_id", "order__side", "shares", "amount", "fee"
    ):
        fills[row["order__trade"]].append(row)
    return {trade.pk: _attribute(trade, fills[trade.pk]) for trade in done}


def summed(attributions: Iterable[Attribution]) -> Attribution:
    each = list(attributions)
    return Attribution(*(total(getattr(one, field.name) for one in each) for field in fields(Attribution)))


def _attribute(trade: Trade, fills: Iterable[Any]) -> Attribution:
    legs = from_json(trade.quote["legs"], tuple[Leg, ...]) if trade.quote else trade.sale_legs
    quoted = {(leg.market, leg.side): leg for leg in legs}
    filled: defaultdict[tuple[str, str], Decimal] = defaultdict(Decimal)
    slippage = fees = ZERO
    for fill in fills:
        outcome = fill["order__market__venue_id"], fill["order__side"]
        filled[outcome] += fill["shares"]
        if leg := quoted.get(outcome):
            cheaper_by = leg.cost * fill["shares"] / leg.shares - fill["amount"]
            slippage += cheaper_by if trade.is_opening else -cheaper_by
            fees += leg.fee * fill["shares"] / leg.shares - fill["fee"]
    slippage, fees = slippage.quantize(MILLIONTH), fees.quantize(MILLIONTH)
    expected, actual = trade.expected_profit, trade.actual_profit or ZERO
    rest = actual - expected - slippage - fees - trade.revaluation
    fractions = [min(filled[leg.outcome] / leg.shares, Decimal(1)) for leg in trade.planned_legs]
    leg_failed = trade.repairs or max(fractions, default=ZERO) - min(fractions, default=ZERO) > EVEN
    repairs, size = (rest, ZERO) if leg_failed else (ZERO, rest)
    return Attribution(expected, slippage, fees, repairs, size, trade.revaluation, actual)
