"""A live agent's claim on its wallet, and the part of the wallet's cash that it may use."""

from decimal import Decimal

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Q

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.models import CASH, Account, Agent, LedgerEntry, Rule, StoredWallet
from agents.money import CENT, dollars
from agents.platform import commands, events, locks, venues
from agents.portfolio import ledger
from agents.portfolio.ledger import Move
from agents.risk.rulebook import Rulebook
from agents.venues.polymarket.contracts import chain_id

STARTING_LIMITS = {"max_trade": Decimal(100), "max_exposure": Decimal(500)}
LARGEST_AMOUNT = Decimal(10**9)
NO_ADDRESS = "Live funds need a wallet. Set POLY_FUNDER_ADDRESS and POLY_PRIVATE_KEY, and restart the desk."


def require_live_admin(actor: User, agent: Agent, action: str) -> None:
    permissions.require(actor, Role.ADMIN, action, agent)
    if not agent.is_live:
        raise Refused(f"{agent} trades paper funds, and has no wallet.")


def require_dollars(amount: Decimal, what: str) -> None:
    if not (amount.is_finite() and 1 <= amount <= LARGEST_AMOUNT and amount == amount.quantize(CENT)):
        raise Refused(f"{what} must be from $1 to {dollars(LARGEST_AMOUNT)}, in whole cents.")


def claim(agent: Agent, address: str) -> None:
    """One wallet, one ledger: even a fired agent keeps its wallet, because its positions are in it."""
    others = Agent.objects.filter(wallet_address__iexact=address).exclude(pk=agent.pk)
    other = others.exclude(Q(lifecycle=Agent.Lifecycle.STOPPED) & Q(entries=None)).first()
    taken = f"The wallet {address} already belongs to {other or 'another agent'}."
    if other:
        raise Refused(f"{taken} If that agent is not running, start it with `dutchbook agents hire {other}`.")
    try:
        with transaction.atomic():
            # Those that are left were fired before they opened an account.
            others.filter(lifecycle=Agent.Lifecycle.STOPPED).update(wallet_address="")
            locks.update(agent, wallet_address=address, chain_id=chain_id())
    except IntegrityError:
        raise Refused(taken) from None
    StoredWallet.objects.get_or_create(agent=agent)


def open_account(agent: Agent) -> None:
    """Book all that the wallet holds as external, and then hand the agent its allocation."""
    wallet = venues.wallet_of(agent)
    if (cash := wallet.balances([])[CASH]) < agent.capital:
        raise Refused(
            f"The wallet holds {dollars(cash)} in pUSD, and the allocation is {dollars(agent.capital)}. "
            "Deposit the rest, or lower the allocation."
        )
    balances = wallet.balances(venues.listed_tokens(agent))
    with locks.account(agent) as agent:
        if agent.entries.exists():
            return
        moves = [Move(Account.VENUE, Account.EXTERNAL, amount, asset) for asset, amount in balances.items()]
        ledger.post(agent, LedgerEntry.Kind.ADJUSTMENT, moves, memo="Opening balances")
        _move_capital(agent, agent.capital, "Opening allocation")
        limits = _start_small(agent)
        message = (
            f"Allocated {dollars(agent.capital)} of the {dollars(balances[CASH])} in {wallet.address}. "
            f"Holdings that were already there: {sum(map(bool, balances.values())) - 1}. "
            f"Its limits are {dollars(limits['max_trade'])} a trade "
            f"and {dollars(limits['max_exposure'])} in all."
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
        events.record(agent, "agent.funded", f"{actor} set the allocation to {dollars(amount)}.", actor=actor)


def _move_capital(agent: Agent, amount: Decimal, memo: str) -> None:
    cash = ledger.cash(agent)
    if amount > cash[Account.EXTERNAL]:
        raise Refused(
            f"That takes {dollars(amount)} more, and the wallet has {dollars(cash[Account.EXTERNAL])} "
            "to spare. Deposit the rest, and book the deposit first."
        )
    if -amount > cash[Account.FREE]:
        raise Refused(f"That takes back {dollars(-amount)}, and only {dollars(cash[Account.FREE])} is free.")
    kind = LedgerEntry.Kind.DEPOSIT if amount > 0 else LedgerEntry.Kind.WITHDRAWAL
    moves = [Move(Account.EXTERNAL, Account.VENUE, amount), Move(Account.CAPITAL, Account.FREE, amount)]
    ledger.post(agent, kind, moves, memo=memo)


def _start_small(agent: Agent) -> dict[str, Decimal]:
    """An agent's own rule outranks the global one, so it must not loosen what that already says."""
    terms, limits = Rulebook(agent).in_force(), {}
    for name, start in STARTING_LIMITS.items():
        limits[name] = start if getattr(terms, name) is None else min(start, getattr(terms, name))
    note = {"note": "The limits that a live agent starts with."}
    Rule.objects.update_or_create(
        scope=Rule.Scope.GLOBAL, agent=agent, defaults=limits, create_defaults=limits | note
    )
    return limits
