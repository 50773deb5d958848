"""Gives a pending opening new terms: a smaller size, or those of changed rules."""

from decimal import Decimal

from django.contrib.auth.models import User

from agents import messages
from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.execution import decisions, routing, trade_terms
from agents.marketdata import catalogue, relations
from agents.messages.strategy import Sizing
from agents.messages.trades import Waits
from agents.models import Trade
from agents.platform import events, locks, venues
from agents.risk import reviews
from agents.strategy import quotes


def resize(actor: User, trade: Trade, max_cost: Decimal) -> Trade:
    """Solve a pending opening again at a smaller size. Earlier approvals no longer count."""
    permissions.require(actor, Role.APPROVER, "resize a trade", trade.agent)
    seen = trade.version
    decisions.expire_if_due(trade)
    trade.refresh_from_db()
    decisions.require_pending(trade, seen)
    if not trade.is_opening:
        raise Refused(Sizing.NOT_AN_OPENING())
    if not max_cost.is_finite() or not 0 < max_cost < trade.max_cost:
        raise Refused(Sizing.NOT_SMALLER(max_cost=trade.max_cost))
    return reprice(trade, max_cost, actor)


def reprice(trade: Trade, max_cost: Decimal, actor: User | None = None) -> Trade:
    """Give a pending opening new terms, for the actor or, with none, for rules that have changed."""
    seen, quote = trade.version, _quote_again(trade, max_cost)
    needed_reviews = reviews.before_opening(trade.agent.feed, quote.basket.relations, may_wait=True)
    with locks.trade(trade) as trade:
        decisions.require_pending(trade, seen)
        trade.reviews.set(needed_reviews)
        trade.markets.set(catalogue.rows(trade.agent.feed, quote.basket.markets).values())
        locks.update(trade, version=seen + 1, **trade_terms.of_opening(quote))
        why = "" if actor else Waits.REPRICED()
        locks.update(
            trade, status_reason=messages.join(why, routing.why_approval_needed(trade, quote.rule_values))
        )
        who = actor or Sizing.RULE_CHANGE()
        message = Sizing.RESIZED(who=who, trade=trade, max_cost=trade.max_cost, profit=trade.expected_profit)
        events.record(trade.agent, "trade.resized", message, trade=trade, actor=actor)
    return trade


def _quote_again(trade: Trade, budget: Decimal) -> trade_terms.Quote:
    agent, legs = trade.agent, trade.basket.legs
    markets = catalogue.markets(agent.feed, trade.basket.markets)
    books = venues.fresh_books(agent, markets.values())
    quoter = quotes.Quoter(agent, by_person=trade.source == Trade.Source.PERSON)
    quoter.blocked = {key: why for key, why in quoter.blocked.items() if key not in markets}
    group = relations.group_around(agent.feed, markets)
    return quoter.quote(group, markets, books, budget, [leg.outcome for leg in legs])
