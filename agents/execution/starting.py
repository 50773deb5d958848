"""Starting an approved trade: priced again, checked again, and committed with its first signed orders."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import timedelta

from agents.errors import DutchbookError, Refused
from agents.execution import placing, repricing, statuses, transitions
from agents.execution.repricing import Plan
from agents.markets.market import Market
from agents.models import Agent, Order, Trade, TradeStatus
from agents.platform import locks, venues
from agents.platform.leases import Lease
from agents.risk import halts, outages
from agents.venues.broker import BrokerError, SignedOrder
from agents.venues.feed import FeedError

RETRY = timedelta(seconds=2)


def warm_up(trade: Trade) -> None:
    """Prepare to sign while the trade is pending. If that fails now, `start` will say why."""
    if trade.kind != Trade.Kind.REDEEM:
        with suppress(DutchbookError):
            venues.broker_of(trade.agent).warm_up([row.market for row in trade.markets.all()])


def start(trade: Trade, lease: Lease, *, only_renews: bool = False) -> bool:
    """Plan the legs and send an opening's first batch, or end the trade.

    False if the venue cannot be asked, and the trade must wait.
    """
    markets = {row.venue_id: row.market for row in trade.markets.all()}
    plan, signed, batch = Plan(), list[SignedOrder](), list[Order]()
    try:
        reason = ""
        if not only_renews and (trade.is_opening or trade.sale):
            plan = _plan(trade, markets)
            reason = objection(trade.agent, plan, markets, is_buy=trade.is_opening)
        if trade.is_opening and not reason and not trade.restored:
            signed = sign_first(trade.agent, plan, markets)
        status = TradeStatus.FAILED if reason else TradeStatus.EXECUTING
    except (FeedError, BrokerError) as error:
        postpone(trade, error)
        return False
    except Refused as refusal:
        status, reason = TradeStatus.EXPIRED, str(refusal)
    with locks.trade(trade) as trade:
        lease.renew()
        if trade.status == TradeStatus.APPROVED:
            if halt := halts.why_not_opening(trade.agent) if trade.is_opening else halts.stops(trade):
                status, reason = TradeStatus.CANCELED, halt
            elif change := repricing.why_no_longer_approved(trade, plan):
                status, reason = TradeStatus.EXPIRED, change
            if status == TradeStatus.EXECUTING:
                batch = begin(trade, plan, signed)
            else:
                transitions.end(trade, status, reason)
    placing.send(trade, batch)
    return True


def objection(agent: Agent, plan: Plan, markets: Mapping[str, Market], *, is_buy: bool) -> str:
    """What the venue would have against any of the plan's legs, or nothing."""
    requests = [placing.request_for(markets[leg.market], leg, is_buy=is_buy) for leg in plan.legs]
    return venues.broker_of(agent).objection(requests)


def sign_first(agent: Agent, plan: Plan, markets: Mapping[str, Market]) -> list[SignedOrder]:
    """Sign the first batch of an opening."""
    broker, first = venues.broker_of(agent), plan.batching.batches(plan.legs)[0]
    return [broker.prepare(placing.request_for(markets[leg.market], leg, is_buy=True)) for leg in first]


def begin(trade: Trade, plan: Plan, signed: Sequence[SignedOrder]) -> list[Order]:
    """Mark a trade that has just passed its checks as executing, and store these orders of its plan.

    Call it under the account's lock, and send them once that has committed.
    """
    transitions.start(trade, plan.legs, plan.batching)
    return placing.store(trade, signed) if signed else []


def postpone(trade: Trade, error: DutchbookError) -> None:
    """Leave an approved trade to be tried again, because the venue could not be asked."""
    Trade.objects.filter(pk=trade.pk, status=TradeStatus.APPROVED).update(status_reason=str(error))
    statuses.look_again(trade, RETRY)


def _plan(trade: Trade, markets: Mapping[str, Market]) -> Plan:
    if not trade.is_opening and (outage := outages.describe(trade.agent)):
        raise BrokerError(outage)
    # Before the books are read, so that they do not age meanwhile.
    venues.broker_of(trade.agent).warm_up(markets.values())
    return repricing.plan_opening(trade, markets) if trade.is_opening else repricing.plan_sale(trade, markets)
