"""The orders worker's side of a wallet request. Every step is safe to repeat after a crash."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Q

from agents.errors import DutchbookError
from agents.execution.wallet import allowances, tracking, wallet_requests
from agents.execution.wallet.wallet_requests import Kind, Status
from agents.messages.wallets import Allowance
from agents.models import Agent, StoredWallet, WalletRequest
from agents.platform import agent_state, clock, commands, events, leases, locks, venues
from agents.platform.leases import Lease, LeaseLost
from agents.venues.polymarket import admission
from agents.venues.polymarket.endpoints import Endpoints
from agents.venues.polymarket.transactions import Busy, Progress

if TYPE_CHECKING:
    from agents.venues.polymarket.signer import Signer


Lifecycle = Agent.Lifecycle


def run(request_id: int) -> None:
    row = WalletRequest.objects.filter(pk=request_id)
    if lease := leases.acquire(row, Q(status=Status.QUEUED, due_at__lte=clock.now())):
        request = row.get()
        try:
            if request.kind == Kind.CHECK_KEY:
                _check_key(request, lease)
            else:
                _approve(request, lease)
        except LeaseLost:
            return
        lease.release()


def _check_key(request: WalletRequest, lease: Lease) -> None:
    findings: dict[str, Any] = {}
    problem = ""
    try:
        signer = venues.signer_at(request.address)
        findings = {"kind": signer.kind, "can_transact": signer.can_transact}
        lease.renew()
        signer.refresh_balance()
        if request.agent and request.agent.lifecycle == Agent.Lifecycle.DISABLED:
            admission.require_allowed(Endpoints.from_settings())
        if request.agent is None:
            findings["may_only_close"] = signer.may_only_close()
    except DutchbookError as error:
        problem = str(error)
    with _writing(request, lease) as agent:
        status = Status.FAILED if problem else Status.DONE
        locks.update(request, status=status, status_reason=problem, findings=findings, due_at=None)
        if agent:
            if findings:
                StoredWallet.objects.filter(agent=agent).update(kind=findings["kind"])
            _note_key_check(agent, problem)


def _approve(request: WalletRequest, lease: Lease) -> None:
    """Send the request's approvals. Each sets a level and adds nothing, so a repeat does no harm."""
    try:
        signer = venues.signer_at(request.address)
        while request.grants:
            if not request.reference:
                _send(request, signer, lease)
            elif not _settle(request, lease):
                wallet_requests.look_again(request, tracking.POLL)
                return
        signer.refresh_balance()
    except Busy as busy:
        with _writing(request, lease) as agent:
            locks.update(request, status_reason=Allowance.RETRYING(reason=busy))
            wallet_requests.look_again(request, busy.wait)
            events.announce(agent, "agent.wallet")
        return
    except DutchbookError as error:
        status, message = Status.WAITING, Allowance.FAILED(request=request, reason=error)
    else:
        status, message = Status.DONE, Allowance.IN_EFFECT(request=request)
    with _writing(request, lease) as agent:
        is_done = status == Status.DONE
        locks.update(
            request, status=status, status_reason="" if is_done else message, reference="", due_at=None
        )
        level = events.Level.INFO if is_done else events.Level.WARNING
        events.record(agent, "agent.wallet", message, level=level)
        if agent and is_done:
            commands.request(agent, "update_approval")


def _send(request: WalletRequest, signer: "Signer", lease: Lease) -> None:
    permissions, level = venues.wallet_at(request.address).permissions(), allowances.level_of(request)
    left = [grant for grant in allowances.grants_of(request) if not permissions.satisfy(grant, level)]
    lease.renew()
    deadline = int((clock.now() + tracking.PATIENCE).timestamp())
    reference, sent = signer.approve(left, level, deadline) if left else ("", left)
    with _writing(request, lease):
        locks.update(
            request, grants=_names(left), sent_grants=_names(sent), reference=reference, sent_at=clock.now()
        )


def _settle(request: WalletRequest, lease: Lease) -> bool:
    """Strike off the grants that were sent, once they are confirmed. False until then."""

    def strike_off(progress: Progress) -> bool:
        if progress.confirmed:
            with _writing(request, lease) as agent:
                left = [name for name in request.grants if name not in request.sent_grants]
                locks.update(request, grants=left, reference="")
                events.announce(agent, "agent.wallet")
        return progress.confirmed

    return tracking.follow(request.address, request.reference, request.sent_at or clock.now(), strike_off)


@contextmanager
def _writing(request: WalletRequest, lease: Lease) -> Iterator[Agent | None]:
    with locks.account(request.agent) if request.agent else transaction.atomic() as agent:
        lease.renew()
        yield agent


def _names(grants: Sequence[object]) -> list[str]:
    return list(map(str, grants))


def _note_key_check(agent: Agent, problem: str) -> None:
    if problem:
        agent_state.advance(agent, Lifecycle.DISABLED, Lifecycle.DISABLED, problem)
    elif agent.lifecycle == Lifecycle.DISABLED:
        agent_state.advance(agent, Lifecycle.DISABLED, Lifecycle.WAITING_FUNDS)
        commands.request(agent, "hire")
