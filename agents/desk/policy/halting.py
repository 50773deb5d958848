"""The kill switch, for the whole desk or for one agent."""

import logging

from django.conf import settings
from django.contrib.auth.models import User
from django.db import Error, transaction

from agents.desk import access, clock, database, events, locks
from agents.desk.access import Role
from agents.desk.errors import Refused
from agents.desk.policy import halt_notes, outages
from agents.desk.trading import statuses
from agents.models import Agent, AgentGuard, KillSwitch, Trade, TradeStatus
from agents.text import one_line

logger = logging.getLogger(__name__)

NEEDS_REDIS = "Live funds need a real Redis. Install redis-server or valkey-server, and restart the desk."
RESTORED = "It was restored from a backup, and may have gone on since, so it sends nothing more."


def kill_switch() -> str:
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
    return kill_switch() or by_a_person or unfit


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


def halt(actor: User, agent: Agent | None = None, reason: str = "") -> None:
    """Halt one agent, or with none named, the whole desk. It holds even if the database takes no write."""
    access.require_role(actor, Role.APPROVER, "halt trading", agent)
    text = wording(actor.username, reason)
    try:
        with database.impatient():
            _store_halt(actor, agent, text)
    except Error as error:
        logger.warning("The halt is kept in the home until the database takes it. %s", database.cause(error))
        halt_notes.write(text, agent_id=agent.pk if agent else None, actor_id=actor.pk)


def wording(who: str, reason: str) -> str:
    reason = one_line(reason.strip())
    return f"Halted by {who}: {reason}" if reason else f"Halted by {who}."


def store_noted_halts() -> None:
    """Move into the database the halts that were made while it could not be used."""
    for note in halt_notes.pending():
        actor = User.objects.filter(pk=note.actor_id or 0).first()
        agent = Agent.objects.filter(pk=note.agent_id or 0).first()
        if agent or note.agent_id is None:
            _store_halt(actor, agent, note.reason)
        note.path.unlink(missing_ok=True)


def _store_halt(actor: User | None, agent: Agent | None, text: str) -> None:
    if agent:
        halt_agent(agent, text, actor=actor)
        return
    with transaction.atomic():
        _, created = KillSwitch.objects.get_or_create(defaults={"reason": text, "created_at": clock.now()})
        if created:
            events.record(None, "agent.halted", text, level=events.Level.ALARM, actor=actor)
    for each in Agent.objects.filter(trades__status=TradeStatus.APPROVED).distinct():
        with locks.account(each) as locked:
            _cancel_approved(locked)


def halt_agent(agent: Agent, reason: str, *, actor: User | None = None) -> None:
    """Halt one agent. With no actor, the halt is the desk's own, and a person's takes its place."""
    with locks.account(agent) as agent:
        if not agent.halt_reason or (actor and agent.halted_itself):
            locks.update(agent, halt_reason=reason, halted_itself=actor is None)
            events.record(agent, "agent.halted", reason, level=events.Level.ALARM, actor=actor)
            _cancel_approved(agent)


def resume(actor: User, agent: Agent | None = None) -> None:
    """Lift one agent's own halt, or with none named, the kill switch."""
    access.require(actor, Role.ADMIN, "resume trading", agent)
    if agent is None:
        access.require_verified_if_live(actor, "resume trading", Agent.objects.all())
    if settings.POLY_KILL_SWITCH:
        raise Refused("POLY_KILL_SWITCH is set. Unset it and restart the desk.")
    store_noted_halts()
    with transaction.atomic():
        if agent is None:
            lifted, _ = KillSwitch.objects.all().delete()
        else:
            halted = Agent.objects.filter(pk=agent.pk).exclude(halt_reason="")
            lifted = halted.update(halt_reason="", halted_itself=False)
        if lifted:
            AgentGuard.objects.filter(agent=agent).delete()
            events.record(agent, "agent.resumed", f"Resumed by {actor}.", actor=actor)
        elif agent and kill_switch():
            raise Refused(f"{agent} has no halt of its own: the whole desk is halted. Resume the desk.")


def _cancel_approved(agent: Agent) -> None:
    for trade in agent.trades.filter(status=TradeStatus.APPROVED):
        if reason := stops(trade):
            statuses.move(trade, TradeStatus.CANCELED, reason)
