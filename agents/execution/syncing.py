"""Brings the ledger up to date with the venue, and acts on what that finds."""

from agents.execution import statuses
from agents.models import CASH, Agent, Holding, Trade, TradeStatus
from agents.models.trades import WAITING
from agents.money import ZERO, dollars, total
from agents.platform import events, locks, venues
from agents.portfolio import metrics, payouts, positions, reconciliation, rewards, valuation
from agents.portfolio.reconciliation import Comparison
from agents.risk import pauses


def sync(agent: Agent) -> None:
    """Compare all balances with the venue's, refresh the held markets, and value the positions."""
    if agent.entries.exists():
        reconcile(agent)
    positions.refresh_markets(agent)
    tradable = (market for market in positions.markets_held(agent).values() if market.tradable)
    valuation.revalue(agent.positions.open().with_holdings(), venues.fresh_books(agent, tradable))
    metrics.record_valuation(agent)


def glance(agent: Agent) -> None:
    """Look only at the assets that the ledger knows, and further only if one of them is out."""
    found = reconciliation.compare_known(agent, ())
    if found and (found.gaps or agent.differences):
        reconcile(agent)


def reconcile(agent: Agent) -> None:
    found = reconciliation.compare(agent)
    if found and _recognise_redemptions(agent, found):
        found = reconciliation.compare(agent)
    if found and _recognise_rewards(agent, found):
        found = reconciliation.compare(agent)
    if found:
        with locks.account(agent) as agent:
            if found.is_current(agent):
                reconciliation.publish(agent, found)


def _recognise_redemptions(agent: Agent, found: Comparison) -> bool:
    """Shares of a resolved market are gone, and their payout has come: nobody need book that."""
    markets = positions.markets_held(agent).values() if found.gaps else ()
    redeemed = [each for market in markets for each in payouts.find_redeemed(agent, market, found.gaps)]
    paid = total(each.cash for each in redeemed)
    if not redeemed or found.gaps.get(CASH, ZERO) < paid:
        return False
    with locks.account(agent) as agent:
        if found.is_current(agent):
            message = (
                f"Resolved shares were redeemed outside the desk, for {dollars(paid)}. That is now booked."
            )
            events.record(agent, "position.redeemed", message)
            for each in redeemed:
                pauses.after_closing(payouts.book_redeemed(agent, each))
            for trade in agent.trades.filter(kind=Trade.Kind.REDEEM, status__in=WAITING):
                if not Holding.objects.held_by(agent).filter(market__trades=trade).exists():
                    statuses.move(trade, TradeStatus.CANCELED, "Its shares have been redeemed already.")
    return True


def _recognise_rewards(agent: Agent, found: Comparison) -> bool:
    if paid := rewards.unbooked(agent, found.gaps.get(CASH, ZERO)):
        with locks.account(agent) as agent:
            if found.is_current(agent):
                rewards.book(agent, paid)
    return bool(paid)
