"""Handing work to the orders worker, which alone holds the key."""

from datetime import timedelta

from django.db import transaction

from agents.models import Agent, WalletRequest
from agents.platform import clock, dispatch, leases, locks

Kind, Status = WalletRequest.Kind, WalletRequest.Status


@transaction.atomic
def check_key(address: str, agent: Agent | None = None) -> WalletRequest:
    """Ask whether the key is there and owns the wallet. That also refreshes the order book's view of it."""
    queued = (
        agent.wallet_requests.filter(kind=Kind.CHECK_KEY, status=Status.QUEUED).first() if agent else None
    )
    request = queued or WalletRequest.objects.create(
        agent=agent, address=address, kind=Kind.CHECK_KEY, status=Status.QUEUED, created_at=clock.now()
    )
    locks.update(request, address=address)
    queue(request)
    return request


def queue(request: WalletRequest) -> None:
    locks.update(request, status=Status.QUEUED, status_reason="", due_at=clock.now())
    dispatch.after_commit("run_wallet", request_id=request.pk)


def look_again(request: WalletRequest, after: timedelta) -> None:
    locks.update(request, due_at=clock.now() + after)


def wake_due() -> None:
    due = WalletRequest.objects.filter(leases.unheld(), status=Status.QUEUED, due_at__lte=clock.now())
    for request_id in due.values_list("pk", flat=True):
        dispatch.after_commit("run_wallet", request_id=request_id)
