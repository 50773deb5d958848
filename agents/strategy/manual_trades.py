"""Trades that a person asks for, in any mode."""

from decimal import Decimal

from django.contrib.auth.models import User

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import NotFound, Refused
from agents.execution import queue, statuses, trade_terms
from agents.execution.queue import Origin
from agents.messages.trades import NotQueued, Proposed
from agents.models import Agent, Opportunity, Position, Trade, TradeStatus
from agents.portfolio import positions, sales
from agents.strategy import quotes, rolls, waiting


def price(
    actor: User, agent: Agent, market_ids: list[str], budget: Decimal | None = None
) -> trade_terms.Quote:
    """Quote a basket in these markets, without queueing it."""
    permissions.require(actor, Role.VIEWER, "price a basket", agent)
    if budget is not None and not (budget.is_finite() and budget > 0):
        raise Refused(NotQueued.BAD_BUDGET())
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
    return queue.opening(agent, quote, Origin(Proposed.BY_PERSON(actor=actor), actor, opportunity))


def open_opportunity(actor: User, agent: Agent, opportunity_id: int, budget: Decimal | None = None) -> Trade:
    permissions.require(actor, Role.APPROVER, "queue a trade", agent)
    opportunity = agent.feed.opportunities.filter(pk=opportunity_id).first()
    if opportunity is None:
        raise NotFound(NotQueued.NO_OPPORTUNITY(feed=agent.feed, opportunity_id=opportunity_id))
    return open_markets(actor, agent, opportunity.market_ids, budget, opportunity=opportunity)


def close(actor: User, position: Position, percent: Decimal | None = None) -> Trade:
    """Queue the sale of a position, or of the same percentage of each of its legs."""
    permissions.require(actor, Role.APPROVER, "close a position", position.agent)
    if percent is not None and not (percent.is_finite() and 0 < percent <= 100):
        raise Refused(NotQueued.BAD_PART())
    sale = sales.price_now(position, sales.WHOLE if percent is None else round(percent / 100, 6))
    return queue.closing(position, sale, Origin(Proposed.BY_PERSON(actor=actor), actor))


def roll(actor: User, position: Position) -> Trade:
    permissions.require(actor, Role.APPROVER, "roll a position", position.agent)
    origin = Origin(Proposed.BY_PERSON(actor=actor), actor)
    return queue.closing(position, rolls.price(position), origin, Trade.Kind.ROLL)


def redeem(actor: User, agent: Agent, position: Position | None = None) -> Trade:
    """Redeem the resolved markets of one position, or of all."""
    permissions.require(actor, Role.APPROVER, "redeem", agent)
    positions.refresh_markets(agent)
    waiting.expire_resolved(agent)
    return queue.redemption(
        agent, positions.resolved(agent, position), Origin(Proposed.BY_PERSON(actor=actor), actor)
    )


def requote(actor: User, trade: Trade, budget: Decimal | None = None) -> Trade:
    """Queue an expired trade again, at today's prices and no larger than it was."""
    permissions.require(actor, Role.APPROVER, "queue a trade", trade.agent)
    if trade.status != TradeStatus.EXPIRED:
        raise Refused(NotQueued.NOT_EXPIRED(state=statuses.describe(trade)))
    if trade.position and budget is not None:
        raise Refused(NotQueued.BUDGET_FOR_SALE(trade=trade))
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
