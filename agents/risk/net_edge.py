"""Gates openings by their net edge, at one agent's costs."""

from datetime import datetime
from decimal import Decimal

from django.conf import settings

from agents import messages
from agents.arbitrage.edge import Costs, Edge, Opening
from agents.errors import Refused
from agents.messages.risk import NotWorthIt
from agents.models import Agent
from agents.risk.rulebook import RuleValues


class RuledOut(Refused):
    """There is a basket, and its figures say not to trade it."""

    def __init__(self, reason: str, edge: Edge) -> None:
        super().__init__(reason)
        self.edge = edge


def costs_of(agent: Agent, values: RuleValues, feed_now: datetime, chance: Decimal) -> Costs:
    # A manual agent does nothing by itself, so none of its cash comes back early.
    merges = agent.mode != Agent.Mode.MANUAL
    rate, round_trip = values.cost_of_cash / 100, settings.DUTCHBOOK_ROUND_TRIP_MS / 1000
    return Costs(feed_now, rate, chance, values.repair_allowance, merges, agent.converts, round_trip)


def require_worth_trading(opening: Opening, costs: Costs) -> None:
    if opening.is_worth_trading(costs):
        return
    edge = opening.edge
    reason: str = NotWorthIt.NET_EDGE(
        outlay=opening.basket.outlay,
        net=edge.net,
        profit=edge.worst_case_profit,
        cost_of_cash=edge.cost_of_cash,
        chance=edge.failure_chance,
        leg_risk=edge.leg_risk,
    )
    if opening.at_risk > costs.repair_allowance:
        leg_risk = NotWorthIt.LEG_RISK(at_risk=opening.at_risk, allowance=costs.repair_allowance)
        reason = messages.join(reason, leg_risk)
    raise RuledOut(reason, edge)
