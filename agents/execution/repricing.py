"""The last look before sending: fresh books, judged against the terms that were approved."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal

from agents.access import permissions
from agents.arbitrage.basket import Leg
from agents.arbitrage.opening import reprice
from agents.errors import DutchbookError, Refused
from agents.execution import orders, queue, routing, statuses, trade_terms
from agents.markets.market import Market
from agents.models import Trade, TradeStatus
from agents.models.fields import to_json
from agents.money import ZERO, at_least, dollars
from agents.platform import clock, locks, venues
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


def warm_up(trade: Trade) -> None:
    """While a person thinks, get ready to sign. If that fails now, `start` will say why."""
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
                statuses.move(trade, status, plan=to_json(plan.legs), started_at=clock.now())
            else:
                statuses.move(trade, status, reason)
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
    requests = [orders.request_for(markets[leg.market], leg, is_buy=trade.is_opening) for leg in plan.legs]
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
        raise Refused(
            f"It would now bring {at_least(sale.proceeds)}, not the {at_least(trade.min_proceeds)} approved."
        )
    if (leg_risk := sales.leg_risk_of(position, replace(sale, part=trade.part))) > trade.repair_allowance:
        raise Refused(
            f"The books have thinned: a failed leg could now lose {dollars(leg_risk)}, "
            f"and {dollars(trade.repair_allowance)} was approved."
        )
    return Plan(sale.legs, sale.leg_risk)


def _plan_opening(trade: Trade, markets: Mapping[str, Market]) -> Plan:
    agent, quoted = trade.agent, trade.basket
    books = venues.fresh_books(agent, markets.values())
    terms, now = Rulebook(agent).in_force(markets.values()), venues.feed_of(agent.feed).now()
    for key, market in markets.items():
        if unsafe := checks.why_unsafe(market, books.get(key), terms, now):
            raise Refused(unsafe)
    if trade.min_profit <= 0:
        # Only a wallet's trial is approved without a profit. There is none to look for, and its limits bind.
        return Plan(quoted.legs, trade.leg_risk or ZERO)
    terms = replace(terms, repair_allowance=min(terms.repair_allowance, trade.repair_allowance))
    costs = net_edge.costs_of(
        agent, terms, now, trade.edge.failure_chance if trade.edge else failure_chance.of(agent)
    )
    opening = reprice(quoted, markets, books, costs, budget=trade.max_cost, least_profit=trade.min_profit)
    profit = opening.edge.worst_case_profit if opening else ZERO
    if opening is None or profit < trade.min_profit:
        sure = f"only {at_least(profit)}" if profit > 0 else "nothing"
        raise Refused(
            f"Prices moved: {sure} is sure now, and at least {at_least(trade.min_profit)} was approved."
        )
    net_edge.require_worth_trading(opening, costs)
    if opening.basket.loses_if_cancelled and not quoted.loses_if_cancelled:
        raise Refused("Prices moved: it would now lose money if the event is cancelled.")
    return Plan(opening.basket.legs, opening.at_risk, opening.top_return)


def _why_no_longer_approved(trade: Trade, plan: Plan) -> str:
    """What has changed in people, trust, rules or limits since the approval. It needs the account's lock."""
    if lapsed := permissions.why_unapproved(trade):
        return lapsed
    if trade.kind == Trade.Kind.REDEEM:
        return ""
    rules = Rulebook(trade.agent)
    terms = rules.in_force((row.market for row in trade.markets.all()), held=not trade.is_opening)
    if trade.is_opening:
        try:
            queue.check_opening(trade, rules)
        except Refused as refusal:
            return str(refusal)
        if plan.at_risk > terms.repair_allowance:
            return f"Its leg risk is above the new repair allowance of {dollars(terms.repair_allowance)}."
    elif withdrawn := exits.why_withdrawn(trade, rules):
        return withdrawn
    if trade_terms.approvals_needed(terms, trade.amount) > trade.approvals_needed:
        return "At this size, two people must now approve it."
    if trade.decided_by_id is None:
        return routing.too_good(plan.top_return, terms) or routing.why_a_person(trade, terms)
    return ""
