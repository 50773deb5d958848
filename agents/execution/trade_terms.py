"""The columns of a Trade that an approval binds."""

from dataclasses import asdict, dataclass
from datetime import datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

from agents.arbitrage.basket import Basket
from agents.arbitrage.batching import Batching
from agents.arbitrage.edge import Edge
from agents.markets.market import Market
from agents.models import Position
from agents.models.fields import to_json
from agents.money import CENT, MILLIONTH
from agents.portfolio import sales
from agents.portfolio.sales import Sale
from agents.risk.checks import Check
from agents.risk.rulebook import RuleValues

# How far the proceeds of a close that gives up profit may slip.
CLOSING_SLIPPAGE = Decimal("0.01")
# A close whose leg risk is above the repair allowance asks a person for this much of that risk.
RISK_MARGIN = Decimal("1.25")


@dataclass(frozen=True, slots=True)
class Quote:
    """A basket as it would be signed, and what an approver needs to judge it."""

    basket: Basket
    markets: tuple[Market, ...]
    rule_values: RuleValues
    checks: tuple[Check, ...]
    # The most that limits, and whoever asked, let it cost.
    budget: Decimal
    min_profit: Decimal
    annualised_return: Decimal
    top_return: Decimal
    edge: Edge
    quoted_at: datetime
    batching: Batching = Batching.ONE_BY_ONE

    @property
    def max_cost(self) -> Decimal:
        """The most that it may cost: prices may slip as far as the minimum profit, within the budget."""
        return min(self.budget, self.basket.outlay + self.basket.worst_case_profit - self.min_profit)


def of_opening(quote: Quote) -> dict[str, Any]:
    max_cost = quote.max_cost.quantize(MILLIONTH, ROUND_CEILING)
    return {
        "quote": to_json(quote.basket),
        "batching": quote.batching,
        "quoted_at": quote.quoted_at,
        "expected_profit": quote.edge.worst_case_profit,
        "cost_of_cash": quote.edge.cost_of_cash,
        "leg_risk": quote.edge.leg_risk,
        "failure_chance": quote.edge.failure_chance,
        "annualised_return": quote.annualised_return.quantize(MILLIONTH, ROUND_FLOOR),
        "top_return": quote.top_return.quantize(MILLIONTH, ROUND_FLOOR),
        "max_cost": max_cost,
        "min_profit": quote.min_profit.quantize(MILLIONTH, ROUND_FLOOR),
        "repair_allowance": quote.rule_values.repair_allowance,
        "approvals_needed": approvals_needed(quote.rule_values, max_cost),
        "priority": int(min(quote.edge.net / CENT, Decimal(2**31 - 1))),
        "rule_values": to_json(quote.rule_values),
        "checks": [asdict(check) for check in quote.checks],
    }


def of_sale(position: Position, sale: Sale, values: RuleValues) -> dict[str, Any]:
    gain, profit = sales.gain_on(position, sale), sale.proceeds - position.invested * sale.part
    slack = gain * (100 - values.profit_floor) / 100 if gain > 0 else sale.proceeds * CLOSING_SLIPPAGE
    # A close that was approved as a gain must not slip into a loss.
    slack = min(slack, profit) if profit >= 0 else slack
    leg_risk, allowance = sales.leg_risk_of(position, sale), values.repair_allowance
    return {
        "sale": to_json(sale.legs),
        "part": sale.part,
        "expected_profit": gain,
        "leg_risk": leg_risk,
        "min_proceeds": (sale.proceeds - slack).quantize(MILLIONTH, ROUND_FLOOR),
        "repair_allowance": allowance if leg_risk <= allowance else round(leg_risk * RISK_MARGIN + CENT, 2),
        "approvals_needed": approvals_needed(values, sale.proceeds),
    }


def approvals_needed(values: RuleValues, amount: Decimal) -> int:
    return 2 if values.two_person_amount is not None and amount > values.two_person_amount else 1
