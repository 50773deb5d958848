"""Trades that a person asks for, in any mode."""

import re
from collections.abc import Iterable
from decimal import Decimal

from django.contrib.auth.models import User
from django.db.models import Q

from agents.desk import access
from agents.desk.access import Role
from agents.desk.accounting import positions
from agents.desk.errors import NotFound, Refused
from agents.desk.trading import queue, quotes, sales, statuses, waiting
from agents.desk.trading.queue import Origin
from agents.models import Agent, Opportunity, Position, StoredFeed, Trade, TradeStatus
from agents.models.catalogue import slug_in

MOST_ADDRESSES = 200


def markets_at(feed: StoredFeed, addresses: Iterable[str]) -> list[str]:
    """The markets that Polymarket addresses, slugs or ids name. An event stands for all its markets."""
    names = [name for address in addresses for name in re.split(r"[\s,;]+", address) if name]
    if not 0 < len(names) <= MOST_ADDRESSES:
        raise Refused(f"Give from 1 to {MOST_ADDRESSES} Polymarket addresses, slugs or market ids.")
    found: dict[str, None] = {}
    for name in names:
        slug = slug_in(name)
        matches = feed.markets.filter(Q(venue_id=slug) | Q(slug=slug) | Q(event_slug=slug)) if slug else None
        ids = [] if matches is None else list(matches.values_list("venue_id", flat=True))
        if not ids:
            raise NotFound(f"The catalogue of {feed} has no market or event at {name}.")
        found |= dict.fromkeys(ids)
    return list(found)


def price(actor: User, agent: Agent, market_ids: list[str], budget: Decimal | None = None) -> quotes.Quote:
    """What queueing a basket in these markets would come to. It changes nothing."""
    access.require(actor, Role.VIEWER, "price a basket", agent)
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
    access.require(actor, Role.APPROVER, "queue a trade", agent)
    quote = price(actor, agent, market_ids, budget)
    return queue.opening(agent, quote, Origin(f"{actor} asked for it.", actor, opportunity))


def open_opportunity(actor: User, agent: Agent, opportunity_id: int, budget: Decimal | None = None) -> Trade:
    access.require(actor, Role.APPROVER, "queue a trade", agent)
    opportunity = agent.feed.opportunities.filter(pk=opportunity_id).first()
    if opportunity is None:
        raise NotFound(f"The feed {agent.feed} has no opportunity {opportunity_id}.")
    return open_markets(actor, agent, opportunity.market_ids, budget, opportunity=opportunity)


def close(actor: User, position: Position, percent: Decimal | None = None) -> Trade:
    """Queue the sale of a position, or of the same percentage of each of its legs."""
    access.require(actor, Role.APPROVER, "close a position", position.agent)
    if percent is not None and not (percent.is_finite() and 0 < percent <= 100):
        raise Refused("The part to close must be above 0% and at most 100%.")
    sale = sales.price_now(position, sales.WHOLE if percent is None else round(percent / 100, 6))
    return queue.closing(position, sale, Origin(f"{actor} asked for it.", actor))


def roll(actor: User, position: Position) -> Trade:
    access.require(actor, Role.APPROVER, "roll a position", position.agent)
    origin = Origin(f"{actor} asked for it.", actor)
    return queue.closing(position, sales.price_roll(position), origin, Trade.Kind.ROLL)


def redeem(actor: User, agent: Agent, position: Position | None = None) -> Trade:
    """Redeem the resolved markets of one position, or of all."""
    access.require(actor, Role.APPROVER, "redeem", agent)
    positions.refresh_markets(agent)
    waiting.expire_resolved(agent)
    return queue.redemption(
        agent, positions.resolved(agent, position), Origin(f"{actor} asked for it.", actor)
    )


def requote(actor: User, trade: Trade, budget: Decimal | None = None) -> Trade:
    """Queue an expired trade again, at today's prices and no larger than it was."""
    access.require(actor, Role.APPROVER, "queue a trade", trade.agent)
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
