"""Putting trades into the queue, and granting them their cash."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import prefetch_related_objects

from agents import messages
from agents.errors import Refused
from agents.execution import routing, statuses, trade_terms
from agents.execution.trade_terms import Quote
from agents.marketdata import catalogue, trust, verification
from agents.marketdata.opportunities import title_of
from agents.messages.reviews import Reviewing
from agents.messages.verification import Verification
from agents.models import Agent, Opportunity, Position, StoredMarket, Trade, TradeStatus
from agents.models.fields import to_json
from agents.models.trades import UNFINISHED
from agents.money import ZERO, at_least, dollars
from agents.platform import clock, events, locks
from agents.portfolio import ledger
from agents.portfolio.sales import Sale
from agents.risk import checks, halts, limits, pauses, reviews
from agents.risk.rulebook import Rulebook, RuleValues


@dataclass(frozen=True, slots=True)
class Origin:
    """Why a trade is queued, and by whom where it is not the agent."""

    reason: str
    actor: User | None = None
    opportunity: Opportunity | None = None
    cause: str = ""


def opening(agent: Agent, quote: Quote, origin: Origin) -> Trade:
    # The next cycle finds an opportunity again, but nothing asks twice for any other opening.
    may_wait = origin.actor is not None or origin.opportunity is None
    heard = reviews.before_opening(agent.feed, quote.basket.relations, may_wait=may_wait)
    with locks.account(agent) as agent:
        busy = pauses.busy(agent)
        if obstacle := halts.why_not_opening(agent) or _first(busy, quote.basket.markets):
            raise Refused(obstacle)
        markets = catalogue.rows(agent.feed, quote.basket.markets).values()
        fields = trade_terms.of_opening(quote) | {"kind": Trade.Kind.OPEN, "title": title_of(quote.markets)}
        trade = _create(agent, markets, quote.terms, origin, fields)
        trade.reviews.add(*heard)
        return _route(trade, routing.why_a_person(trade, quote.terms))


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
    terms = Rulebook(trade.agent).in_force(row.market for row in trade.markets.all())
    waits = routing.why_a_person(trade, terms)
    try:
        if not waits:
            grant(trade, None)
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
            raise Refused(f"Position {position.pk} is closed.")
        if other := position.trades.filter(status__in=UNFINISHED).first():
            raise Refused(f"{other} of this position has not finished.")
        if (priced.invested, priced.guaranteed) != (position.invested, position.guaranteed):
            raise Refused(f"Position {position.pk} changed while it was being priced. Ask again.")
        markets = list(StoredMarket.objects.filter(holdings__position=position, holdings__shares__gt=0))
        terms = Rulebook(agent).in_force((row.market for row in markets), held=True)
        fields: dict[str, Any] = {"kind": kind, "title": position.title, "position": position}
        trade = _create(
            agent,
            markets,
            terms,
            origin,
            fields | (trade_terms.of_sale(position, sale, terms) if sale else {}),
        )
        return _route(trade, routing.why_a_person(trade, terms))


def redemption(
    agent: Agent, market_ids: Iterable[str], origin: Origin, position: Position | None = None
) -> Trade:
    """Redeeming gives up nothing, so it waits only where the agent may not do it by itself.

    With a position, it merges and converts the shares of that position before they resolve.
    """
    with locks.account(agent) as agent:
        busy = pauses.busy(agent)
        wanted = list(market_ids)
        markets = catalogue.rows(agent.feed, (key for key in wanted if key not in busy)).values()
        if not markets or (position and len(markets) < len(wanted)):
            raise Refused(_first(busy, wanted) or "Nothing that is held has resolved.")
        fields = {
            "kind": Trade.Kind.REDEEM,
            "title": title_of(row.market for row in markets),
            "expires_at": None,
            "position": position,
        }
        trade = _create(agent, markets, Rulebook(agent).in_force(), origin, fields)
        if origin.actor:
            return grant(trade, origin.actor)
        return _route(trade, "" if agent.auto_redeem else "Automatic redemption is off for this agent.")


def grant(trade: Trade, actor: User | None, rules: Rulebook | None = None) -> Trade:
    """Approve a trade and reserve its cash. Under the account's lock, so no race passes a limit."""
    if trade.is_opening:
        check_opening(trade, rules or Rulebook(trade.agent))
        ledger.reserve(trade, trade.max_cost + trade.repair_allowance)
    elif trade.sale:
        # A close frees cash, so it is never refused for want of it.
        ledger.reserve(trade, max(min(trade.repair_allowance, limits.account_state(trade.agent).free), ZERO))
    statuses.move(trade, TradeStatus.APPROVED, actor=actor, decided_by=actor, decided_at=clock.now())
    return trade


def require_second_person_if_due(trade: Trade, rules: Rulebook) -> None:
    """A two-person amount that was set or lowered after the trade was queued holds for it too."""
    needed = trade_terms.approvals_needed(rules.in_force(), trade.amount)
    if needed > trade.approvals_needed:
        locks.update(trade, approvals_needed=needed)


def why_forbidden(opening: Trade, rules: Rulebook) -> str:
    """Which lost relation or decision basis now forbids an opening, or nothing."""
    by_person = opening.source == Trade.Source.PERSON
    forbidden = (checks.why_forbidden(row.market, rules, by_person) for row in opening.markets.all())
    return trust.why_untrusted(opening.agent.feed, opening.basket.relations) or next(
        filter(None, forbidden), ""
    )


def check_opening(trade: Trade, rules: Rulebook) -> None:
    """Refuse an opening that a halt, a change of trust, a rule or a limit now forbids."""
    agent = trade.agent
    prefetch_related_objects([trade], "markets")
    if obstacle := halts.why_not_opening(agent) or why_forbidden(trade, rules):
        raise Refused(obstacle)
    markets = [row.market for row in trade.markets.all()]
    reviews.require_finished(trade)
    terms = rules.in_force(markets)
    room = limits.account_state(agent, without=trade).headroom(terms, markets, repair=trade.repair_allowance)
    if trade.max_cost > room.amount:
        raise Refused(
            f"{trade} may cost {dollars(trade.max_cost)}, but {room.limit} leaves {dollars(room.amount)}. "
            "Approve a smaller size."
        )


def _create(
    agent: Agent, markets: Iterable[StoredMarket], terms: RuleValues, origin: Origin, fields: dict[str, Any]
) -> Trade:
    now = clock.now()
    defaults = {
        "quoted_at": now,
        "rule_values": to_json(terms),
        "expires_at": now + timedelta(minutes=terms.proposal_minutes),
    }
    trade = Trade.objects.create(
        agent=agent,
        source=Trade.Source.PERSON if origin.actor else Trade.Source.AGENT,
        queued_by=origin.actor,
        reason=origin.reason,
        cause=origin.cause,
        opportunity=origin.opportunity,
        created_at=now,
        **defaults | fields,
    )
    trade.markets.add(*markets)
    return trade


def _route(trade: Trade, why_a_person: str) -> Trade:
    """Leave the trade waiting for a person, for that reason, or without one approve it."""
    waits = why_a_person or halts.why_halted(trade.agent)
    gain = f" for a sure {at_least(trade.expected_profit)}" if trade.is_opening else ""
    message = f"{trade.queued_by or trade.agent} proposed to {trade.kind} {trade.title}{gain}."
    kind = "trade.pending" if waits else "trade.queued"
    events.record(trade.agent, kind, message, trade=trade, actor=trade.queued_by)
    if not waits:
        return grant(trade, None)
    locks.update(trade, status_reason=waits)
    statuses.wake(trade)
    return trade


def _first(reasons: dict[str, str], market_ids: Iterable[str]) -> str:
    return next((reasons[key] for key in market_ids if key in reasons), "")
