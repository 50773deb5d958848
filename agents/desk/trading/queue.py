"""Putting trades into the queue, and deciding which of them must wait for a person."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

from django.contrib.auth.models import User

from agents.desk import clock, events, locks
from agents.desk.accounting import ledger
from agents.desk.errors import Refused
from agents.desk.policy import halting, limits, pauses
from agents.desk.policy.rulebook import Rulebook, Terms
from agents.desk.reviewing import reviews
from agents.desk.trading import statuses
from agents.desk.trading.quotes import Quote
from agents.desk.trading.sales import Sale
from agents.desk.watching import catalogue, trust
from agents.desk.watching.opportunities import title_of
from agents.models import Agent, Opportunity, Position, StoredMarket, Trade, TradeStatus
from agents.models.fields import to_json
from agents.models.trades import UNFINISHED
from agents.money import MILLIONTH, ZERO, at_least, dollars

# How far the proceeds of a close that gives up profit may slip.
CLOSING_SLIPPAGE = Decimal("0.01")


@dataclass(frozen=True, slots=True)
class Origin:
    """Why a trade is queued, and by whom where it is not the agent."""

    reason: str
    actor: User | None = None
    opportunity: Opportunity | None = None


def opening(agent: Agent, quote: Quote, origin: Origin) -> Trade:
    # The next cycle finds an opportunity again, but nothing asks twice for any other opening.
    may_wait = origin.actor is not None or origin.opportunity is None
    heard = reviews.before_opening(agent.feed, quote.basket.relations, may_wait=may_wait)
    with locks.account(agent) as agent:
        busy = pauses.busy(agent)
        if obstacle := halting.why_not_opening(agent) or _first(busy, quote.basket.markets):
            raise Refused(obstacle)
        markets = catalogue.rows(agent.feed, quote.basket.markets).values()
        fields = opening_terms(quote) | {"kind": Trade.Kind.OPEN, "title": title_of(quote.markets)}
        trade = _create(agent, markets, quote.terms, origin, fields)
        trade.reviews.add(*heard)
        return _route(trade, _why_a_person(agent, quote.terms, trade.max_cost, _doubt(trade)))


def after_review(trade: Trade) -> None:
    """Route again an opening that was queued while the panel was sitting."""
    with locks.trade(trade) as trade:
        if trade.status != TradeStatus.PENDING or reviews.SITTING not in trade.status_reason:
            return
        terms = Rulebook(trade.agent).terms(row.market for row in trade.markets.all())
        waits = _why_a_person(trade.agent, terms, trade.max_cost, _doubt(trade))
        try:
            if not waits:
                grant(trade, None)
                return
        except Refused as refusal:
            waits = str(refusal)
        locks.update(trade, status_reason=waits)
        events.announce(trade.agent, "trade.reviewed", trade=trade)


def opening_terms(quote: Quote) -> dict[str, Any]:
    """The columns of a Trade that an approval of this quote binds."""
    max_cost = quote.max_cost.quantize(MILLIONTH, ROUND_CEILING)
    return {
        "quote": to_json(quote.basket),
        "quoted_at": quote.quoted_at,
        "expected_profit": quote.basket.worst_case_profit.quantize(MILLIONTH, ROUND_FLOOR),
        "leg_risk": quote.leg_risk.quantize(MILLIONTH, ROUND_CEILING),
        "max_cost": max_cost,
        "min_profit": quote.min_profit.quantize(MILLIONTH, ROUND_FLOOR),
        "repair_allowance": quote.terms.repair_allowance,
        "approvals_needed": _approvals_needed(quote.terms, max_cost),
        "priority": int(min(quote.annualised_return * 10_000, Decimal(2**31 - 1))),
        "rule_values": to_json(quote.terms),
        "checks": to_json(quote.checks),
    }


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
        terms = Rulebook(agent).terms((row.market for row in markets), held=True)
        fields: dict[str, Any] = {"kind": kind, "title": position.title, "position": position}
        trade = _create(
            agent, markets, terms, origin, fields | (_sale_terms(position, sale, terms) if sale else {})
        )
        doubt = _doubt_of_sale(trade, sale) if sale else ""
        return _route(trade, _why_a_person(agent, terms, sale.proceeds if sale else ZERO, doubt))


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
        trade = _create(agent, markets, Rulebook(agent).terms(), origin, fields)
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
        ledger.reserve(trade, max(min(trade.repair_allowance, limits.standing(trade.agent).free), ZERO))
    statuses.move(trade, TradeStatus.APPROVED, actor=actor, decided_by=actor, decided_at=clock.now())
    return trade


def require_second_person_if_due(trade: Trade, rules: Rulebook) -> None:
    """A two-person amount that was set or lowered after the trade was queued holds for it too."""
    amount = trade.max_cost if trade.is_opening else Sale(tuple(trade.sale_legs)).proceeds
    needed = _approvals_needed(rules.terms(), amount)
    if needed > trade.approvals_needed:
        locks.update(trade, approvals_needed=needed)


def check_opening(trade: Trade, rules: Rulebook) -> None:
    agent = trade.agent
    if obstacle := halting.why_not_opening(agent) or trust.why_untrusted(agent.feed, trade.basket.relations):
        raise Refused(obstacle)
    reviews.require_finished(trade)
    markets = [row.market for row in trade.markets.all()]
    terms = rules.terms(markets)
    room = limits.standing(agent).room(terms, markets, repair=trade.repair_allowance)
    if trade.max_cost > room.amount:
        raise Refused(
            f"{trade} may cost {dollars(trade.max_cost)}, but {room.limit} leaves {dollars(room.amount)}. "
            "Approve a smaller size."
        )


def _create(
    agent: Agent, markets: Iterable[StoredMarket], terms: Terms, origin: Origin, fields: dict[str, Any]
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
        opportunity=origin.opportunity,
        created_at=now,
        **defaults | fields,
    )
    trade.markets.add(*markets)
    return trade


def _route(trade: Trade, why_a_person: str) -> Trade:
    """Leave the trade waiting for a person, for that reason, or without one approve it."""
    waits = why_a_person or halting.why_halted(trade.agent)
    gain = f" for a sure {at_least(trade.expected_profit)}" if trade.is_opening else ""
    message = f"{trade.queued_by or trade.agent} proposed to {trade.kind} {trade.title}{gain}."
    kind = "trade.pending" if waits else "trade.queued"
    events.record(trade.agent, kind, message, trade=trade, actor=trade.queued_by)
    if not waits:
        return grant(trade, None)
    locks.update(trade, status_reason=waits)
    statuses.wake(trade)
    return trade


def _doubt(opening: Trade) -> str:
    cancelled = "It loses money if the event is cancelled." if opening.basket.loses_if_cancelled else ""
    return f"{cancelled} {reviews.why_a_person(opening)}".strip()


def _doubt_of_sale(trade: Trade, sale: Sale) -> str:
    loss = f"It realises a loss of {dollars(-trade.expected_profit)}." if trade.expected_profit < 0 else ""
    thin = f"The books are thin: at its limit prices it brings only {at_least(sale.at_limits)}."
    is_thin = sale.at_limits + trade.repair_allowance <= trade.min_proceeds < sale.proceeds
    return f"{loss} {thin if is_thin else ''}".strip()


def _why_a_person(agent: Agent, terms: Terms, amount: Decimal, doubt: str) -> str:
    if _approvals_needed(terms, amount) > 1:
        return f"{doubt} At this size, two people must approve it.".strip()
    if doubt:
        return doubt
    if agent.mode != Agent.Mode.AUTO:
        return f"In {agent.mode} mode, every trade waits for a person."
    if terms.approval_amount is not None and amount > terms.approval_amount:
        return f"It is above the approval amount of {dollars(terms.approval_amount)}."
    return ""


def _approvals_needed(terms: Terms, amount: Decimal) -> int:
    return 2 if terms.two_person_amount is not None and amount > terms.two_person_amount else 1


def _sale_terms(position: Position, sale: Sale, terms: Terms) -> dict[str, Any]:
    gain, profit = sale.proceeds - position.guaranteed, sale.proceeds - position.invested
    slack = gain * (100 - terms.profit_floor) / 100 if gain > 0 else sale.proceeds * CLOSING_SLIPPAGE
    # A close that was approved as a gain must not slip into a loss.
    slack = min(slack, profit) if profit >= 0 else slack
    least = min(sale.proceeds - slack, sale.at_limits + terms.repair_allowance)
    return {
        "sale": to_json(sale.legs),
        "expected_profit": profit,
        "min_proceeds": least.quantize(MILLIONTH, ROUND_FLOOR),
        "repair_allowance": terms.repair_allowance,
        "approvals_needed": _approvals_needed(terms, sale.proceeds),
    }


def _first(reasons: dict[str, str], market_ids: Iterable[str]) -> str:
    return next((reasons[key] for key in market_ids if key in reasons), "")
