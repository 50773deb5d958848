"""Puts trades into the queue, where each waits for a person or is approved at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User

from agents import messages
from agents.errors import Refused
from agents.execution import granting, routing, statuses, trade_terms
from agents.execution.trade_terms import Quote
from agents.marketdata import catalogue, trust, verification
from agents.marketdata.opportunities import title_of
from agents.messages.reviews import Reviewing
from agents.messages.trades import NotQueued, TradeEvent, Waits
from agents.messages.verification import Verification
from agents.models import Agent, Opportunity, Position, Review, StoredMarket, Trade, TradeStatus
from agents.models.fields import to_json
from agents.platform import clock, events, locks
from agents.portfolio.sales import Sale
from agents.risk import halts, pauses, reviews
from agents.risk.net_edge import RuledOut
from agents.risk.rulebook import Rulebook, RuleValues


@dataclass(frozen=True, slots=True)
class Origin:
    """Why a trade is queued, and by whom where it is not the agent."""

    reason: str
    actor: User | None = None
    opportunity: Opportunity | None = None
    cause: str = ""
    # When the desk saw the prices that prompted it.
    seen_at: datetime | None = None
    # Why it is not queued at all if it would wait for a person.
    why_not_ask: str = ""


def opening(agent: Agent, quote: Quote, origin: Origin) -> Trade:
    # The next cycle finds an opportunity again, but nothing asks twice for any other opening.
    may_wait = origin.actor is not None or origin.opportunity is None
    needed_reviews = reviews.before_opening(agent.feed, quote.basket.relations, may_wait=may_wait)
    with locks.account(agent) as agent:
        rows = catalogue.rows(agent.feed, quote.basket.markets).values()
        return add_opening(agent, quote, origin, rows, needed_reviews)


def add_opening(
    agent: Agent,
    quote: Quote,
    origin: Origin,
    rows: Iterable[StoredMarket],
    needed_reviews: Sequence[Review],
    rules: Rulebook | None = None,
) -> Trade:
    """Queue an opening whose reviews have been requested. Call it under the account's lock."""
    if obstacle := halts.why_not_opening(agent) or _first(pauses.busy(agent), quote.basket.markets):
        raise Refused(obstacle)
    fields = trade_terms.of_opening(quote) | {"kind": Trade.Kind.OPEN, "title": title_of(quote.markets)}
    trade = _create(agent, rows, quote.rule_values, origin, fields)
    trade.reviews.add(*needed_reviews)
    why_wait = routing.why_approval_needed(trade, quote.rule_values)
    if why_wait and (untrusted := trust.why_untrusted(agent.feed, quote.basket.relations)):
        raise Refused(untrusted)
    if why_wait and origin.why_not_ask:
        raise RuledOut(origin.why_not_ask, quote.edge)
    return _route(trade, why_wait, rules)


def after_review(trade: Trade) -> None:
    """Decide again whether the trade needs approval, now that its review has ended."""
    with locks.trade(trade) as trade:
        if trade.status == TradeStatus.PENDING and messages.has(trade.status_reason, Reviewing.IN_PROGRESS):
            _route_again(trade)


def after_verification(trade: Trade) -> None:
    """Decide again whether the trade needs approval, if the relations that it waited for are now verified."""
    if messages.has(trade.status_reason, Verification.WAITS):
        with locks.trade(trade) as trade:
            unverified = verification.why_unverified(trade.agent.feed, trade.basket.relations)
            if trade.status == TradeStatus.PENDING and not unverified:
                _route_again(trade)


def _route_again(trade: Trade) -> None:
    values = Rulebook(trade.agent).in_force(row.market for row in trade.markets.all())
    waits = routing.why_approval_needed(trade, values)
    try:
        if not waits:
            granting.grant(trade, None)
            return
    except Refused as refusal:
        waits = str(refusal)
    locks.update(trade, status_reason=waits)
    events.announce(trade.agent, "trade.reviewed", trade=trade)


def closing(position: Position, sale: Sale | None, origin: Origin, kind: str = Trade.Kind.CLOSE) -> Trade:
    """Queue a close or a roll. A roll without a sale renews the position and trades nothing."""
    with locks.account(position.agent) as agent:
        priced, position = position, Position.objects.get(pk=position.pk)
        if position.closed_at:
            raise Refused(NotQueued.POSITION_CLOSED(id=position.id))
        if other := position.trades.unfinished().first():
            raise Refused(NotQueued.POSITION_BUSY(trade=other))
        if (priced.invested, priced.guaranteed) != (position.invested, position.guaranteed):
            raise Refused(NotQueued.POSITION_CHANGED(id=position.id))
        markets = list(StoredMarket.objects.filter(holdings__position=position, holdings__shares__gt=0))
        values = Rulebook(agent).in_force((row.market for row in markets), held=True)
        fields: dict[str, Any] = {"kind": kind, "title": position.title, "position": position}
        if sale:
            fields |= trade_terms.of_sale(position, sale, values)
        trade = _create(agent, markets, values, origin, fields)
        return _route(trade, routing.why_approval_needed(trade, values))


def redemption(
    agent: Agent, market_ids: Iterable[str], origin: Origin, position: Position | None = None
) -> Trade:
    """Queue a redemption. It gives up nothing, so it waits only if automatic redemption is off.

    With a position, it merges and converts the shares of that position before they resolve.
    """
    with locks.account(agent) as agent:
        busy = pauses.busy(agent)
        wanted = list(market_ids)
        markets = catalogue.rows(agent.feed, (key for key in wanted if key not in busy)).values()
        if not markets or (position and len(markets) < len(wanted)):
            raise Refused(_first(busy, wanted) or NotQueued.NOTHING_RESOLVED())
        fields = {
            "kind": Trade.Kind.REDEEM,
            "title": title_of(row.market for row in markets),
            "expires_at": None,
            "position": position,
        }
        trade = _create(agent, markets, Rulebook(agent).in_force(), origin, fields)
        if origin.actor:
            granting.grant(trade, origin.actor)
            return trade
        return _route(trade, "" if agent.auto_redeem else Waits.REDEMPTION_IS_MANUAL())


def _create(
    agent: Agent, markets: Iterable[StoredMarket], values: RuleValues, origin: Origin, fields: dict[str, Any]
) -> Trade:
    now = clock.now()
    defaults = {
        "quoted_at": now,
        "rule_values": to_json(values),
        "expires_at": now + timedelta(minutes=values.proposal_minutes),
    }
    trade = Trade.objects.create(
        agent=agent,
        source=Trade.Source.PERSON if origin.actor else Trade.Source.AGENT,
        queued_by=origin.actor,
        reason=origin.reason,
        cause=origin.cause,
        opportunity=origin.opportunity,
        seen_at=origin.seen_at,
        created_at=now,
        **defaults | fields,
    )
    trade.markets.add(*markets)
    return trade


def _route(trade: Trade, why_wait: str, rules: Rulebook | None = None) -> Trade:
    """Leave the trade pending for that reason or, if there is none, approve it."""
    # Under a halt, an opening is not queued at all.
    waits = why_wait or ("" if trade.is_opening else halts.why_halted(trade.agent))
    kind = "trade.pending" if waits else "trade.queued"
    events.record(trade.agent, kind, _proposal(trade), trade=trade, actor=trade.queued_by)
    if waits:
        locks.update(trade, status_reason=waits)
        statuses.wake(trade)
    else:
        granting.grant(trade, None, rules)
    return trade


def _proposal(trade: Trade) -> str:
    who = trade.queued_by or trade.agent
    if trade.is_opening and trade.expected_profit > 0:
        return TradeEvent.OPENING_PROPOSED(who=who, title=trade.title, profit=trade.expected_profit)
    return TradeEvent.PROPOSED(who=who, kind=trade.kind, title=trade.title)


def _first(reasons: dict[str, str], market_ids: Iterable[str]) -> str:
    return next((reasons[key] for key in market_ids if key in reasons), "")
