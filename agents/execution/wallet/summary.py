"""A wallet as people see it: its state, and all its holdings and history, with the desk's part marked."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Sum

from agents.access import permissions
from agents.access.permissions import Role
from agents.execution.wallet import allowances, funding
from agents.models import CASH, Account, Agent, Fill, Holding, LedgerEntry, StoredWallet, WalletRequest
from agents.money import ZERO
from agents.portfolio import ledger, reconciliation
from agents.venues.polymarket import portfolio
from agents.venues.polymarket.contracts import GRANTS, LEAST_ALLOWANCE, UNLIMITED, Grant
from agents.venues.polymarket.endpoints import Endpoints

# The Data API rounds its sizes, so a smaller surplus than this is not a holding.
ROUNDING = Decimal("0.01")


@dataclass(frozen=True, slots=True)
class Held:
    token: str
    title: str
    outcome: str
    own: Decimal
    external: Decimal
    # Of all these shares, as the venue prices them. None where it does not say.
    value: Decimal | None
    redeemable: bool


@dataclass(frozen=True, slots=True)
class Moved:
    happened_at: datetime
    kind: str
    title: str
    outcome: str
    shares: Decimal | None
    price: Decimal | None
    amount: Decimal | None
    transaction: str
    external: bool


def state(agent: Agent) -> dict[str, Any]:
    """The wallet's state as last read. It asks nothing of the chain."""
    funding.require_live(agent)
    wallet = StoredWallet.objects.filter(agent=agent).first() or StoredWallet()
    cash, request = ledger.cash(agent), allowances.open_request(agent)
    expected = ledger.at_the_venue(agent).get(CASH, ZERO) + Decimal(agent.differences.get(CASH, 0))
    return {
        "agent": agent.name,
        "lifecycle": agent.lifecycle,
        "problem": agent.lifecycle_reason or agent.wallet_problem,
        "address": agent.wallet_address,
        "kind": wallet.kind,
        "kind_label": wallet.get_kind_display(),
        "checked_at": wallet.checked_at,
        "cash": wallet.cash,
        # What a new reading should show, where that is not `cash`.
        "expected_cash": None if wallet.cash in (None, expected) else expected,
        "allocation": agent.capital,
        "free_cash": cash[Account.FREE],
        "external_cash": cash[Account.EXTERNAL],
        "allowance": agent.allowance,
        "approval_amount": wallet.approval_amount,
        "relayed": wallet.is_relayed,
        "spending_cap": wallet.spending_cap,
        "chain_id": agent.chain_id,
        "converts": agent.converts,
        "grants": [
            _level(grant, Decimal(wallet.levels.get(str(grant), 0))) for grant in GRANTS if wallet.levels
        ],
        "request": request and _request(request),
        "short": agent.is_short,
        "differences": reconciliation.describe({key: Decimal(gap) for key, gap in agent.differences.items()}),
    }


def address_for(actor: User, agent: Agent | None) -> str:
    """The wallet to show: a live agent's own or, to an admin, the one that the settings name."""
    if agent and agent.wallet_address:
        permissions.require(actor, Role.VIEWER, "see a wallet", agent)
        return agent.wallet_address
    named = settings.POLY_USER_WALLET_ADDRESS or settings.POLY_FUNDER_ADDRESS
    return str(named or "") if permissions.role_of(actor) == Role.ADMIN else ""


def holdings(address: str) -> list[Held]:
    """What the Data API lists, and then what the desk has bought that it does not list yet."""
    own = Holding.objects.filter(position__agent__wallet_address__iexact=address, shares__gt=0)
    shares = dict(own.order_by().values_list("token").annotate(Sum("shares")))
    rows = []
    for listed in portfolio.holdings(Endpoints.from_settings(), address):
        mine = shares.pop(listed.token_id, ZERO)
        surplus = (listed.current_size or ZERO) - mine
        title, external = (
            listed.title or f"Token {listed.token_id}",
            surplus * (not mine or surplus >= ROUNDING),
        )
        value, redeemable = listed.current_value, bool(listed.redeemable)
        rows.append(Held(listed.token_id, title, listed.outcome or "", mine, external, value, redeemable))
    for holding in own.filter(token__in=shares).select_related("market"):
        if mine := shares.pop(holding.token, ZERO):
            market = holding.market.market
            label = market.label(holding.outcome.side)
            rows.append(Held(holding.token, market.question, label, mine, ZERO, None, holding.market.settled))
    return sorted(rows, key=lambda row: (not row.own, -(row.value or ZERO)))


def history(address: str, cursor: str = "") -> tuple[list[Moved], str]:
    """One page, newest first, and the cursor of the next."""
    page, cursor = portfolio.history(Endpoints.from_settings(), address, cursor)
    hashes = {row.transaction_hash.lower() for row in page if row.transaction_hash}
    fills = Fill.objects.filter(order__trade__agent__wallet_address__iexact=address, transaction__in=hashes)
    entries = LedgerEntry.objects.filter(agent__wallet_address__iexact=address, transaction__in=hashes)
    own = {*fills.values_list("transaction", flat=True), *entries.values_list("transaction", flat=True)}
    return [_moved(row, (row.transaction_hash or "").lower() not in own) for row in page], cursor


def _moved(row: portfolio.Activity, external: bool) -> Moved:
    is_trade = row.type == "TRADE"
    return Moved(
        happened_at=row.happened_at,
        kind=((is_trade and row.side) or row.type).lower().replace("_", " "),
        title=row.title or "",
        outcome=row.outcome or "",
        shares=row.size if is_trade else None,
        price=row.price if is_trade else None,
        amount=row.usdc_size,
        transaction=row.transaction_hash or "",
        external=external,
    )


def _level(grant: Grant, level: Decimal) -> dict[str, Any]:
    return {
        "name": str(grant),
        "given": level >= LEAST_ALLOWANCE,
        "amount": level if grant.is_cash and level < UNLIMITED else None,
        "unlimited": level >= UNLIMITED,
    }


def _request(request: WalletRequest) -> dict[str, Any]:
    steps = [
        {
            "text": grant.describe(allowances.level_of(request)),
            "contract": grant.token.address,
            "spender": grant.spender.address,
            "call": grant.as_call(allowances.level_of(request)),
        }
        for grant in allowances.grants_of(request)
    ]
    return {
        "id": request.pk,
        "status": request.status,
        "reason": request.status_reason,
        "amount": request.amount,
        "unlimited": request.unlimited,
        "automatic": request.asked_by_id is None,
        "steps": steps,
    }
