"""What a wallet lets the venue's contracts do, and the requests that ask for more. Nothing here signs."""

from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db.models import Max, Q

from agents.errors import NotFound, Refused
from agents.execution.wallet import funding, spending_cap, wallet_requests
from agents.execution.wallet.wallet_requests import Kind, Status
from agents.messages.wallets import Allowance
from agents.models import Agent, Fill, StoredWallet, WalletRequest
from agents.models.fields import to_json
from agents.money import ZERO, total
from agents.platform import clock, commands, events, locks, venues
from agents.risk.rulebook import Rulebook
from agents.venues.broker import BrokerError
from agents.venues.polymarket.contracts import GRANTS, GRANTS_BY_NAME, LEAST_ALLOWANCE, UNLIMITED, Grant

if TYPE_CHECKING:
    from agents.venues.polymarket.wallet import Permissions

# Purchases use up an allowance or a spending cap. A new one is asked for when this share of it is left.
LOW = Decimal("0.2")
# How long the last reading is trusted while the chain cannot be read.
STALE = timedelta(minutes=2)


def open_request(agent: Agent) -> WalletRequest | None:
    return agent.wallet_requests.open().filter(kind=Kind.APPROVE).first()


def grants_of(request: WalletRequest) -> list[Grant]:
    return [GRANTS_BY_NAME[name] for name in request.grants]


def level_of(request: WalletRequest) -> Decimal:
    """What the request sets each allowance to."""
    return UNLIMITED if request.unlimited else request.amount


def check(agent: Agent) -> None:
    """Read the approvals, halt or resume the agent by them, and keep its request up to date."""
    buys = Fill.objects.bought_by(agent)
    # The chain may not show these fills yet, nor any that come while it is being read.
    unsettled = Q(pk__gt=buys.aggregate(last=Max("pk"))["last"] or 0)
    unsettled |= Q(pk__in=list(buys.filter(status=Fill.Status.MATCHED).values_list("pk", flat=True)))
    try:
        permissions = venues.wallet_of(agent).permissions()
    except BrokerError as error:
        if not StoredWallet.objects.filter(agent=agent, checked_at__gt=clock.now() - STALE).exists():
            with locks.account(agent) as agent:
                _set_problem(agent, str(error))
        raise
    with locks.account(agent) as agent:
        allowance = permissions.allowance
        if allowance is not None:
            spent = total(fill.amount + fill.fee for fill in buys.filter(unsettled) if fill.stands)
            allowance = max(allowance - spent, ZERO)
        if agent.wallet.is_relayed:
            if agent.wallet.spending_cap is None:
                spending_cap.renew(agent, agent.wallet.approval_amount)
            left = spending_cap.left(agent)
            allowance = left if allowance is None else min(allowance, left)
        levels = to_json({str(grant): level for grant, level in permissions.levels.items()})
        if (levels, permissions.cash) != (agent.wallet.levels, agent.wallet.cash):
            events.announce(agent, "agent.wallet")
        locks.update(agent, allowance=allowance)
        locks.update(agent.wallet, levels=levels, cash=permissions.cash, checked_at=clock.now())
        _update_request(agent, permissions)
        _set_problem(agent, Allowance.LACKING() if permissions.missing else "")


def update(actor: User, agent: Agent, amount: Decimal | None = None) -> WalletRequest:
    """Ask for every allowance, or else the spending cap, to be set to this amount, higher or lower."""
    funding.require_live_admin(actor, agent, "ask for an approval")
    if amount is not None:
        funding.require_dollars(amount, "The approval amount")
    with locks.account(agent) as agent:
        if not agent.entries.exists():
            raise Refused(Allowance.NO_ACCOUNT(agent=agent, lifecycle=agent.lifecycle))
        wallet = agent.wallet
        wanted = [
            grant
            for grant, level in _levels(wallet).items()
            if not level or (grant.is_cash and not (wallet.is_relayed and level == UNLIMITED))
        ]
        request = _ask(agent, wanted, amount or wallet.approval_amount, actor)
        commands.request(agent, "update_approval")
    return request


def sign_on_server(actor: User, agent: Agent, request_id: int) -> WalletRequest:
    """Queue a request for the server's key. Its amount never changes, so its id binds what the admin saw."""
    funding.require_live_admin(actor, agent, "sign an approval")
    with locks.account(agent) as agent:
        request = waiting_request(agent, request_id)
        if request.unlimited:
            spending_cap.renew(agent, request.amount)
            # A new cap holds at once. The next reading raises this, as far as the chain allows.
            if agent.allowance is not None:
                locks.update(agent, allowance=min(agent.allowance, request.amount))
        _accept(agent, request)
        message = Allowance.SIGNING(actor=actor, request=_describe(request))
        events.record(agent, "agent.approving", message, actor=actor)
    return request


def withdraw(actor: User, agent: Agent, request_id: int) -> None:
    """Cancel a request. The agent does not ask again until it has a need that it does not have now."""
    funding.require_live_admin(actor, agent, "withdraw a request")
    with locks.account(agent) as agent:
        request = waiting_request(agent, request_id)
        locks.update(request, status=Status.CANCELED, findings={"declined": sorted(_needs(agent))})
        events.record(
            agent, "agent.wallet", Allowance.WITHDRAWN(actor=actor, request=_describe(request)), actor=actor
        )
        commands.request(agent, "update_approval")


def waiting_request(agent: Agent, request_id: int) -> WalletRequest:
    request = agent.wallet_requests.filter(kind=Kind.APPROVE, pk=request_id).first()
    if request is None:
        raise NotFound(Allowance.NO_REQUEST(agent=agent, request_id=request_id))
    if request.status != Status.WAITING:
        raise Refused(Allowance.NOT_WAITING(request=request, status=request.status))
    return request


def _update_request(agent: Agent, permissions: "Permissions") -> None:
    request = open_request(agent)
    amount = request.amount if request else agent.wallet.approval_amount
    least = _low(agent, amount)
    low = [grant for grant in GRANTS if grant.is_cash and permissions.levels[grant] < least]
    needed = [grant for grant in GRANTS if grant in low or grant in permissions.missing]
    if request is None:
        if _new_needs(agent):
            _ask(agent, needed, amount)
    elif request.status == Status.WAITING:
        left = [
            grant
            for grant in grants_of(request)
            if (not permissions.satisfy(grant, level_of(request)) if request.asked_by else grant in needed)
        ]
        if not set(needed) <= set(left) or request.unlimited != agent.wallet.is_relayed:
            _ask(agent, (grant for grant in GRANTS if grant in (*needed, *left)), amount, request.asked_by)
            return
        locks.update(request, grants=list(map(str, left)))
        # Only an admin's signature renews a cap.
        if not left and not (request.unlimited and (_is_cap_low(agent) or request.asked_by)):
            # Nothing is left to sign, but only the key's holder can tell the order book so.
            _accept(agent, request)


def _accept(agent: Agent, request: WalletRequest) -> None:
    """Hand a signed request to the key's holder. Only now is its amount the one to ask for next time."""
    locks.update(agent.wallet, approval_amount=request.amount)
    wallet_requests.queue(request)


def _needs(agent: Agent) -> set[str]:
    """Name all that was missing or running low at the last reading."""
    least, levels = _low(agent, agent.wallet.approval_amount), _levels(agent.wallet)
    return {
        *(f"{grant} missing" for grant, level in levels.items() if level < LEAST_ALLOWANCE),
        *(f"{grant} low" for grant, level in levels.items() if grant.is_cash and level < least),
        *(["cap low"] if _is_cap_low(agent) else []),
    }


def _new_needs(agent: Agent) -> set[str]:
    """The needs that no admin has declined. A declined one is forgotten once it has been met."""
    needs, last = _needs(agent), agent.wallet_requests.filter(kind=Kind.APPROVE).last()
    declined = set(last.findings.get("declined", ()) if last else ())
    if last and declined - needs:
        locks.update(last, findings={"declined": sorted(declined & needs)})
    return needs - declined


def _levels(wallet: StoredWallet) -> dict[Grant, Decimal]:
    return {grant: Decimal(wallet.levels.get(str(grant), 0)) for grant in GRANTS}


def _is_cap_low(agent: Agent) -> bool:
    cap = agent.wallet.spending_cap
    return cap is not None and spending_cap.left(agent) < _low(agent, cap)


def _low(agent: Agent, bound: Decimal) -> Decimal:
    """The level at which to ask for more. It leaves enough for a basket's repair allowance."""
    return min(bound, max(bound * LOW, 2 * Rulebook(agent).in_force().repair_allowance))


def _ask(agent: Agent, grants: Iterable[Grant], amount: Decimal, actor: User | None = None) -> WalletRequest:
    if earlier := open_request(agent):
        if earlier.status == Status.QUEUED:
            raise Refused(Allowance.BEING_SIGNED(request=earlier))
        locks.update(earlier, status=Status.CANCELED)
    request = agent.wallet_requests.create(
        address=agent.wallet_address,
        kind=Kind.APPROVE,
        status=Status.WAITING,
        amount=amount,
        unlimited=agent.wallet.is_relayed,
        grants=list(map(str, grants)),
        asked_by=actor,
        created_at=clock.now(),
    )
    message = Allowance.ASKED(who=actor or agent, request=_describe(request))
    events.record(agent, "agent.approval_asked", message, level=events.Level.WARNING, actor=actor)
    return request


def _describe(request: WalletRequest) -> str:
    parts = list(request.grants)
    if any(grant.is_cash for grant in grants_of(request)):
        parts.append(Allowance.UNLIMITED() if request.unlimited else Allowance.LIMITED(amount=request.amount))
    if request.unlimited:
        parts.append(Allowance.SPENDING_CAP(amount=request.amount))
    return Allowance.REQUEST(id=request.id, parts=parts)


def _set_problem(agent: Agent, problem: str) -> None:
    if problem and problem != agent.wallet_problem:
        events.record(agent, "agent.halted", problem, level=events.Level.ALARM)
    elif agent.wallet_problem and not problem:
        events.record(agent, "agent.resumed", Allowance.READY())
    locks.update(agent, wallet_problem=problem)
