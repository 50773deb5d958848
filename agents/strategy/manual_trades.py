"""Trades that a person asks for, in any mode."""

from decimal import Decimal

from django.contrib.auth.models import User

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import NotFound, Refused
from agents.execution import queue, statuses, trade_terms
from agents.execution.queue import Origin
from agents.models import Agent, Opportunity, Position, Trade, TradeStatus
from agents.portfolio import positions, sales
from agents.strategy import quotes, rolls, waiting


def price(
    actor: User, agent: Agent, market_ids: list[str], budget: Decimal | None = None
) -> trade_terms.Quote:
    """What queueing a basket in these markets would come to. It changes nothing."""
    permissions.require(actor, Role.VIEWER, "price a basket", agent)
    if budget is not None and not (budget.is_finite() and budget > 0):
        raise Refused("The budget must be above zero.")
    return quotes.quote_markets(agent, market_ids, quotes.Quoter(agent, by_person=True), budget)


def open_markets(
    actor: User,
    agent: Agent,
    market_ids: list[str],
    budget: Decimal | None = None,
    *,
    opportunity: Opportunity | None = None,
) -> Trade:
    permissions.require(actor, Role.APPROVER, "queue a trade", agent)
    quote = price(actor, agent, market_ids, budget)
    return queue.opening(agent, quote, Origin(f"{actor} asked for it.", actor, opportunity))


def open_opportunity(actor: User, agent: Agent, opportunity_id: int, budget: Decimal | None = None) -> Trade:
    permissions.require(actor, Role.APPROVER, "queue a trade", agent)
    opportunity = agent.feed.opportunities.filter(pk=opportunity_id).first()
    if opportunity is None:
        raise NotFound(f"The feed {agent.feed} has no opportunity {opportunity_id}.")
    return open_markets(actor, agent, opportunity.market_ids, budget, opportunity=opportunity)


def close(actor: User, position: Position, percent: Decimal | None = None) -> Trade:
    """Queue the sale of a position, or of the same percentage of each of its legs."""
    permissions.require(actor, Role.APPROVER, "close a position", position.agent)
    if percent is not None and not (percent.is_finite() and 0 < percent <= 100):
        raise Refused("The part to close must be above 0% and at most 100%.")
    sale = sales.price_now(position, sales.WHOLE if percent is None else round(percent / 100, 6))
    return queue.closing(position, sale, Origin(f"{actor} asked for it.", actor))


def roll(actor: User, position: Position) -> Trade:
    permissions.require(actor, Role.APPROVER, "roll a position", position.agent)
    origin = Origin(f"{actor} asked for it.", actor)
    return queue.closing(position, rolls.price(position), origin, Trade.Kind.ROLL)


def redeem(actor: User, agent: Agent, position: Position | None = None) -> Trade:
    """Redeem the resolved markets of one position, or of all."""
    permissions.require(actor, Role.APPROVER, "redeem", agent)
    positions.refresh_markets(agent)
    waiting.expire_resolved(agent)
    return queue.redemption(
        agent, positions.resolved(agent, position), Origin(f"{actor} asked for it.", actor)
    )


def requote(actor: User, trade: Trade, budget: Decimal | None = None) -> Trade:
    """Queue an expired trade again, at today's prices and no larger than it was."""
    permissions.require(actor, Role.APPROVER, "queue a trade", trade.agent)
    if trade.status != TradeStatus.EXPIRED:
        raise Refused(f"{statuses.describe(trade)} Only an expired trade can be quoted again.")
    if trade.position and budget is not None:
        raise Refused(f"{trade} sells, so a budget means nothing to it.")
    if trade.position and trade.kind == Trade.Kind.ROLL:
        return roll(actor, trade.position)
    if trade.position:
        return close(actor, trade.position, trade.part * 100)
    markets = list(trade.basket.markets)
    return open_markets(
        actor,
        trade.agent,
        markets,
        min(trade.max_cost, budget or trade.max_cost),
        opportunity=trade.opportunity,
    )
