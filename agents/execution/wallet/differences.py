"""An admin's booking of a difference between the wallet and the ledger."""

from collections.abc import Mapping

from django.contrib.auth.models import User

from agents.errors import Refused
from agents.execution import statuses, syncing
from agents.execution.wallet import funding, wallet_requests
from agents.models import Agent, TradeStatus
from agents.models.trades import WAITING
from agents.platform import events, locks
from agents.portfolio import adjustments, reconciliation
from agents.risk import pauses

SOLD_ELSEWHERE = "The agent's shares here were sold or moved outside the desk. A person must clear the pause."


def book(actor: User, agent: Agent, seen: Mapping[str, str]) -> None:
    """Book the difference if it is still the one `seen`, and pause the markets whose shares have left."""
    funding.require_live_admin(actor, agent, "book a difference")
    if not seen:
        raise Refused(f"{agent} has no difference to book.")
    syncing.reconcile(agent)
    found = reconciliation.compare(agent)
    with locks.account(agent) as agent:
        if found is None or not found.is_current(agent):
            raise Refused("A trade is moving the balances. Book the difference when it has finished.")
        if found.stored != seen:
            raise Refused("The difference has changed since it was shown. Look at it again.")
        message = f"{actor} booked a difference. {' '.join(reconciliation.describe(found.gaps))}"
        sold, closed = adjustments.book(agent, found.gaps, f"Booked by {actor}")
        pauses.after_closing(closed)
        if sold:
            pauses.pause(agent, sold, SOLD_ELSEWHERE, None)
            for trade in agent.trades.filter(status__in=WAITING, markets__in=sold).distinct():
                statuses.move(trade, TradeStatus.CANCELED, SOLD_ELSEWHERE, actor=actor)
            message += " The markets of the shares that left are paused, so that they are not bought back."
        events.record(agent, "agent.resumed", message, actor=actor)
        wallet_requests.check_key(agent.wallet_address, agent)
