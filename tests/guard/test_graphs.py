import operator
from itertools import count
from typing import Annotated

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, tools_condition
from pydantic import BaseModel

from agents.guard import GuardError, GuardNode, GuardState, add_guard_to_graph, create_guarded_graph, reset

ASK = {"messages": [("user", "Find me boots")]}


def thread(name):
    return {"configurable": {"thread_id": name}}


def shop(
    results=lambda: "[]", *, turns=12, heeds=False, at_once=1, state=MessagesState, extra=None, back=True
):
    """The usual agent and ToolNode. The agent searches `turns` times after each question."""
    ids = count()

    def search(query: str) -> str:
        """Search the shop."""
        return results()

    def agent(now):
        messages = now["messages"] if isinstance(now, dict) else now.messages
        kinds = [message.type for message in reversed(messages)]
        if kinds[: kinds.index("human")].count("ai") >= turns or (heeds and kinds[0] == "system"):
            return {"messages": [AIMessage("Done.")]}
        calls = [{"name": "search", "args": {"query": "boots"}, "id": str(next(ids))} for _ in range(at_once)]
        return {"messages": [AIMessage("", tool_calls=calls)], **(extra(now) if extra else {})}

    builder = StateGraph(state)
    builder.add_node("agent", agent)
    builder.add_node("tools", ToolNode([search], handle_tool_errors=True))
    builder.add_edge(START, "agent")
    builder.add_conditional_edges("agent", tools_condition)
    return builder.add_edge("tools", "agent") if back else builder


def kinds(result):
    return [message.type for message in result["messages"]]


def test_a_standard_graph_is_nudged_then_stopped_and_reports_it():
    result = add_guard_to_graph(shop()).compile().invoke(ASK)
    assert kinds(result) == ["human", *["ai", "tool"] * 3, "system", "ai", "tool"]
    assert (result["loop_score"], result["nudge_count"], result["should_stop"]) == (7, 1, True)
    assert "stutter" in result["stop_reason"]


def test_an_agent_that_heeds_the_nudge_finishes():
    result = create_guarded_graph(lambda: shop(heeds=True)).invoke(ASK)
    assert (result["messages"][-1].text, result["should_stop"]) == ("Done.", False)


def test_a_run_without_tools_still_reports():
    result = create_guarded_graph(lambda: shop(turns=0)).invoke(ASK)
    assert (result["loop_score"], result["should_stop"], result["stop_reason"]) == (0, False, "")


def test_a_poller_whose_results_change_is_left_alone():
    progress = count()
    result = create_guarded_graph(lambda: shop(lambda: f"{next(progress)}% done")).invoke(ASK)
    assert (kinds(result).count("tool"), result["loop_score"]) == (12, 0)


def test_a_tool_that_raises_counts_as_an_error():
    result = create_guarded_graph(lambda: shop(lambda: 1 / 0)).invoke(ASK)
    assert "gave an error" in result["stop_reason"]


def test_the_old_edge_from_the_tools_to_the_agent_is_gone():
    edges = create_guarded_graph(shop).get_graph().edges
    assert [edge.target for edge in edges if edge.source == "tools"] == ["loop_guard"]


def test_a_conditional_way_back_is_guarded_too():
    builder = shop(back=False).add_conditional_edges("tools", lambda state: "on", {"on": "agent", "off": END})
    assert add_guard_to_graph(builder).compile().invoke(ASK)["should_stop"]


class Notes(MessagesState):
    notes: Annotated[list, operator.add]
    turn: int


def taking_notes(now):
    return {"notes": ["searched"], "turn": len(now["messages"])}


def test_appended_lists_are_not_duplicated():
    result = create_guarded_graph(lambda: shop(state=Notes, extra=taking_notes)).invoke(ASK)
    assert result["notes"] == ["searched"] * kinds(result).count("ai")


def test_growing_messages_and_counters_are_not_progress():
    assert create_guarded_graph(lambda: shop(state=Notes, extra=taking_notes)).invoke(ASK)["should_stop"]


def test_a_state_payload_defines_progress():
    graph = create_guarded_graph(
        lambda: shop(state=Notes, extra=taking_notes), state_payload=lambda state: state["notes"]
    )
    assert graph.invoke(ASK)["loop_score"] == 0


def test_threads_do_not_share_history():
    graph = create_guarded_graph(lambda: shop(turns=2), checkpointer=InMemorySaver())
    assert [graph.invoke(ASK, thread(name))["loop_score"] for name in "abc"] == [0, 0, 0]


def test_history_survives_a_restart(tmp_path):
    def run():
        with SqliteSaver.from_conn_string(str(tmp_path / "checkpoints")) as saver:
            return create_guarded_graph(lambda: shop(turns=2), checkpointer=saver).invoke(ASK, thread("a"))

    assert not run()["should_stop"]
    assert run()["should_stop"]


def test_reset_lets_a_stopped_thread_go_on():
    graph = create_guarded_graph(lambda: shop().compile(InMemorySaver()))
    graph.invoke(ASK, thread("a"))
    result = graph.invoke(ASK | reset(), thread("a"))
    assert (kinds(result).count("tool"), result["nudge_count"]) == (8, 1)


def test_a_factory_may_return_the_same_graph_twice():
    graph = shop().compile()
    for _ in range(2):
        assert create_guarded_graph(lambda: graph).invoke(ASK)["should_stop"]


def test_calls_made_together_are_one_step_so_the_model_sees_its_nudge():
    result = create_guarded_graph(lambda: shop(at_once=5, heeds=True)).invoke(ASK)
    assert (result["nudge_count"], result["should_stop"]) == (1, False)


def test_a_pydantic_state_can_be_guarded():
    class State(BaseModel):
        messages: Annotated[list, add_messages]

    assert create_guarded_graph(lambda: shop(state=State)).invoke(ASK)["should_stop"]


def test_a_state_may_declare_the_reports_itself():
    class State(MessagesState):
        loop_score: float
        should_stop: bool

    assert create_guarded_graph(lambda: shop(state=State)).invoke(ASK)["loop_score"] == 7


def test_the_node_can_be_wired_by_hand():
    class State(MessagesState, GuardState):
        pass

    builder = shop(state=State, back=False).add_node("watch", GuardNode(nudge_at=4, stop_at=9))
    builder.add_edge("tools", "watch")
    builder.add_conditional_edges("watch", lambda state: END if state["should_stop"] else "agent")
    assert kinds(builder.compile().invoke(ASK)).count("tool") == 5


def test_two_guards_see_a_ping_pong_across_the_graph():
    builder = StateGraph(MessagesState)
    builder.add_node("sales", lambda state: {"messages": [AIMessage("That is one for billing.")]})
    builder.add_node("billing", lambda state: {"messages": [AIMessage("Please ask sales.")]})
    builder.add_edge(START, "sales").add_edge("sales", "billing").add_edge("billing", "sales")
    for after, before in (("sales", "billing"), ("billing", "sales")):
        add_guard_to_graph(builder, after, before, name=f"{after}_guard", agent_id=after)
    result = builder.compile().invoke(ASK)
    assert result["nudge_count"] == 1
    assert "billing → sales → billing" in result["stop_reason"]


@pytest.mark.parametrize(
    ("build", "options", "words"),
    [
        (shop, {"after_node": "tool"}, 'no node "tool"'),
        (shop, {"before_node": "tools"}, "No edge leads"),
        (shop, {"nudge_at": 5}, "at most stop_at"),
        (lambda: add_guard_to_graph(shop()), {}, "a name of its own"),
        (lambda: shop(back=False).add_conditional_edges("tools", lambda state: "agent"), {}, "path map"),
    ],
)
def test_wiring_that_cannot_work_is_refused(build, options, words):
    with pytest.raises(GuardError, match=words):
        add_guard_to_graph(build(), **options)
