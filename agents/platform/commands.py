"""The queue of commands that each agent's graph is owed."""

from datetime import timedelta
from typing import Any

from agents.models import Agent, AgentCommand, StoredFeed
from agents.platform import clock, dispatch, events, failures, leases, locks

# How long a task message is given to reach a worker before it is taken for lost.
PATIENCE = timedelta(seconds=5)


def request(agent: Agent, name: str) -> None:
    """Asking twice before the graph has started is the same as asking once."""
    command = AgentCommand(agent=agent, name=name, queued_at=clock.now())
    AgentCommand.objects.bulk_create([command], ignore_conflicts=True)
    dispatch.after_commit("run_agent", agent_id=agent.pk)


def wake_agents(feed: StoredFeed, command: str = "cycle") -> None:
    """A "look" weighs only the opportunities that are new to an agent, and leaves its schedule alone."""
    scheduled = feed.agents.running().filter(next_cycle_at__isnull=False)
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
