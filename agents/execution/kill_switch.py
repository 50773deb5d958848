"""Halts and resumes the whole desk, or one agent."""

import logging

from django.conf import settings
from django.contrib.auth.models import User
from django.db import Error, transaction

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.execution import transitions
from agents.messages.strategy import Halting
from agents.models import Agent, AgentGuard, KillSwitch, TradeStatus
from agents.platform import clock, database, events, locks
from agents.risk import halt_notes, halts
from agents.text import one_line

logger = logging.getLogger(__name__)


def halt(actor: User, agent: Agent | None = None, reason: str = "") -> None:
    """Halt one agent, or with none named, the whole desk. It holds even if the database takes no write."""
    permissions.require_role(actor, Role.APPROVER, "halt trading", agent)
    text = wording(actor.username, reason)
    try:
        with database.impatient():
            _store_halt(actor, agent, text)
    except Error as error:
        logger.warning("The halt is kept in the home until the database takes it. %s", database.cause(error))
        halt_notes.write(text, agent_id=agent.pk if agent else None, actor_id=actor.pk)


def wording(who: str, reason: str) -> str:
    reason = one_line(reason.strip())
    return Halting.BY_PERSON_BECAUSE(who=who, reason=reason) if reason else Halting.BY_PERSON(who=who)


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
    permissions.require(actor, Role.ADMIN, "resume trading", agent)
    if agent is None:
        permissions.require_verified_if_live(actor, "resume trading", Agent.objects.all())
    if settings.POLY_KILL_SWITCH:
        raise Refused(Halting.SET_IN_ENVIRONMENT())
    store_noted_halts()
    with transaction.atomic():
        if agent is None:
            lifted, _ = KillSwitch.objects.all().delete()
        else:
            halted = Agent.objects.filter(pk=agent.pk).exclude(halt_reason="")
            lifted = halted.update(halt_reason="", halted_itself=False)
        if lifted:
            AgentGuard.objects.filter(agent=agent).delete()
            events.record(agent, "agent.resumed", Halting.RESUMED(actor=actor), actor=actor)
        elif agent and halts.why_desk_halted():
            raise Refused(Halting.WHOLE_DESK(agent=agent))


def _cancel_approved(agent: Agent) -> None:
    for trade in agent.trades.filter(status=TradeStatus.APPROVED):
        if reason := halts.stops(trade):
            transitions.cancel(trade, reason)
