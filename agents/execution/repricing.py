"""Prices an approved trade on fresh books just before sending, and checks it against its approved terms."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal

from agents.access import permissions
from agents.arbitrage.basket import Leg
from agents.arbitrage.batching import Batching
from agents.arbitrage.opening import reprice
from agents.errors import Refused
from agents.execution import granting, routing, trade_terms
from agents.marketdata import handover
from agents.markets.book import Book
from agents.markets.market import Market
from agents.messages.trades import Withdrawn
from agents.models import Trade
from agents.money import ZERO
from agents.platform import venues
from agents.portfolio import sales
from agents.risk import checks, exits, failure_chance, net_edge
from agents.risk.rulebook import Rulebook


@dataclass(frozen=True, slots=True)
class Plan:
    """The legs on fresh books, in the order that they are sent."""

    legs: tuple[Leg, ...] = ()
    at_risk: Decimal = ZERO
    top_return: Decimal = ZERO
    batching: Batching = Batching.ONE_BY_ONE


def plan_sale(trade: Trade, markets: Mapping[str, Market]) -> Plan:
    position = trade.position
    if not position:
        return Plan()
    held = {holding.outcome: holding.shares for holding in sales.holdings_of(position)}
    shares = {
        leg.outcome: min(leg.shares, held[leg.outcome]) for leg in trade.sale_legs if leg.outcome in held
    }
    sale = sales.price_shares(shares, markets, venues.fresh_books(trade.agent, markets.values()))
    if sale.proceeds < trade.min_proceeds:
        raise Refused(Withdrawn.PROCEEDS_FELL(proceeds=sale.proceeds, min_proceeds=trade.min_proceeds))
    if (leg_risk := sales.leg_risk_of(position, replace(sale, part=trade.part))) > trade.repair_allowance:
        raise Refused(Withdrawn.BOOKS_THINNED(leg_risk=leg_risk, repair_allowance=trade.repair_allowance))
    return Plan(sale.legs, sale.leg_risk)


def plan_opening(trade: Trade, markets: Mapping[str, Market]) -> Plan:
    """Plan on the watcher's streamed books. If it has none, or they are too shallow, read whole ones."""
    if streamed := handover.streamed_books(trade.agent.feed, markets):
        with suppress(Refused):
            return _plan_on(trade, markets, venues.broker_of(trade.agent).available(streamed))
    return _plan_on(trade, markets, venues.fresh_books(trade.agent, markets.values()))


def _plan_on(trade: Trade, markets: Mapping[str, Market], books: Mapping[str, Book]) -> Plan:
    agent, quoted = trade.agent, trade.basket
    values, now = Rulebook(agent).in_force(markets.values()), venues.feed_of(agent.feed).now()
    for key, market in markets.items():
        if unsafe := checks.why_unsafe(market, books.get(key), values, now):
            raise Refused(unsafe)
    if trade.min_profit <= 0:
        # Only a wallet's trial is approved without a profit. There is none to look for, and its limits bind.
        return Plan(quoted.legs, trade.leg_risk or ZERO)
    values = replace(values, repair_allowance=min(values.repair_allowance, trade.repair_allowance))
    costs = net_edge.costs_of(agent, values, now, failure_chance.of(agent))
    opening = reprice(quoted, markets, books, costs, budget=trade.max_cost, least_profit=trade.min_profit)
    profit = opening.edge.worst_case_profit if opening else ZERO
    if opening is None or profit < trade.min_profit:
        if profit > 0:
            raise Refused(Withdrawn.PROFIT_FELL(profit=profit, min_profit=trade.min_profit))
        raise Refused(Withdrawn.PROFIT_GONE(min_profit=trade.min_profit))
    net_edge.require_worth_trading(opening, costs)
    if opening.basket.loses_if_cancelled and not quoted.loses_if_cancelled:
        raise Refused(Withdrawn.LOSES_IF_CANCELLED())
    return Plan(opening.basket.legs, opening.at_risk, opening.top_return, opening.batching)


def why_no_longer_approved(trade: Trade, plan: Plan) -> str:
    """What has changed in people, trust, rules or limits since the approval. It needs the account's lock."""
    if lapsed := permissions.why_unapproved(trade):
        return lapsed
    if trade.kind == Trade.Kind.REDEEM:
        return ""
    rules = Rulebook(trade.agent)
    values = rules.in_force((row.market for row in trade.markets.all()), held=not trade.is_opening)
    if trade.is_opening:
        try:
            granting.check_opening(trade, rules)
        except Refused as refusal:
            return str(refusal)
        if plan.at_risk > values.repair_allowance:
            return Withdrawn.ALLOWANCE_LOWERED(repair_allowance=values.repair_allowance)
    elif withdrawn := exits.why_withdrawn(trade, rules):
        return withdrawn
    if trade_terms.approvals_needed(values, trade.amount) > trade.approvals_needed:
        return Withdrawn.NEEDS_TWO()
    if trade.decided_by_id is None:
        return routing.why_return_too_high(plan.top_return, values) or routing.why_approval_needed(
            trade, values
        )
    return ""
