"""A trade's graph: wait for a person, price again, send the legs, and repair what fails.

Each trade has a thread of its own. Where to go next is read from its row, so a resume needs no
payload and a lost checkpoint loses nothing.
"""

import logging
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from agents import log_context
from agents.execution import attention, decisions, orders, redemption, repair, sending, starting, statuses
from agents.execution.sending import Settlement
from agents.models import Trade, TradeStatus
from agents.platform import checkpoints, clock, failures
from agents.platform.leases import Lease, LeaseLost
from agents.strategy import rolls
from agents.venues.feed import FeedError

logger = logging.getLogger(__name__)

RETRY = timedelta(seconds=5)
# A step for each leg of the largest basket, and then some.
MOST_STEPS = 2_000


class State(TypedDict, total=False):
    trade_id: int
    # What came of the last step.
    step: str


@dataclass
class Context:
    lease: Lease
    # The row as last seen. A node takes it, and gives it back only if it knows it to be current.
    current: Trade | None = None

    def look(self) -> Trade:
        self.current = self.current or self.lease.row.select_related("agent__feed").get()
        return self.current

    def trade(self) -> Trade:
        trade, self.current = self.look(), None
        return trade


def await_approval(state: State, runtime: Runtime[Context]) -> State:
    trade = decisions.expire_if_due(runtime.context.trade())
    if trade.status == TradeStatus.PENDING:
        if trade.expires_at:
            statuses.look_again(trade, trade.expires_at - clock.now())
        interrupt({"trade_id": trade.pk, "waiting_for": "approval"})
    runtime.context.current = trade
    return {}


def reprice(state: State, runtime: Runtime[Context]) -> State:
    context, trade = runtime.context, runtime.context.trade()
    decisions.expire_if_due(trade)
    try:
        is_decided = starting.start(trade, context.lease, only_renews=rolls.only_renews(trade))
    except FeedError as error:
        starting.postpone(trade, error)
        is_decided = False
    return {"step": "decided" if is_decided else "no prices"}


def send_legs(state: State, runtime: Runtime[Context]) -> State:
    was_sent = sending.send_next_batch(runtime.context.trade(), runtime.context.lease)
    return {"step": "sent" if was_sent else "none left"}


def settle(state: State, runtime: Runtime[Context]) -> State:
    return {"step": sending.settle(runtime.context.trade(), runtime.context.lease).value}


def reflect(state: State, runtime: Runtime[Context]) -> State:
    context, trade = runtime.context, runtime.context.trade()
    has_acted = repair.reflect(trade, context.lease)
    if has_acted and trade.kind == Trade.Kind.ROLL:
        rolls.reopen(context.look())
    return {"step": "acted" if has_acted else "waiting"}


def await_person(state: State, runtime: Runtime[Context]) -> State:
    if (trade := runtime.context.trade()).status == TradeStatus.NEEDS_ATTENTION:
        attention.refresh(trade, runtime.context.lease)
    if by_status(state, runtime) == "await_person":
        interrupt({"trade_id": trade.pk, "waiting_for": "a choice"})
    return {}


def redeem(state: State, runtime: Runtime[Context]) -> State:
    redemption.redeem(runtime.context.trade(), runtime.context.lease)
    return {}


def node_for(trade: Trade) -> str:
    nodes: dict[str, str] = {
        TradeStatus.PENDING: "await_approval",
        TradeStatus.APPROVED: "reprice",
        TradeStatus.EXECUTING: "redeem" if trade.kind == Trade.Kind.REDEEM else "send_legs",
        TradeStatus.NEEDS_ATTENTION: "await_person",
    }
    return nodes.get(trade.status, END)


def by_status(state: State, runtime: Runtime[Context]) -> str:
    return node_for(runtime.context.look())


def after_reprice(state: State, runtime: Runtime[Context]) -> str:
    return END if state["step"] == "no prices" else by_status(state, runtime)


def after_reflect(state: State, runtime: Runtime[Context]) -> str:
    return END if state["step"] == "waiting" else by_status(state, runtime)


def last_step(state: State) -> str:
    return state["step"]


@cache
def graph() -> CompiledStateGraph[State, Context, State, State]:
    builder = StateGraph(State, context_schema=Context)
    nodes: list[Any] = [await_approval, reprice, send_legs, settle, reflect, await_person, redeem]
    for node in nodes:
        builder.add_node(node)
    anywhere = ["await_approval", "reprice", "send_legs", "redeem", "await_person", END]
    for source in (START, "await_approval", "await_person"):
        builder.add_conditional_edges(source, by_status, anywhere)
    builder.add_conditional_edges("reflect", after_reflect, anywhere)
    builder.add_conditional_edges("reprice", after_reprice, ["send_legs", "redeem", END])
    builder.add_conditional_edges("send_legs", last_step, {"sent": "send_legs", "none left": "settle"})
    builder.add_conditional_edges(
        "settle",
        last_step,
        {
            Settlement.FINAL.value: "reflect",
            Settlement.MATCHED.value: "send_legs",
            Settlement.OVERDUE.value: "await_person",
            Settlement.WAITING.value: END,
        },
    )
    builder.add_edge("redeem", END)
    return builder.compile(checkpointer=checkpoints.saver())


def run(trade_id: int) -> None:
    """Take the trade as far as it can go now. A second worker with the same task finds it leased."""
    if trade := Trade.objects.filter(pk=trade_id).first():
        with log_context.about(agent=trade.agent_id, trade=trade_id):
            _advance(trade)


def _advance(trade: Trade) -> None:
    row = Trade.objects.filter(pk=trade.pk)
    while not trade.is_finished and (lease := statuses.claim(trade)):
        fault = ""
        try:
            with lease.kept_alive():
                _invoke(trade, lease)
        except LeaseLost:
            return
        except Exception as error:
            logger.exception("Trade %s hit an error, and will be tried again", trade.pk)
            row.filter(lease_token=lease.token).update(due_at=clock.now() + RETRY)
            attention.report_fault(row.get())
            fault = failures.describe(error)
        lease.release()
        failures.note(failures.Kind.TRADE, trade.pk, fault)
        trade = row.get()
    if trade.is_finished:
        checkpoints.saver().delete_thread(_thread(trade.pk))
        sending.follow_up(trade)
    elif trade.status == TradeStatus.NEEDS_ATTENTION:
        # Outside the lease, so that a person's choice never waits for the node.
        orders.read_receipts(trade)
    elif trade.status == TradeStatus.PENDING:
        # Outside the lease, so that an approval never waits for it.
        starting.warm_up(trade)


def _thread(trade_id: int) -> str:
    return f"trade-{trade_id}"


def _invoke(trade: Trade, lease: Lease) -> None:
    thread, context = _thread(trade.pk), Context(lease)
    config: RunnableConfig = {"configurable": {"thread_id": thread}, "recursion_limit": MOST_STEPS}
    state: State = {"trade_id": trade.pk}
    saved = graph().get_state(config)
    # Only a wait that is over is resumed. Anything else starts afresh, so the thread never grows.
    if saved.interrupts and saved.next != (node_for(trade),):
        graph().invoke(Command(resume=True), config, context=context, durability="exit")
    else:
        if saved.created_at:
            checkpoints.saver().delete_thread(thread)
        graph().invoke(state, config, context=context, durability="exit")
