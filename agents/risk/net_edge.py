"""Gates openings by their net edge, at one agent's costs."""

from datetime import datetime
from decimal import Decimal

from agents.arbitrage.edge import Costs, Edge, Opening
from agents.errors import Refused
from agents.models import Agent
from agents.money import at_least, dollars
from agents.risk.rulebook import RuleValues


class RuledOut(Refused):
    """There is a basket, and its figures say not to trade it."""

    def __init__(self, reason: str, edge: Edge) -> None:
        super().__init__(reason)
        self.edge = edge


def costs_of(agent: Agent, values: RuleValues, feed_now: datetime, chance: Decimal) -> Costs:
    # A manual agent does nothing by itself, so none of its cash comes back early.
    merges = agent.mode != Agent.Mode.MANUAL
    return Costs(feed_now, values.cost_of_cash / 100, chance, values.repair_allowance, merges, agent.converts)


def require_worth_trading(opening: Opening, costs: Costs) -> None:
    if opening.is_worth_trading(costs):
        return
    edge = opening.edge
    reason = (
        f"It is not worth trading. On {dollars(opening.basket.outlay)}, the net edge is "
        f"{at_least(edge.net)}: {at_least(edge.worst_case_profit)} of profit, less "
        f"{dollars(edge.cost_of_cash)} for the locked cash, less {edge.failure_chance:.0%} of "
        f"{dollars(edge.leg_risk)} of leg risk."
    )
    if opening.at_risk > costs.repair_allowance:
        reason += (
            f" Uneven fills could lose {dollars(opening.at_risk)}, and no smaller basket that is worth "
            f"trading fits the repair allowance of {dollars(costs.repair_allowance)}."
        )
    raise RuledOut(reason, edge)
