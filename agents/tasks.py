"""Celery tasks. Each only names a row: the database says what there is to do.

LangGraph is slow to load and large, so a worker imports only the graphs that its queue runs.
"""

from celery import shared_task

from agents import log_context
from agents.execution import kill_switch, statuses
from agents.execution.wallet import key_requests, wallet_requests
from agents.ops import maintenance
from agents.ops.alerts import sending
from agents.platform import heartbeats, priority, rechecks
from agents.research import advance_reviews, review_runs
from agents.research.investigator import runs, searching
from agents.risk import attempts
from agents.strategy import lifecycle, loop_guard, schedule, waiting


@shared_task
def run_agent(*, agent_id: int) -> None:
    from agents.graphs import agent

    with log_context.about(agent=agent_id):
        agent.run(agent_id)


@shared_task
def run_trade(*, trade_id: int) -> None:
    from agents.graphs import trade

    with priority.yielding():
        trade.run(trade_id)


@shared_task
def run_wallet(*, request_id: int) -> None:
    key_requests.run(request_id)


@shared_task
def run_review(*, review_id: int) -> None:
    from agents.graphs import review

    review.run(review_id)


@shared_task
def run_slow_review(*, review_id: int) -> None:
    """Run a review under a name that is routed to the worker for models."""
    run_review(review_id=review_id)


@shared_task
def review_ahead() -> None:
    advance_reviews.request_some()


@shared_task
def recheck() -> None:
    waiting.recheck_changed_feeds()


@shared_task
def sweep() -> None:
    heartbeats.beat("cycles")
    schedule.request_due()
    rechecks.wake_due()
    attempts.wake_unjudged()
    review_runs.wake_due()
    lifecycle.wake_unfunded()


@shared_task
def sweep_orders() -> None:
    heartbeats.beat("orders")
    kill_switch.store_noted_halts()
    statuses.wake_due()
    wallet_requests.wake_due()


@shared_task
def sweep_slow() -> None:
    heartbeats.beat("slow")
    maintenance.run_due()


@shared_task
def send_alerts() -> None:
    sending.send_due()


@shared_task
def guard_agent(*, agent_id: int) -> None:
    loop_guard.judge(agent_id)


@shared_task
def run_investigation(*, investigation_id: int) -> None:
    from agents.graphs import investigation

    investigation.run(investigation_id)


@shared_task
def sweep_investigations() -> None:
    runs.wake_due()
    runs.start_from_candidates()


@shared_task
def search_candidates() -> None:
    searching.search_all()
