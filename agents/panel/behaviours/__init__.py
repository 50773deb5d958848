"""How a seat speaks and votes, by mode."""

from collections.abc import Callable

from agents.llm import Endpoint
from agents.panel.behaviours.agent import Agent
from agents.panel.behaviours.turns import Behaviour
from agents.panel.behaviours.workflow import Workflow
from agents.panel.settings import AGENT, WORKFLOW, Settings

REGISTRY: dict[str, Callable[[Settings, Endpoint | None], Behaviour]] = {
    WORKFLOW: lambda settings, endpoint: Workflow(),
    AGENT: lambda settings, endpoint: Agent(settings.agent, endpoint),
}
