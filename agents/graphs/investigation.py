"""The investigator's graph. The rows say where a run stands, so it survives even a lost checkpoint."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from agents.messages.strategy import Interrupted
from agents.models import Investigation, InvestigationStep
from agents.platform import checkpoints, leases
from agents.platform.leases import Lease, LeaseLost
from agents.research.investigator import runs, steps
from agents.research.investigator.steps import Stage

logger = logging.getLogger(__name__)

NODES_PER_STEP = 5


class State(TypedDict):
    """Ids and counters only. What was said is in the rows, and the model's key is in neither."""

    input: int
    history: list[int]
    # The run's final status, once it has one.
    outcome: str
    errors: int
    steps: int


@dataclass(frozen=True)
class Context:
    lease: Lease


def agent(state: State, runtime: Runtime[Context]) -> State:
    steps.think(_run(state), runtime.context.lease)
    return _state(state["input"])


def tool(state: State, runtime: Runtime[Context]) -> State:
    steps.use_tool(_step(state), runtime.context.lease)
    return _state(state["input"])


def human_critique(state: State) -> State:
    """Wait for a person. The resume carries nothing, as their decision is already in the database."""
    interrupt({"step": state["history"][-1]})
    return _state(state["input"])


def reflector(state: State, runtime: Runtime[Context]) -> State:
    steps.reflect(_step(state), runtime.context.lease)
    return _state(state["input"])


def guard(state: State, runtime: Runtime[Context]) -> State:
    steps.watch(_step(state), runtime.context.lease)
    return _state(state["input"])


def give_up(state: State, runtime: Runtime[Context]) -> State:
    if ending := steps.exhausted(_run(state)):
        steps.end(_run(state), runtime.context.lease, *ending)
    return _state(state["input"])


def router(state: State) -> str:
    if state["outcome"]:
        return END
    if state["history"] and (stage := _step(state).stage) != Stage.DONE:
        return stage
    return "give_up" if steps.exhausted(_run(state)) else "agent"


_WAYS = {
    START: ["agent", "tool", "human_critique", "reflector", "guard", "give_up"],
    "agent": ["tool", "reflector"],
    "tool": ["human_critique", "reflector", "guard"],
    "human_critique": ["human_critique", "reflector", "guard"],
    "reflector": ["guard"],
    "guard": ["agent", "give_up"],
    "give_up": [],
}


@cache
def graph() -> CompiledStateGraph[State, Context, State, State]:
    builder = StateGraph(State, context_schema=Context)
    nodes: list[Any] = [agent, tool, human_critique, reflector, guard, give_up]
    for node in nodes:
        builder.add_node(node)
    for source, targets in _WAYS.items():
        builder.add_conditional_edges(source, router, [*targets, END])
    return builder.compile(checkpointer=checkpoints.saver())


def run(investigation_id: int) -> None:
    """Take the run as far as it can go now. A second worker with the same task finds it leased."""
    row = Investigation.objects.filter(pk=investigation_id)
    lease = leases.acquire(row)
    if lease is None:
        return
    with suppress(LeaseLost), lease.kept_alive():
        try:
            _invoke(row.get(), lease)
        except LeaseLost:
            raise
        except Exception:
            # Not tried again by itself, as every try may be paid for.
            logger.exception("Investigation %s hit an error", investigation_id)
            steps.end(row.get(), lease, runs.Status.FAILED, Interrupted.INVESTIGATION())
    if row.exclude(finished_at=None).exists():
        checkpoints.saver().delete_thread(_thread(investigation_id))
    lease.release()


def _invoke(run: Investigation, lease: Lease) -> None:
    thread = _thread(run.pk)
    limit = NODES_PER_STEP * (run.max_steps + 1)
    config: RunnableConfig = {"configurable": {"thread_id": thread}, "recursion_limit": limit}
    state, saved = _state(run.pk), graph().get_state(config)
    is_paused_here = saved.interrupts and saved.values["history"] == state["history"]
    if is_paused_here and router(state) in ("reflector", "guard"):
        graph().invoke(Command(resume=True), config, context=Context(lease), durability="exit")
    elif not state["outcome"]:
        checkpoints.saver().delete_thread(thread)
        graph().invoke(state, config, context=Context(lease), durability="exit")


def _thread(investigation_id: int) -> str:
    return f"investigation-{investigation_id}"


def _state(investigation_id: int) -> State:
    run = Investigation.objects.get(pk=investigation_id)
    taken = dict(run.steps.values_list("pk", "failed"))
    return {
        "input": investigation_id,
        "history": list(taken),
        "outcome": run.status if run.finished_at else "",
        "errors": sum(taken.values()),
        "steps": len(taken),
    }


def _run(state: State) -> Investigation:
    return Investigation.objects.select_related("agent__feed").get(pk=state["input"])


def _step(state: State) -> InvestigationStep:
    return InvestigationStep.objects.select_related("investigation__agent__feed").get(pk=state["history"][-1])
