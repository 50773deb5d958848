"""Moves an agent along its lifecycle."""

from agents.messages.platform import AgentState
from agents.models import Agent
from agents.platform import events, locks


def advance(agent: Agent, source: Agent.Lifecycle, destination: Agent.Lifecycle, reason: str = "") -> Agent:
    with locks.account(agent) as agent:
        if agent.lifecycle == source and (source, agent.lifecycle_reason) != (destination, reason):
            locks.update(agent, lifecycle=destination, lifecycle_reason=reason)
            level = events.Level.WARNING if reason else events.Level.INFO
            message = AgentState.MOVED(agent=agent, state=destination.replace("-", " "), reason=reason)
            events.record(agent, f"agent.{destination}", message, level=level)
    return agent
