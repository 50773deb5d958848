"""The panel as a graph: seats speak in turn, vote all at once, and the host counts."""

from collections.abc import Iterator
from typing import Any, TypedDict, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from agents.llm import ChatError, Endpoint
from agents.panel import behaviours, host
from agents.panel.settings import Settings
from agents.panel.state import Setup, Speech, State, View, Vote, seated


class BallotPaper(TypedDict):
    phase_id: int
    mode: str
    view: View


class Panel:
    def __init__(
        self,
        settings: Settings,
        endpoint: Endpoint | None = None,
        saver: BaseCheckpointSaver[Any] | None = None,
    ) -> None:
        self.settings = settings
        self._behaviours = {mode: build(settings, endpoint) for mode, build in behaviours.REGISTRY.items()}
        graph = StateGraph(State)
        graph.add_node("open", host.open_review)
        graph.add_node("speak", self._speak)
        graph.add_node("call_vote", host.call_vote)
        graph.add_node("vote", self._vote, input_schema=BallotPaper)
        graph.add_node("count", self._count)
        graph.add_node("fall_back", host.fall_back)
        graph.add_edge(START, "open")
        graph.add_edge("open", "speak")
        graph.add_conditional_edges("speak", _after_a_speech, ["speak", "call_vote", "fall_back"])
        graph.add_conditional_edges("call_vote", _hand_out_papers, ["vote"])
        graph.add_edge("vote", "count")
        graph.add_conditional_edges("count", _after_the_count, ["speak", "fall_back", END])
        graph.add_edge("fall_back", "speak")
        self._graph = graph.compile(checkpointer=saver)

    def steps(self, setup: Setup, thread: str = "") -> Iterator[State]:
        """The state after each step. A thread that has a checkpoint goes on from there."""
        config = RunnableConfig(
            configurable={"thread_id": thread},
            recursion_limit=(len(setup["secrets"]) + 4) * (self.settings.rounds + 1) + 2,
            max_concurrency=self.settings.votes_at_once,
        )
        saved = self._graph.get_state(config).values if self._graph.checkpointer else {}
        start = None if saved else State(setup=setup)
        options: dict[str, Any] = {"durability": "sync"} if self._graph.checkpointer else {}
        for state in self._graph.stream(start, config, stream_mode="values", **options):
            if "seats" in state:
                yield cast(State, state)

    def run(self, setup: Setup) -> State:
        *_, last = self.steps(setup)
        return last

    def _speak(self, state: State) -> State:
        seat = host.next_speaker(state)
        assert seat
        mode, view = host.mode_of(state, seat), host.view_of(state, seat)
        try:
            said = self._behaviours[mode].speak(view)
        except ChatError as error:
            return State(failures=[str(error)])
        speech = Speech(
            round=state["round"],
            phase_id=state["phase_id"],
            seat=seat,
            mode=mode,
            text=said.text,
            recital=list(said.recital or ()),
        )
        return State(speeches=[speech], mindsets={seat: said.mindset})

    def _vote(self, state: BallotPaper) -> State:
        view = state["view"]
        seat = view["seat"]
        try:
            choice = self._behaviours[state["mode"]].vote(view)
        except ChatError as error:
            return State(failures=[str(error)])
        vote = Vote(
            round=view["round"],
            phase_id=state["phase_id"],
            seat=seat,
            target=choice.target,
            reason=choice.reason,
        )
        return State(votes={seat: vote}, mindsets={seat: choice.mindset})

    def _count(self, state: State) -> State:
        return State() if host.has_just_failed(state) else host.count(state, self.settings.rounds)


def _after_a_speech(state: State) -> str:
    if host.has_just_failed(state):
        return "fall_back"
    return "speak" if host.next_speaker(state) else "call_vote"


def _hand_out_papers(state: State) -> list[Send]:
    papers = (
        BallotPaper(
            phase_id=state["phase_id"], mode=host.mode_of(state, seat), view=host.view_of(state, seat)
        )
        for seat in seated(state)
    )
    return [Send("vote", paper) for paper in papers]


def _after_the_count(state: State) -> str:
    if host.has_just_failed(state):
        return "fall_back"
    return END if state["phase"] == "ended" else "speak"
