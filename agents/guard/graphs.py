"""The guard as a LangGraph node. LangGraph is imported late, as a plain Guard has no need of it."""

import copy
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints

# MessagesState is of this kind, and a class cannot inherit from both kinds.
from typing_extensions import TypedDict

from agents.guard.scoring import Guard
from agents.guard.steps import GuardError, Outcome, Step

if TYPE_CHECKING:
    from langgraph.graph import StateGraph
    from langgraph.graph.state import CompiledStateGraph

    Builder = StateGraph[Any, Any, Any, Any]
    Compiled = CompiledStateGraph[Any, Any, Any, Any]


def _newest(old: object, new: object) -> object:
    """The reducer that keeps the newest value, so that guards can run on parallel branches."""
    return new


class GuardState(TypedDict, total=False):
    loop_score: Annotated[float, _newest]
    nudge_count: Annotated[int, _newest]
    should_stop: Annotated[bool, _newest]
    stop_reason: Annotated[str, _newest]
    # In the state, so that each thread has its own, a checkpoint keeps it, and all guards share it.
    loop_memory: Annotated[dict[str, Any], _newest]


def reset() -> GuardState:
    """The update that makes a thread's guards forget everything."""
    return {"loop_score": 0.0, "nudge_count": 0, "should_stop": False, "stop_reason": "", "loop_memory": {}}


class GuardNode:
    """Judges the newest step in `messages`. The options are those of Guard."""

    def __init__(self, *, state_payload: Callable[[Any], object] | None = None, **options: Any) -> None:
        Guard(**options)  # A bad option fails now, and not in the middle of a run.
        self._state_payload = state_payload
        self._options = options

    def __call__(self, state: Any) -> dict[str, Any]:
        from langchain_core.messages import SystemMessage

        values = state if isinstance(state, Mapping) else vars(state)
        guard = Guard(**self._options, memory=values.get("loop_memory"))
        # Wrapped, because a payload of None is still a state.
        payload = [self._state_payload(state)] if self._state_payload else None
        step = _newest_step(guard, values["messages"], payload, named="agent_id" in self._options)
        if step is None:
            return {}
        verdict = guard.on_step(step)
        return {
            "loop_score": verdict.loop_score,
            "nudge_count": verdict.nudge_count,
            "should_stop": verdict.should_stop,
            "stop_reason": verdict.stop_reason,
            "loop_memory": guard.dump(),
            **({"messages": [SystemMessage(verdict.nudge)]} if verdict.nudge else {}),
        }


def add_guard_to_graph(
    builder: "Builder",
    after_node: str = "tools",
    before_node: str = "agent",
    *,
    name: str = "loop_guard",
    **options: Any,
) -> "Builder":
    """Put a guard on the way from one node to another. Call it once the graph has its edges."""
    from langgraph.graph import END

    _check(builder, after_node, before_node, name)
    node = GuardNode(**options)
    _divert(builder, after_node, before_node, name)
    builder.add_node(name, node, input_schema=_widened(builder, builder.state_schema))
    builder.input_schema = _widened(builder, builder.input_schema)
    builder.output_schema = _widened(builder, builder.output_schema)
    ways: dict[Hashable, str] = {False: before_node, True: END}
    return builder.add_conditional_edges(name, lambda state: bool(state.get("should_stop")), ways)


def create_guarded_graph(
    factory: Callable[[], "Builder | Compiled"], *, checkpointer: Any = None, **options: Any
) -> "Compiled":
    """The factory's graph, guarded and compiled. The options are those of `add_guard_to_graph`."""
    from langgraph.graph import StateGraph

    made = factory()
    if isinstance(made, StateGraph):
        return add_guard_to_graph(_copied(made), **options).compile(checkpointer)
    guarded = add_guard_to_graph(_copied(made.builder), **options).compile(
        made.checkpointer if checkpointer is None else checkpointer,
        cache=made.cache,
        store=made.store,
        interrupt_before=made.interrupt_before_nodes,  # type: ignore[arg-type]
        interrupt_after=made.interrupt_after_nodes,  # type: ignore[arg-type]
        name=made.name,
    )
    return guarded.with_config(made.config)


def _newest_step(guard: Guard, messages: Sequence[Any], state: object, *, named: bool) -> Step | None:
    """The newest step in the messages.

    Calls made together are one step, or a guard could nudge and stop before the model had a turn.
    """
    from langchain_core.messages import convert_to_messages

    spoken = [message for message in convert_to_messages(messages) if message.type != "system"]
    results = list(takewhile(lambda message: message.type == "tool", reversed(spoken)))[::-1]
    if len(results) == len(spoken):
        return None
    said = spoken[-len(results) - 1]
    shared: dict[str, Any] = {"thought": said.text, "state": state, "agent_id": None if named else said.name}
    calls = getattr(said, "tool_calls", None)
    if not calls:
        return guard.record("", said.text, **shared)
    outcomes = {
        Outcome.ERROR if getattr(result, "status", "") == "error" else Outcome.of(result.content)
        for result in results
    }
    return guard.record(
        "+".join(call["name"] for call in calls),
        calls[0]["args"] if len(calls) == 1 else [call["args"] for call in calls],
        results[0].content if len(results) == 1 else [result.content for result in results],
        outcome=next((outcome for outcome in Outcome if outcome in outcomes), Outcome.SUCCESS),
        **shared,
    )


def _check(builder: "Builder", after_node: str, before_node: str, name: str) -> None:
    for node in (after_node, before_node):
        if node not in builder.nodes:
            raise GuardError(f'The graph has no node "{node}". It has: {", ".join(builder.nodes)}.')
    if name in builder.nodes:
        raise GuardError(f'The graph already has a node "{name}". Give each guard a name of its own.')
    if "messages" not in builder.channels:
        raise GuardError('The graph\'s state has no "messages". Call Guard.on_step from a node of your own.')


def _divert(builder: "Builder", source: str, target: str, guard: str) -> None:
    """Replace the graph's edge with one through the guard.

    The old way must go: left in place, it would run the target whatever the guard said.
    """
    branches = builder.branches[source]
    if builder.nodes[source].ends or any(branch.ends is None for branch in branches.values()):
        raise GuardError(
            f'"{source}" chooses its next node in code, which could bypass the guard. '
            "Give its conditional edges a path map, or route to a GuardNode yourself."
        )
    leading = {key: branch for key, branch in branches.items() if target in (branch.ends or {}).values()}
    has_other_ways = branches or any(start == source for start, _ in builder.edges)
    if (source, target) in builder.edges or not has_other_ways:
        builder.edges.discard((source, target))
        builder.add_edge(source, guard)
    elif not leading:
        raise GuardError(
            f'No edge leads from "{source}" to "{target}", so there is nowhere to put the guard.'
        )
    for key, branch in leading.items():
        ends = {label: guard if end == target else end for label, end in (branch.ends or {}).items()}
        branches[key] = branch._replace(ends=ends)


def _widened(builder: "Builder", schema: type[Any]) -> type[Any]:
    """The schema with the guard's keys, so that a plain MessagesState graph accepts and reports them."""
    guarding = get_type_hints(GuardState, include_extras=True)
    declared = get_type_hints(builder.state_schema, include_extras=True)
    own = {
        key: hint
        for key, hint in get_type_hints(schema, include_extras=True).items()
        if key in builder.schemas[schema]
    }
    fields = own | {key: declared.get(key, hint) for key, hint in guarding.items()}
    widened: type[Any] = TypedDict(schema.__name__, fields, total=False)  # type: ignore[misc]
    builder._add_schema(widened)
    return widened


def _copied(builder: "Builder") -> "Builder":
    """Copy the graph, since a factory may hand out the same one twice."""
    twin = copy.copy(builder)
    for name in ("nodes", "edges", "channels", "managed", "schemas"):
        setattr(twin, name, copy.copy(getattr(builder, name)))
    twin.branches = defaultdict(dict, {node: dict(ways) for node, ways in builder.branches.items()})
    twin.compiled = False
    return twin
