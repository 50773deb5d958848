"""Asking an agent's graph to run, and deciding when it runs next."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from agents.desk import access, clock, dispatch, events, failures, leases, locks
from agents.desk.access import Role
from agents.desk.errors import Refused
from agents.models import Agent, AgentCommand, StoredFeed

# How long a task message is given to reach a worker before it is taken for lost.
PATIENCE = timedelta(seconds=5)


def request(agent: Agent, name: str) -> None:
    """Asking twice before the graph has started is the same as asking once."""
    command = AgentCommand(agent=agent, name=name, queued_at=clock.now())
    AgentCommand.objects.bulk_create([command], ignore_conflicts=True)
    dispatch.after_commit("run_agent", agent_id=agent.pk)


def run_now(actor: User, agent: Agent) -> None:
    access.require(actor, Role.APPROVER, "run a cycle", agent)
    if not agent.is_running:
        raise Refused(f"{agent} is {agent.lifecycle}, so it has no cycles to run. Hire it first.")
    request(agent, "cycle")


def sync(actor: User, agent: Agent) -> None:
    access.require_role(actor, Role.APPROVER, "sync an agent", agent)
    request(agent, "sync")


def update_approval(actor: User, agent: Agent) -> None:
    access.require(actor, Role.APPROVER, "check a wallet's allowances", agent)
    request(agent, "update_approval")


def wake_agents(feed: StoredFeed, command: str = "cycle") -> None:
    """A "look" weighs only the opportunities that are new to an agent, and leaves its schedule alone."""
    scheduled = feed.agents.filter(lifecycle=Agent.Lifecycle.RUNNING, next_cycle_at__isnull=False)
    for agent in scheduled.exclude(mode=Agent.Mode.MANUAL):
        request(agent, command)


def take_next(agent_id: int) -> AgentCommand | None:
    """The oldest command that is owed. Its row stays until it is done, so a crash runs it again."""
    owed = list(AgentCommand.objects.filter(agent=agent_id))
    if any(each.name == "cycle" for each in owed):
        # That cycle has yet to read the opportunities, so it will see all that a look would.
        AgentCommand.objects.filter(pk__in=[each.pk for each in owed if each.name == "look"]).delete()
        owed = [each for each in owed if each.name != "look"]
    if command := next(iter(owed), None):
        AgentCommand.objects.filter(pk=command.pk).update(started=True)
    return command


def finish(command: AgentCommand, state: dict[str, Any], lease: leases.Lease) -> None:
    """Publish the state that a run ended with. An error is logged when it first shows, not each cycle."""
    with locks.account(command.agent) as agent:
        lease.renew()
        for error in state.get("errors", ()):
            if error not in agent.last_run.get("errors", ()):
                events.record(agent, "cycle.failed", error, level=events.Level.WARNING)
        if command.name == "cycle":
            failures.note(failures.Kind.CYCLE, agent.pk, " ".join(state.get("errors", ())))
        locks.update(agent, last_run=state | {"at": clock.now().isoformat()})
        command.delete()
        events.announce(agent, "cycle.finished")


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
    """Start the cycles that are due, one each however late, and send again what seems to be lost."""
    now = clock.now()
    for idle in Agent.objects.filter(commands=None).filter(lifecycle=Agent.Lifecycle.STOPPING):
        request(idle, "fire")
    due = Agent.objects.filter(lifecycle=Agent.Lifecycle.RUNNING, next_cycle_at__lte=now)
    # A stream of looks must not put the cycle off.
    for agent in due.exclude(pk__in=AgentCommand.objects.exclude(name="look").values("agent")):
        # Moving the time on claims it, so that two sweeps cannot both start this cycle.
        with transaction.atomic():
            row = Agent.objects.filter(pk=agent.pk, next_cycle_at=agent.next_cycle_at)
            if row.update(next_cycle_at=now + agent.interval):
                request(agent, "cycle")
    unattended = Agent.objects.filter(leases.unheld())
    lost = AgentCommand.objects.filter(agent__in=unattended, queued_at__lte=now - PATIENCE)
    for agent_id in set(lost.values_list("agent_id", flat=True)):
        AgentCommand.objects.filter(agent=agent_id).update(queued_at=now)
        dispatch.after_commit("run_agent", agent_id=agent_id)
