"""A trade's graph: wait for a person, price again, send the legs, and repair what fails.

Each trade has a thread of its own. Where to go next is read from its row, so a resume needs no
payload and a lost checkpoint loses nothing.
"""

import logging
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any, TypedDict

from django.db.models import Q
from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from agents.desk import clock, leases
from agents.desk.leases import Lease, LeaseLost
from agents.desk.sending import attention, execution, redemption, repair, repricing
from agents.desk.sending.execution import Settlement
from agents.desk.trading import decisions, statuses
from agents.graphs import checkpoints
from agents.models import Trade, TradeStatus
from agents.models.trades import UNFINISHED

logger = logging.getLogger(__name__)

RETRY = timedelta(seconds=5)
# How long a half-built basket waits for another worker, if its own dies.
LEASE = timedelta(seconds=9)
# A step for each leg of the largest basket, and then some.
MOST_STEPS = 2_000


class State(TypedDict, total=False):
    trade_id: int
    # What came of the last step.
    step: str


@dataclass(frozen=True)
class Context:
    lease: Lease


def await_approval(state: State) -> State:
    trade = _trade(state)
    decisions.expire_if_due(trade)
    trade.refresh_from_db(fields=["status"])
    if trade.status == TradeStatus.PENDING:
        if trade.expires_at:
            statuses.look_again(trade, trade.expires_at - clock.now())
        interrupt({"trade_id": trade.pk, "waiting_for": "approval"})
    return {}


def reprice(state: State, runtime: Runtime[Context]) -> State:
    trade = _trade(state)
    decisions.expire_if_due(trade)
    return {"step": "decided" if repricing.start(trade, runtime.context.lease) else "no prices"}


def send_leg(state: State, runtime: Runtime[Context]) -> State:
    return {"step": "sent" if execution.send_next_leg(_trade(state), runtime.context.lease) else "none left"}


def settle(state: State, runtime: Runtime[Context]) -> State:
    return {"step": execution.settle(_trade(state), runtime.context.lease).value}


def reflect(state: State, runtime: Runtime[Context]) -> State:
    repair.reflect(_trade(state), runtime.context.lease)
    return {}


def await_person(state: State, runtime: Runtime[Context]) -> State:
    if (trade := _trade(state)).status == TradeStatus.NEEDS_ATTENTION:
        attention.keep_watch(trade, runtime.context.lease)
    if by_status(state) == "await_person":
        interrupt({"trade_id": trade.pk, "waiting_for": "a choice"})
    return {}


def redeem(state: State, runtime: Runtime[Context]) -> State:
    redemption.redeem(_trade(state), runtime.context.lease)
    return {}


def by_status(state: State) -> str:
    status, kind = Trade.objects.values_list("status", "kind").get(pk=state["trade_id"])
    nodes: dict[str, str] = {
        TradeStatus.PENDING: "await_approval",
        TradeStatus.APPROVED: "reprice",
        TradeStatus.EXECUTING: "redeem" if kind == Trade.Kind.REDEEM else "send_leg",
        TradeStatus.NEEDS_ATTENTION: "await_person",
    }
    return nodes.get(status, END)


def after_reprice(state: State) -> str:
    return END if state["step"] == "no prices" else by_status(state)


def last_step(state: State) -> str:
    return state["step"]


@cache
def graph() -> CompiledStateGraph[State, Context, State, State]:
    builder = StateGraph(State, context_schema=Context)
    nodes: list[Any] = [await_approval, reprice, send_leg, settle, reflect, await_person, redeem]
    for node in nodes:
        builder.add_node(node)
    anywhere = ["await_approval", "reprice", "send_leg", "redeem", "await_person", END]
    for source in (START, "await_approval", "reflect", "await_person"):
        builder.add_conditional_edges(source, by_status, anywhere)
    builder.add_conditional_edges("reprice", after_reprice, ["send_leg", "redeem", END])
    builder.add_conditional_edges("send_leg", last_step, {"sent": "send_leg", "none left": "settle"})
    builder.add_conditional_edges(
        "settle",
        last_step,
        {
            Settlement.FINAL.value: "reflect",
            Settlement.MATCHED.value: "send_leg",
            Settlement.OVERDUE.value: "await_person",
            Settlement.WAITING.value: END,
        },
    )
    builder.add_edge("redeem", END)
    return builder.compile(checkpointer=checkpoints.saver())


def run(trade_id: int) -> None:
    """Take the trade as far as it can go now. A second worker with the same task finds it leased."""
    row = Trade.objects.filter(pk=trade_id)
    # Reading first spares a repeated task the write, which on SQLite would hold up every other.
    while (trade := row.first()) and not trade.is_finished and (lease := _claim(trade)):
        try:
            with lease.kept_alive():
                _invoke(trade_id, lease)
        except LeaseLost:
            return
        except Exception:
            logger.exception("Trade %s hit an error, and will be tried again", trade_id)
            row.filter(lease_token=lease.token).update(due_at=clock.now() + RETRY)
            attention.report_fault(row.get())
        lease.release()
    if trade and trade.is_finished:
        checkpoints.saver().delete_thread(_thread(trade_id))
        execution.watch_void_orders(trade)
    elif trade and trade.status == TradeStatus.PENDING:
        # Outside the lease, so that an approval never waits for it.
        repricing.warm_up(trade)


def _claim(trade: Trade) -> Lease | None:
    if not any(moment and moment <= clock.now() for moment in (trade.due_at, trade.lease_until)):
        return None
    row = Trade.objects.filter(pk=trade.pk)
    return leases.acquire(row, Q(status__in=UNFINISHED), statuses.is_due(), length=LEASE, due_at=None)


def _thread(trade_id: int) -> str:
    return f"trade-{trade_id}"


def _invoke(trade_id: int, lease: Lease) -> None:
    thread = _thread(trade_id)
    config: RunnableConfig = {"configurable": {"thread_id": thread}, "recursion_limit": MOST_STEPS}
    state: State = {"trade_id": trade_id}
    saved = graph().get_state(config)
    # Only a wait that is over is resumed. Anything else starts afresh, so the thread never grows.
    if saved.interrupts and saved.next != (by_status(state),):
        result = graph().invoke(Command(resume=True), config, context=Context(lease), durability="exit")
    else:
        checkpoints.saver().delete_thread(thread)
        result = graph().invoke(state, config, context=Context(lease), durability="exit")
    if "__interrupt__" not in result:
        checkpoints.saver().delete_thread(thread)


def _trade(state: State) -> Trade:
    return Trade.objects.select_related("agent__feed", "position").get(pk=state["trade_id"])
