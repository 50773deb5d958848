"""A live agent's claim on its wallet, and the part of the wallet's cash that it may use."""

from decimal import Decimal

from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Q

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.messages.wallets import Funding
from agents.models import CASH, Account, Agent, LedgerEntry, Rule, StoredWallet
from agents.money import CENT
from agents.platform import commands, events, locks, venues
from agents.portfolio import ledger
from agents.portfolio.ledger import Move
from agents.risk.rulebook import Rulebook
from agents.venues.polymarket.contracts import chain_id

STARTING_LIMITS = {"max_trade": Decimal(100), "max_exposure": Decimal(500)}
LARGEST_AMOUNT = Decimal(10**9)


def require_live_admin(actor: User, agent: Agent, action: str) -> None:
    permissions.require(actor, Role.ADMIN, action, agent)
    require_live(agent)


def require_live(agent: Agent) -> None:
    if not agent.is_live:
        raise Refused(Funding.PAPER(agent=agent))


def configured_address() -> str:
    """The address of the wallet that the settings name."""
    if not settings.POLY_FUNDER_ADDRESS:
        raise Refused(Funding.NO_ADDRESS())
    return venues.wallet_at(settings.POLY_FUNDER_ADDRESS).address


def require_dollars(amount: Decimal, what: str) -> None:
    if not (amount.is_finite() and 1 <= amount <= LARGEST_AMOUNT and amount == amount.quantize(CENT)):
        raise Refused(Funding.BAD_AMOUNT(what=what, most=LARGEST_AMOUNT))


def claim(agent: Agent, address: str) -> None:
    """Bind the wallet to this agent alone. A fired agent keeps its wallet, as its positions are in it."""
    others = Agent.objects.filter(wallet_address__iexact=address).exclude(pk=agent.pk)
    other = others.exclude(Q(lifecycle=Agent.Lifecycle.STOPPED) & Q(entries=None)).first()
    if other:
        raise Refused(Funding.WALLET_TAKEN(address=address, other=other))
    try:
        with transaction.atomic():
            # Those that are left were fired before they opened an account.
            others.filter(lifecycle=Agent.Lifecycle.STOPPED).update(wallet_address="")
            locks.update(agent, wallet_address=address, chain_id=chain_id())
    except IntegrityError:
        raise Refused(Funding.WALLET_JUST_TAKEN(address=address)) from None
    StoredWallet.objects.get_or_create(agent=agent)


def open_account(agent: Agent) -> None:
    """Book all that the wallet holds as external, and then hand the agent its allocation."""
    wallet = venues.wallet_of(agent)
    if (cash := wallet.balances([])[CASH]) < agent.capital:
        raise Refused(Funding.TOO_LITTLE(cash=cash, capital=agent.capital))
    balances = wallet.balances(venues.listed_tokens(agent))
    with locks.account(agent) as agent:
        if agent.entries.exists():
            return
        moves = [Move(Account.VENUE, Account.EXTERNAL, amount, asset) for asset, amount in balances.items()]
        ledger.post(agent, LedgerEntry.Kind.ADJUSTMENT, moves, memo="Opening balances")
        _move_capital(agent, agent.capital, "Opening allocation")
        limits = _set_starting_limits(agent)
        message = Funding.OPENED(
            capital=agent.capital,
            cash=balances[CASH],
            address=wallet.address,
            holdings=sum(map(bool, balances.values())) - 1,
            max_trade=limits["max_trade"],
            max_exposure=limits["max_exposure"],
        )
        events.record(agent, "agent.funded", message)


def allocate(actor: User, agent: Agent, amount: Decimal) -> None:
    """Set the capital that the agent has been given. The change is neither profit nor loss."""
    require_live_admin(actor, agent, "change an allocation")
    require_dollars(amount, "The allocation")
    with locks.account(agent) as agent:
        if agent.entries.exists():
            _move_capital(agent, amount + ledger.cash(agent)[Account.CAPITAL], f"Allocation by {actor}")
        elif agent.lifecycle == Agent.Lifecycle.WAITING_FUNDS:
            commands.request(agent, "hire")
        locks.update(agent, capital=amount)
        events.record(agent, "agent.funded", Funding.ALLOCATED(actor=actor, amount=amount), actor=actor)


def _move_capital(agent: Agent, amount: Decimal, memo: str) -> None:
    cash = ledger.cash(agent)
    if amount > cash[Account.EXTERNAL]:
        raise Refused(Funding.NOT_SPARE(amount=amount, spare=cash[Account.EXTERNAL]))
    if -amount > cash[Account.FREE]:
        raise Refused(Funding.NOT_FREE(amount=-amount, free=cash[Account.FREE]))
    kind = LedgerEntry.Kind.DEPOSIT if amount > 0 else LedgerEntry.Kind.WITHDRAWAL
    moves = [Move(Account.EXTERNAL, Account.VENUE, amount), Move(Account.CAPITAL, Account.FREE, amount)]
    ledger.post(agent, kind, moves, memo=memo)


def _set_starting_limits(agent: Agent) -> dict[str, Decimal]:
    """Give the agent its starting limits, never looser than the global rule, which they outrank."""
    values, limits = Rulebook(agent).in_force(), {}
    for name, start in STARTING_LIMITS.items():
        limits[name] = start if getattr(values, name) is None else min(start, getattr(values, name))
    note = {"note": "The limits that a live agent starts with."}
    Rule.objects.update_or_create(
        scope=Rule.Scope.GLOBAL, agent=agent, defaults=limits, create_defaults=limits | note
    )
    return limits
