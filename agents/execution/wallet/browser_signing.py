"""Walking a plain wallet in a browser through an approval request. The server's key is not involved."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User

from agents.errors import Refused
from agents.execution.wallet import allowances, funding
from agents.execution.wallet.wallet_requests import Status
from agents.messages.wallets import Allowance
from agents.models import Agent, StoredWallet, WalletRequest
from agents.platform import clock, commands, events, venues
from agents.venues.polymarket.contracts import GRANTS_BY_NAME

PERMIT_LIFE = timedelta(minutes=30)


def next_step(actor: User, agent: Agent, request_id: int) -> dict[str, Any]:
    """The first grant that the chain does not show, as a permit to sign or a transaction to send."""
    from agents.venues.polymarket import calls, permits

    _require_plain_wallet(actor, agent)
    finished = agent.wallet_requests.filter(pk=request_id, grants=[]).exclude(status=Status.CANCELED)
    if finished.exists():
        return {"done": True}
    request, wallet = allowances.waiting_request(agent, request_id), venues.wallet_of(agent)
    permissions = wallet.permissions()
    left = [each for each in allowances.grants_of(request) if not permissions.satisfy(each, request.amount)]
    if not left:
        events.record(
            agent, "agent.wallet", Allowance.SIGNED_IN_BROWSER(actor=actor, id=request.id), actor=actor
        )
        commands.request(agent, "update_approval")
        return {"done": True}
    step = {"done": False, "grant": str(left[0]), "text": left[0].describe(request.amount)}
    if permit := permits.draft(wallet, left[0], request.amount, int((clock.now() + PERMIT_LIFE).timestamp())):
        return step | {"permit": permit}
    return step | {"transaction": _transaction(request, *calls.approve(left[0], request.amount))}


def permit_transaction(
    actor: User, agent: Agent, request_id: int, grant: str, deadline: int, signature: str
) -> dict[str, str]:
    """The transaction that submits a permit, once its signature proves to be the wallet's."""
    from agents.venues.polymarket import permits

    _require_plain_wallet(actor, agent)
    request = allowances.waiting_request(agent, request_id)
    is_asked = grant in request.grants and 0 < deadline < 2**63
    wallet = venues.wallet_of(agent)
    permit = permits.draft(wallet, GRANTS_BY_NAME[grant], request.amount, deadline) if is_asked else None
    if permit is None:
        raise Refused(Allowance.NO_SUCH_PERMIT(request=request))
    return _transaction(request, *permits.submission(permit, signature))


def _require_plain_wallet(actor: User, agent: Agent) -> None:
    funding.require_live_admin(actor, agent, "sign an approval")
    if not StoredWallet.objects.filter(agent=agent, kind=StoredWallet.Kind.PLAIN).exists():
        raise Refused(Allowance.NOT_A_PLAIN_WALLET())


def _transaction(request: WalletRequest, to: str, data: str) -> dict[str, str]:
    return {"from": request.address, "to": to, "data": data}
