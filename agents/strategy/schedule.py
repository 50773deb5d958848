"""Decides when an agent's graph runs: on its interval, or when a person asks."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.messages.strategy import Hiring
from agents.models import Agent, AgentCommand
from agents.platform import clock, commands, dispatch, leases

# In cycles.
SYNC_EVERY = 5
REDEEM_EVERY = 10


def run_now(actor: User, agent: Agent) -> None:
    permissions.require(actor, Role.APPROVER, "run a cycle", agent)
    if not agent.is_running:
        raise Refused(Hiring.NOT_RUNNING(agent=agent, lifecycle=agent.lifecycle))
    commands.request(agent, "cycle")


def sync(actor: User, agent: Agent) -> None:
    permissions.require_role(actor, Role.APPROVER, "sync an agent", agent)
    commands.request(agent, "sync")


def update_approval(actor: User, agent: Agent) -> None:
    permissions.require(actor, Role.APPROVER, "check a wallet's allowances", agent)
    commands.request(agent, "update_approval")


@transaction.atomic
def end_cycle(agent_id: int) -> None:
    """Count the cycle, and make the next one due an interval from now."""
    row = Agent.objects.filter(pk=agent_id)
    row.update(cycles=F("cycles") + 1, last_poll_at=clock.now())
    agent = row.get()
    row.update(next_cycle_at=clock.now() + agent.interval if has_cycles_left(agent) else None)


def has_cycles_left(agent: Agent) -> bool:
    used_up = 0 < agent.max_iterations <= agent.cycles
    return agent.is_running and agent.continuous and not used_up


def request_due() -> None:
    """Queue what the agents are due: another try at stopping, a cycle, or a task that seems to be lost."""
    for stopping in Agent.objects.filter(commands=None, lifecycle=Agent.Lifecycle.STOPPING):
        commands.request(stopping, "fire")
    now = clock.now()
    _request_cycles(now)
    _resend_lost(now)


def _request_cycles(now: datetime) -> None:
    """Queue one cycle for each agent that is due, however late it is."""
    due = Agent.objects.running().filter(next_cycle_at__lte=now)
    # A stream of looks must not put the cycle off.
    for agent in due.exclude(pk__in=AgentCommand.objects.exclude(name="look").values("agent")):
        # Moving the time on claims it, so that two sweeps cannot both start this cycle.
        with transaction.atomic():
            row = Agent.objects.filter(pk=agent.pk, next_cycle_at=agent.next_cycle_at)
            if row.update(next_cycle_at=now + agent.interval):
                commands.request(agent, "cycle")


def _resend_lost(now: datetime) -> None:
    unattended = Agent.objects.filter(leases.unheld())
    lost = AgentCommand.objects.filter(agent__in=unattended, queued_at__lte=now - commands.PATIENCE)
    for agent_id in set(lost.values_list("agent_id", flat=True)):
        AgentCommand.objects.filter(agent=agent_id).update(queued_at=now)
        dispatch.after_commit("run_agent", agent_id=agent_id)
