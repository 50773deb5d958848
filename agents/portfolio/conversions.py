"""Finds the merges and conversions that a position's shares allow."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from agents.arbitrage.conversion import Conversion, cash_freed, next_conversion
from agents.markets.market import Market
from agents.models import Agent, Holding, Position
from agents.portfolio import sales


def next_step(agent: Agent, position: Position) -> Conversion | None:
    """The merge or conversion to make now, if there is one."""
    holdings = sales.holdings_of(position)
    return _first(agent, position, holdings, _with_results(agent, holdings))


def may_free_cash(agent: Agent, position: Position) -> bool:
    """Whether its prefetched holdings alone allow a merge or a conversion. It takes no query."""
    holdings = position.holdings.all()
    return _first(agent, position, holdings, sales.markets_of(holdings)) is not None


def _first(
    agent: Agent, position: Position, holdings: Iterable[Holding], markets: dict[str, Market]
) -> Conversion | None:
    shares = {holding.outcome: holding.shares for holding in holdings}
    return next_conversion(shares, markets, position.relations, converts=agent.converts)


def _with_results(agent: Agent, holdings: Sequence[Holding]) -> dict[str, Market]:
    """The held markets, and the settled ones of their events, one of which may have won."""
    settled = agent.feed.markets.filter(
        event_id__in={each.market.event_id for each in holdings}, settled=True
    )
    return {row.venue_id: row.market for row in settled} | sales.markets_of(holdings)


def cash_to_free(agent: Agent, position: Position) -> Decimal:
    """The cash that all its merges and conversions would return."""
    holdings = sales.holdings_of(position)
    shares = {holding.outcome: holding.shares for holding in holdings}
    return cash_freed(shares, _with_results(agent, holdings), position.relations, converts=agent.converts)
