"""The queue of commands that each agent's graph has yet to run."""

from datetime import timedelta
from typing import Any

from agents import messages
from agents.models import Agent, AgentCommand, StoredFeed
from agents.platform import clock, dispatch, events, failures, leases, locks

# How long a task message is given to reach a worker before it is taken for lost.
PATIENCE = timedelta(seconds=5)


def request(agent: Agent, name: str) -> None:
    """Queue a command for an agent. Asking twice before it has started is the same as asking once."""
    command = AgentCommand(agent=agent, name=name, queued_at=clock.now())
    AgentCommand.objects.bulk_create([command], ignore_conflicts=True)
    dispatch.after_commit("run_agent", agent_id=agent.pk)


def wake_agents(feed: StoredFeed, command: str = "cycle", *, in_auto: bool = True) -> None:
    """Queue a command for each scheduled agent. A "look" weighs only opportunities new to it."""
    for agent in feed.agents.scheduled():
        if in_auto or agent.mode != Agent.Mode.AUTO:
            request(agent, command)


def take_next(agent_id: int) -> AgentCommand | None:
    """Start the oldest queued command. Its row stays until it is done, so a crash runs it again."""
    queued = list(AgentCommand.objects.filter(agent=agent_id))
    if any(each.name == "cycle" for each in queued):
        # That cycle has yet to read the opportunities, so it will see all that a look would.
        AgentCommand.objects.filter(pk__in=[each.pk for each in queued if each.name == "look"]).delete()
        queued = [each for each in queued if each.name != "look"]
    if command := next(iter(queued), None):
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
            failures.note(failures.Kind.CYCLE, agent.pk, messages.join(*state.get("errors", ())))
        locks.update(agent, last_run=state | {"at": clock.now().isoformat()})
        command.delete()
        events.announce(agent, "cycle.finished")
