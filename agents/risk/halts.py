"""Says which halt, if any, stops an agent or a trade."""

from django.conf import settings

from agents.messages.risk import Blocked
from agents.models import Agent, KillSwitch, Trade
from agents.risk import halt_notes, outages


def why_desk_halted() -> str:
    """Why the whole desk is halted, or nothing."""
    if settings.POLY_KILL_SWITCH:
        return Blocked.KILL_SWITCH_SET()
    # The note first, as it goes only once the row is there.
    noted, switch = halt_notes.reason_for(None), KillSwitch.objects.first()
    return switch.reason if switch else noted


def why_halted(agent: Agent) -> str:
    """Any halt that is in force, a person's or the desk's own, or nothing."""
    return why_not_hedging(agent) or agent.halt_reason


def why_not_hedging(agent: Agent) -> str:
    """The halt that stops even the orders that would hedge a half-built basket, or nothing."""
    unfit = Blocked.NEEDS_REDIS() if agent.is_live and settings.REDIS_IS_STAND_IN else ""
    by_a_person = halt_notes.reason_for(agent.pk) or ("" if agent.halted_itself else agent.halt_reason)
    return why_desk_halted() or by_a_person or unfit


def why_not_opening(agent: Agent) -> str:
    """Whatever keeps the agent from opening anything at all, or nothing."""
    if reason := why_halted(agent) or agent.wallet_problem:
        return Blocked.HALTED(agent=agent, reason=reason)
    if not agent.is_running:
        return Blocked.NOT_RUNNING(agent=agent, lifecycle=agent.lifecycle)
    if agent.is_short:
        return Blocked.SHORT(agent=agent)
    if agent.unreconciled:
        return Blocked.UNRECONCILED(agent=agent)
    return outages.describe(agent)


def stops(trade: Trade) -> str:
    """The halt that forbids this trade's next order, or nothing.

    A close or a redemption by a person goes on, but its repairs are automatic orders.
    """
    if trade.restored:
        return Blocked.RESTORED()
    if trade.decided_by_id and not trade.is_opening and not trade.repairs:
        return ""
    halt = why_halted(trade.agent)
    return why_not_hedging(trade.agent) if halt and trade.orders.exclude(fills=None).exists() else halt
