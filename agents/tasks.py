"""Celery tasks. Each only names a row: the database says what there is to do.

LangGraph is slow to load and large, so a worker imports only the graphs that its queue runs.
"""

from celery import shared_task

from agents import log_context, upkeep
from agents.desk import rechecks
from agents.desk.investigator import runs, searching
from agents.desk.live import key_work, wallet_requests
from agents.desk.operating import alerts, health
from agents.desk.policy import attempts, guarding, halting
from agents.desk.reviewing import sittings
from agents.desk.staffing import commands, lifecycle
from agents.desk.trading import statuses, waiting


@shared_task
def run_agent(*, agent_id: int) -> None:
    from agents.graphs import agent

    with log_context.about(agent=agent_id):
        agent.run(agent_id)


@shared_task
def run_trade(*, trade_id: int) -> None:
    from agents.graphs import trade

    trade.run(trade_id)


@shared_task
def run_wallet(*, request_id: int) -> None:
    key_work.run(request_id)


@shared_task
def run_review(*, review_id: int) -> None:
    from agents.graphs import review

    review.run(review_id)


@shared_task
def run_slow_review(*, review_id: int) -> None:
    """The same, under a name that is routed to the worker for models."""
    run_review(review_id=review_id)


@shared_task
def recheck() -> None:
    waiting.recheck_changed_feeds()


@shared_task
def sweep() -> None:
    health.beat("cycles")
    commands.request_due()
    rechecks.wake_due()
    attempts.wake_unjudged()
    sittings.wake_due()
    lifecycle.wake_unfunded()


@shared_task
def sweep_orders() -> None:
    health.beat("orders")
    halting.store_noted_halts()
    statuses.wake_due()
    wallet_requests.wake_due()


@shared_task
def sweep_slow() -> None:
    health.beat("slow")
    upkeep.run_due()


@shared_task
def send_alerts() -> None:
    alerts.send_due()


@shared_task
def guard_agent(*, agent_id: int) -> None:
    guarding.judge(agent_id)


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
