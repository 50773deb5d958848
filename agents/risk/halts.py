"""Says which halt, if any, stops an agent or a trade."""

from django.conf import settings

from agents.models import Agent, KillSwitch, Trade
from agents.risk import halt_notes, outages

NEEDS_REDIS = "Live funds need a real Redis. Install redis-server or valkey-server, and restart the desk."
RESTORED = "It was restored from a backup, and may have gone on since, so it sends nothing more."


def why_desk_halted() -> str:
    """Why the whole desk is halted, or nothing."""
    if settings.POLY_KILL_SWITCH:
        return "POLY_KILL_SWITCH is set."
    # The note first, as it goes only once the row is there.
    noted, switch = halt_notes.reason_for(None), KillSwitch.objects.first()
    return switch.reason if switch else noted


def why_halted(agent: Agent) -> str:
    """Any halt that is in force, a person's or the desk's own, or nothing."""
    return why_not_hedging(agent) or agent.halt_reason


def why_not_hedging(agent: Agent) -> str:
    """The halt that stops even the orders that would hedge a half-built basket, or nothing."""
    unfit = NEEDS_REDIS if agent.is_live and settings.REDIS_IS_STAND_IN else ""
    by_a_person = halt_notes.reason_for(agent.pk) or ("" if agent.halted_itself else agent.halt_reason)
    return why_desk_halted() or by_a_person or unfit


def why_not_opening(agent: Agent) -> str:
    """Whatever keeps the agent from opening anything at all, or nothing."""
    if reason := why_halted(agent) or agent.wallet_problem:
        return f"{agent} is halted. {reason}"
    if not agent.is_running:
        return f"{agent} is {agent.lifecycle}."
    if agent.is_short:
        return f"The venue holds less than the ledger of {agent} says. Book the difference first."
    if agent.unreconciled:
        return f"The ledger of {agent} has yet to be compared with the venue."
    return outages.describe(agent)


def stops(trade: Trade) -> str:
    """The halt that forbids this trade's next order, or nothing.

    A close or a redemption by a person goes on, but its repairs are automatic orders.
    """
    if trade.restored:
        return RESTORED
    if trade.decided_by_id and not trade.is_opening and not trade.repairs:
        return ""
    halt = why_halted(trade.agent)
    return why_not_hedging(trade.agent) if halt and trade.orders.exclude(fills=None).exists() else halt
