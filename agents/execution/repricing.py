"""Prices an approved trade on fresh books just before sending, and checks it against its approved terms."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal

from agents.access import permissions
from agents.arbitrage.basket import Leg
from agents.arbitrage.batching import Batching
from agents.arbitrage.opening import reprice
from agents.errors import DutchbookError, Refused
from agents.execution import granting, placing, routing, statuses, trade_terms, transitions
from agents.markets.market import Market
from agents.messages.trades import Withdrawn
from agents.models import Trade, TradeStatus
from agents.money import ZERO
from agents.platform import locks, venues
from agents.platform.leases import Lease
from agents.portfolio import sales
from agents.risk import checks, exits, failure_chance, halts, net_edge, outages
from agents.risk.rulebook import Rulebook
from agents.venues.broker import BrokerError
from agents.venues.feed import FeedError

RETRY = timedelta(seconds=2)


@dataclass(frozen=True, slots=True)
class Plan:
    """The legs on fresh books, in the order that they are sent."""

    legs: tuple[Leg, ...] = ()
    at_risk: Decimal = ZERO
    top_return: Decimal = ZERO
    batching: Batching = Batching.ONE_BY_ONE


def warm_up(trade: Trade) -> None:
    """Prepare to sign while the trade is pending. If that fails now, `start` will say why."""
    if trade.kind != Trade.Kind.REDEEM:
        with suppress(DutchbookError):
            venues.broker_of(trade.agent).warm_up([row.market for row in trade.markets.all()])


def start(trade: Trade, lease: Lease, *, only_renews: bool = False) -> Trade | None:
    """Plan the legs and claim the trade, or end it. None if the venue cannot be asked, and it must wait."""
    try:
        plan, reason = (Plan(), "") if only_renews else _checked_plan(trade)
        status = TradeStatus.FAILED if reason else TradeStatus.EXECUTING
    except (FeedError, BrokerError) as error:
        postpone(trade, error)
        return None
    except Refused as refusal:
        status, reason, plan = TradeStatus.EXPIRED, str(refusal), Plan()
    with locks.trade(trade) as trade:
        lease.renew()
        if trade.status == TradeStatus.APPROVED:
            if halt := halts.why_not_opening(trade.agent) if trade.is_opening else halts.stops(trade):
                status, reason = TradeStatus.CANCELED, halt
            elif change := _why_no_longer_approved(trade, plan):
                status, reason = TradeStatus.EXPIRED, change
            if status == TradeStatus.EXECUTING:
                transitions.start(trade, plan.legs, plan.batching)
            else:
                transitions.end(trade, status, reason)
    return trade


def postpone(trade: Trade, error: DutchbookError) -> None:
    """Leave an approved trade to be tried again, because the venue could not be asked."""
    Trade.objects.filter(pk=trade.pk, status=TradeStatus.APPROVED).update(status_reason=str(error))
    statuses.look_again(trade, RETRY)


def _checked_plan(trade: Trade) -> tuple[Plan, str]:
    """The plan, and what the venue would have against any of its legs."""
    if not trade.is_opening and not trade.sale:
        return Plan(), ""
    if not trade.is_opening and (outage := outages.describe(trade.agent)):
        raise BrokerError(outage)
    broker = venues.broker_of(trade.agent)
    markets = {row.venue_id: row.market for row in trade.markets.all()}
    # Before the books are read, so that they do not age meanwhile.
    broker.warm_up(markets.values())
    plan = _plan_opening(trade, markets) if trade.is_opening else _plan_sale(trade, markets)
    requests = [placing.request_for(markets[leg.market], leg, is_buy=trade.is_opening) for leg in plan.legs]
    return plan, broker.objection(requests)


def _plan_sale(trade: Trade, markets: Mapping[str, Market]) -> Plan:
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


def _plan_opening(trade: Trade, markets: Mapping[str, Market]) -> Plan:
    agent, quoted = trade.agent, trade.basket
    books = venues.fresh_books(agent, markets.values())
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


def _why_no_longer_approved(trade: Trade, plan: Plan) -> str:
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
