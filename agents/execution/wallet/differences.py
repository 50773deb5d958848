"""An admin's booking of a difference between the wallet and the ledger."""

from collections.abc import Mapping

from django.contrib.auth.models import User

from agents import messages
from agents.errors import Refused
from agents.execution import syncing, transitions
from agents.execution.wallet import funding, wallet_requests
from agents.messages.wallets import Difference
from agents.models import Agent
from agents.platform import events, locks
from agents.portfolio import adjustments, reconciliation
from agents.risk import pauses


def book(actor: User, agent: Agent, seen: Mapping[str, str]) -> None:
    """Book the difference if it is still the one `seen`, and pause the markets whose shares have left."""
    funding.require_live_admin(actor, agent, "book a difference")
    if not seen:
        raise Refused(Difference.NONE(agent=agent))
    syncing.reconcile(agent)
    found = reconciliation.compare(agent)
    with locks.account(agent) as agent:
        if found is None or not found.is_current(agent):
            raise Refused(Difference.TRADE_UNDER_WAY())
        if found.stored != seen:
            raise Refused(Difference.CHANGED())
        gaps = reconciliation.describe(found.gaps)
        message: str = Difference.BOOKED(actor=actor, gaps=gaps)
        sold, closed = adjustments.book(agent, found.gaps, f"Booked by {actor}")
        pauses.after_closing(closed)
        if sold:
            reason = Difference.SOLD_ELSEWHERE()
            pauses.pause(agent, sold, reason, None)
            for trade in agent.trades.waiting().filter(markets__in=sold).distinct():
                transitions.cancel(trade, reason, actor)
            message = messages.join(message, Difference.MARKETS_PAUSED())
        events.record(agent, "agent.resumed", message, actor=actor)
        wallet_requests.check_key(agent.wallet_address, agent)
