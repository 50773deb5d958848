"""An agent's graph. One entry dispatches hire, fire, sync, update_approval, cycle and look.

A look is a cycle cut short: it weighs only what is new, does no upkeep, and is not counted.
"""

import logging
import operator
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from agents.errors import DutchbookError
from agents.execution import syncing
from agents.models import Agent, AgentCommand
from agents.platform import checkpoints, commands, failures, leases
from agents.platform.leases import Lease, LeaseLost
from agents.strategy import cycles, lifecycle, schedule, waiting
from agents.strategy.cycles import Cycle
from agents.strategy.schedule import REDEEM_EVERY, SYNC_EVERY

logger = logging.getLogger(__name__)

TRADING = ("cycle", "look")


class Step(TypedDict):
    node: str
    ms: float


class PublicState(TypedDict, total=False):
    """All that leaves the graph, and so all that a page can show."""

    command: str
    path: Annotated[list[Step], operator.add]
    opportunities: int
    wanted: int
    queued: int
    errors: Annotated[list[str], operator.add]


class State(PublicState, total=False):
    agent_id: int
    # Whether the last node lets the run go on.
    proceed: bool


@dataclass
class Context:
    """What nodes share without checkpointing it: the lease, and the cycle's books."""

    lease: Lease
    cycle: Cycle
    command: str

    @property
    def agent(self) -> Agent:
        return self.cycle.agent


def check_credentials(context: Context) -> State:
    return {"proceed": lifecycle.check_credentials(context.agent)}


def bootstrap(context: Context) -> State:
    return {"proceed": lifecycle.bootstrap(context.agent), "command": "cycle"}


def stop(context: Context) -> State:
    lifecycle.stop(context.agent)
    return {}


def check_allowances(context: Context) -> State:
    lifecycle.catch_up(context.agent)
    if context.command == "cycle":
        waiting.recheck(context.agent)
    lifecycle.check_allowances(context.agent, context.command)
    return {}


def observe(context: Context) -> State:
    context.cycle = cycles.observe(context.agent, only_new=context.command == "look")
    return {"opportunities": len(context.cycle.groups)}


def solve(context: Context) -> State:
    cycles.solve(context.cycle)
    return {"wanted": len(context.cycle.wanted)}


def rank(context: Context) -> State:
    cycles.rank(context.cycle)
    return {}


def propose(context: Context) -> State:
    cycles.propose_conversions(context.cycle)
    cycles.review_holdings(context.cycle)
    cycles.propose(context.cycle)
    return {"queued": len(context.cycle.queued)}


def sync_positions(context: Context) -> State:
    syncing.sync(context.agent)
    return {}


def redeem(context: Context) -> State:
    if trade := cycles.redeem_resolved(context.agent):
        context.cycle.queued.append(trade)
    return {"queued": len(context.cycle.queued)}


def summarize(context: Context) -> State:
    schedule.end_cycle(context.agent.pk)
    return {}


def dispatch(state: State, runtime: Runtime[Context]) -> str:
    if state["command"] in TRADING:
        return "check_allowances" if runtime.context.agent.is_running else END
    entries = {"hire": "check_credentials", "fire": "stop", "update_approval": "check_allowances"}
    return entries.get(state["command"], "sync_positions")


def after_allowances(state: State, runtime: Runtime[Context]) -> str:
    if state["command"] not in TRADING:
        return END
    trades = state["proceed"] and runtime.context.agent.mode != Agent.Mode.MANUAL
    return "observe" if trades else upkeep(state, runtime)


def after_observing(state: State, runtime: Runtime[Context]) -> str:
    return "solve" if state["proceed"] else upkeep(state, runtime)


def upkeep(state: State, runtime: Runtime[Context]) -> str:
    if state["command"] == "look":
        return END
    agent = runtime.context.agent
    due = agent.sync_positions and (agent.cycles + 1) % SYNC_EVERY == 0
    return "sync_positions" if due else after_sync(state, runtime)


def after_sync(state: State, runtime: Runtime[Context]) -> str:
    if state["command"] != "cycle":
        return END
    agent = runtime.context.agent
    return "redeem" if agent.is_live or (agent.cycles + 1) % REDEEM_EVERY == 0 else "summarize"


def proceeds(state: State) -> bool:
    return state["proceed"]


# These write nothing, so the agent as the node before them saw it will do.
READ_ONLY = (solve, rank)


def _node(work: Callable[[Context], State]) -> Any:
    """Give the work a fresh agent and a live lease, time it, and turn a failed read into an error."""

    def node(state: State, runtime: Runtime[Context]) -> State:
        context, started = runtime.context, time.perf_counter()
        if state.get("path") and work not in READ_ONLY:
            context.cycle.agent = _agent(state["agent_id"])
        context.lease.keep(context.agent.lease_token, context.agent.lease_until)
        update: State
        try:
            update = {"proceed": True, **work(context)}
        except DutchbookError as error:
            update = {"proceed": False, "errors": [str(error)]}
        update["path"] = [Step(node=work.__name__, ms=round((time.perf_counter() - started) * 1000, 1))]
        return update

    return node


def builder() -> StateGraph[State, Context, State, PublicState]:
    graph = StateGraph(State, context_schema=Context, output_schema=PublicState)
    steps = (check_allowances, observe, solve, rank, propose, sync_positions, redeem, summarize)
    for work in (check_credentials, bootstrap, stop, *steps):
        graph.add_node(work.__name__, _node(work))
    closing = ["sync_positions", "redeem", "summarize", END]
    entries = ["check_credentials", "stop", "check_allowances", "sync_positions", END]
    graph.add_conditional_edges(START, dispatch, entries)
    graph.add_conditional_edges("check_credentials", proceeds, {True: "bootstrap", False: END})
    graph.add_conditional_edges("bootstrap", proceeds, {True: "check_allowances", False: END})
    graph.add_conditional_edges("check_allowances", after_allowances, ["observe", *closing])
    graph.add_conditional_edges("observe", after_observing, ["solve", *closing])
    graph.add_edge("solve", "rank").add_edge("rank", "propose")
    graph.add_conditional_edges("propose", upkeep, closing)
    graph.add_conditional_edges("sync_positions", after_sync, ["redeem", "summarize", END])
    return graph.add_edge("redeem", "summarize").add_edge("summarize", END).add_edge("stop", END)


@cache
def graph() -> CompiledStateGraph[State, Context, State, PublicState]:
    return builder().compile(checkpointer=checkpoints.saver())


def run(agent_id: int) -> None:
    """Run the agent's queued commands, one at a time."""
    # Asking again after the release catches a command whose own task found the lease taken.
    while AgentCommand.objects.filter(agent=agent_id).exists():
        lease = leases.acquire(Agent.objects.filter(pk=agent_id))
        if lease is None:
            return
        try:
            if command := commands.take_next(agent_id):
                commands.finish(command, _invoke(command, lease), lease)
        except LeaseLost:
            return
        lease.release()


def _invoke(command: AgentCommand, lease: Lease) -> dict[str, Any]:
    thread = f"agent-{command.agent_id}"
    config: RunnableConfig = {"configurable": {"thread_id": thread}}
    state: State = {"agent_id": command.agent_id, "command": command.name}
    context = Context(lease, Cycle(_agent(command.agent_id)), command.name)
    try:
        # A thread that is used again keeps growing its lists, so each run starts a clean one.
        checkpoints.saver().delete_thread(thread)
        return dict(graph().invoke(state, config, context=context, durability="exit"))
    except LeaseLost:
        raise
    except Exception as error:
        logger.exception("The %s of agent %s failed", command.name, command.agent_id)
        return {"command": command.name, "errors": [failures.describe(error)]}


def _agent(agent_id: int) -> Agent:
    return Agent.objects.select_related("feed").get(pk=agent_id)
