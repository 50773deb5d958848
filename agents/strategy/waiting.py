"""Withdrawing or re-pricing waiting trades once their trust, rules or markets have changed."""

from contextlib import suppress

from agents.errors import DutchbookError, Refused
from agents.execution import granting, queue, transitions
from agents.marketdata import catalogue
from agents.messages.trades import Withdrawn
from agents.models import Agent, StoredMarket, Trade, TradeStatus
from agents.models.trades import WAITING
from agents.platform import locks, rechecks, venues
from agents.portfolio import positions
from agents.risk import exits, limits
from agents.risk.rulebook import Rulebook, tightened
from agents.strategy import resizing
from agents.venues.feed import FeedError

# These rules say when a trade is queued and who approves it, and leave its terms alone.
_ROUTING = {
    *("trades_per_cycle", "proposal_minutes", "position_days", "cool_down_minutes"),
    *("approval_amount", "max_auto_return", "two_person_amount"),
}
# These leave alone a trade that still fits.
_LIMITS = {
    *("max_trade", "max_portfolio_share", "max_event_exposure"),
    *("max_exposure", "max_daily_loss", "cash_reserve"),
}


def recheck_changed_feeds() -> None:
    """Recheck the positions and the waiting trades of each feed whose trust or rules have changed."""
    for feed in rechecks.take_due():
        positions.recheck_proofs(feed)
        for agent in feed.agents.filter(trades__status__in=WAITING).distinct():
            recheck(agent)


def recheck(agent: Agent) -> None:
    """Withdraw each waiting trade that may no longer go, and price again any that a tighter rule affects."""
    trades = list(agent.trades.waiting().before_resolution())
    if not trades:
        return
    rules = Rulebook(agent)
    # First, as all that follows may wait for the venue.
    for trade in trades:
        if reason := _why_withdrawn(trade, rules):
            _end(trade, TradeStatus.CANCELED, reason)
    _refresh_markets(agent)
    expire_resolved(agent)
    for trade in agent.trades.pending().filter(kind=Trade.Kind.OPEN):
        if _needs_new_terms(trade, rules):
            _reprice(trade)
        else:
            queue.after_verification(trade)


def expire_resolved(agent: Agent) -> None:
    """End the pending trades whose markets have resolved. They cannot go, and would hold up a redemption."""
    for trade in agent.trades.pending().before_resolution().prefetch_related("markets"):
        if reason := _why_too_late(trade):
            _end(trade, TradeStatus.EXPIRED, reason)


def _why_withdrawn(trade: Trade, rules: Rulebook) -> str:
    if trade.kind == Trade.Kind.REDEEM:
        return ""
    return granting.why_forbidden(trade, rules) if trade.is_opening else exits.why_withdrawn(trade, rules)


def _refresh_markets(agent: Agent) -> None:
    """Read the pending trades' markets from the feed, because settled ones leave its catalogue."""
    rows = StoredMarket.objects.filter(trades__agent=agent, trades__status=TradeStatus.PENDING, settled=False)
    if markets := [row.market for row in rows]:
        with suppress(FeedError):
            catalogue.store(agent.feed, venues.feed_of(agent.feed).refresh(markets))


def _why_too_late(trade: Trade) -> str:
    markets = [row.market for row in trade.markets.all()]
    if trade.kind == Trade.Kind.CLOSE:
        sold = {leg.market for leg in trade.sale_legs}
        markets = [market for market in markets if market.id in sold]
    if any(market.payouts is not None for market in markets):
        return Withdrawn.MARKET_RESOLVED()
    is_ending = not all(market.is_open for market in markets)
    return Withdrawn.MARKET_RESOLVING() if trade.is_opening and is_ending else ""


def _needs_new_terms(trade: Trade, rules: Rulebook) -> bool:
    markets = [row.market for row in trade.markets.all()]
    values = rules.in_force(markets)
    changed = tightened(trade.rule_values, values) - _ROUTING
    if changed and changed <= _LIMITS:
        headroom = limits.account_state(trade.agent).headroom(values, markets, repair=trade.repair_allowance)
        return trade.max_cost > headroom.amount
    return bool(changed)


def _reprice(trade: Trade) -> None:
    try:
        resizing.reprice(trade, trade.max_cost)
    except Refused as refusal:
        _end(trade, TradeStatus.CANCELED, Withdrawn.RULES_CHANGED(reason=refusal))
    except DutchbookError:
        return  # There are no prices. An approval checks the rules too, and the next cycle tries again.


def _end(seen: Trade, status: TradeStatus, reason: str) -> None:
    """End a trade, unless it has moved on since it was read."""
    with locks.trade(seen) as trade:
        if (trade.status, trade.version) == (seen.status, seen.version):
            transitions.end(trade, status, reason)
