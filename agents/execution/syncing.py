"""Reconciles the ledger with the venue, and books the differences that explain themselves."""

from agents.execution import transitions
from agents.messages.orders import Redeeming
from agents.messages.trades import Withdrawn
from agents.models import CASH, Agent, Holding, Trade
from agents.money import ZERO, total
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


def reconcile_known(agent: Agent) -> None:
    """Compare only the assets that the ledger knows, and reconcile in full if one differs."""
    found = reconciliation.compare_known(agent, ())
    if found and (found.gaps or agent.differences):
        reconcile(agent)


def reconcile(agent: Agent) -> None:
    found = reconciliation.compare(agent)
    for book_explained in (_book_redemptions, _book_rewards):
        if found and book_explained(agent, found):
            found = reconciliation.compare(agent)
    if found:
        with locks.account(agent) as agent:
            if found.is_current(agent):
                reconciliation.publish(agent, found)


def _book_redemptions(agent: Agent, found: Comparison) -> bool:
    """Book resolved shares that were redeemed outside the desk, if their payout has arrived."""
    markets = positions.markets_held(agent).values() if found.gaps else ()
    redeemed = [each for market in markets for each in payouts.find_redeemed(agent, market, found.gaps)]
    paid = total(each.cash for each in redeemed)
    if not redeemed or found.gaps.get(CASH, ZERO) < paid:
        return False
    with locks.account(agent) as agent:
        if found.is_current(agent):
            message = Redeeming.DONE_ELSEWHERE(paid=paid)
            events.record(agent, "position.redeemed", message)
            for each in redeemed:
                pauses.after_closing(payouts.book_redeemed(agent, each))
            for trade in agent.trades.waiting().filter(kind=Trade.Kind.REDEEM):
                if not Holding.objects.held_by(agent).filter(market__trades=trade).exists():
                    transitions.cancel(trade, Withdrawn.ALREADY_REDEEMED())
    return True


def _book_rewards(agent: Agent, found: Comparison) -> bool:
    if paid := rewards.unbooked(agent, found.gaps.get(CASH, ZERO)):
        with locks.account(agent) as agent:
            if found.is_current(agent):
                rewards.book(agent, paid)
    return bool(paid)
