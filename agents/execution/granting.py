"""Approving a trade: the checks that it must pass, and the cash that is reserved for it.

Call these under the account's lock, so that two approvals cannot both fit under one limit.
"""

from django.contrib.auth.models import User
from django.db.models import prefetch_related_objects

from agents.errors import Refused
from agents.execution import trade_terms, transitions
from agents.marketdata import trust
from agents.messages.trades import Undecidable
from agents.models import Trade
from agents.money import ZERO
from agents.platform import locks
from agents.portfolio import ledger
from agents.risk import checks, halts, limits, reviews
from agents.risk.rulebook import Rulebook


def grant(trade: Trade, actor: User | None, rules: Rulebook | None = None) -> None:
    """Check a trade, reserve its cash and mark it approved. With no actor, the agent approves it."""
    if trade.is_opening:
        check_opening(trade, rules or Rulebook(trade.agent))
        ledger.reserve(trade, trade.max_cost + trade.repair_allowance)
    elif trade.sale:
        # A close brings in cash, so it is never refused for want of it.
        ledger.reserve(trade, max(min(trade.repair_allowance, limits.account_state(trade.agent).free), ZERO))
    transitions.approve(trade, actor)


def check_opening(trade: Trade, rules: Rulebook) -> None:
    """Refuse an opening that a halt, a change of trust, a rule or a limit now forbids."""
    prefetch_related_objects([trade], "markets")
    if obstacle := halts.why_not_opening(trade.agent) or why_forbidden(trade, rules):
        raise Refused(obstacle)
    reviews.require_finished(trade)
    markets = [row.market for row in trade.markets.all()]
    account = limits.account_state(trade.agent, without=trade)
    headroom = account.headroom(rules.in_force(markets), markets, repair=trade.repair_allowance)
    if trade.max_cost > headroom.amount:
        raise Refused(
            Undecidable.OVER_LIMIT(
                trade=trade, max_cost=trade.max_cost, limit=headroom.limit, amount=headroom.amount
            )
        )


def why_forbidden(opening: Trade, rules: Rulebook) -> str:
    """Which untrusted relation or decision basis now forbids an opening, or nothing."""
    if untrusted := trust.why_untrusted(opening.agent.feed, opening.basket.relations):
        return untrusted
    by_person = opening.source == Trade.Source.PERSON
    forbidden = (checks.why_forbidden(row.market, rules, by_person) for row in opening.markets.all())
    return next(filter(None, forbidden), "")


def update_approvals_needed(trade: Trade, rules: Rulebook) -> None:
    """Apply a two-person amount that was set or lowered after the trade was queued."""
    needed = trade_terms.approvals_needed(rules.in_force(), trade.amount)
    if needed > trade.approvals_needed:
        locks.update(trade, approvals_needed=needed)
