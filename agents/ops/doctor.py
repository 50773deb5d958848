"""Checks all that live trading needs, without trading, and says how to put each failure right."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from django.conf import settings
from django.contrib.auth.models import User

from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import DutchbookError
from agents.execution.wallet import wallet_requests
from agents.models import Agent, AlertChannel, Failure, StoredWallet, WalletRequest
from agents.money import dollars
from agents.ops import health, telegram
from agents.platform import venues
from agents.portfolio import reconciliation
from agents.text import one_line
from agents.venues.polymarket import admission, portfolio
from agents.venues.polymarket.contracts import (
    GRANTS,
    MULTICALL,
    UNLIMITED,
    Contract,
    chain_id,
    describe_chain,
)
from agents.venues.polymarket.endpoints import Endpoints

if TYPE_CHECKING:
    from agents.venues.polymarket.wallet import Permissions, Wallet

# Tenths of a second to wait for the orders worker, which may have the SDK still to import.
KEY_PATIENCE = 400
MOST_CLOCK_ERROR = 5
# Enough POL for the approvals and some redemptions.
LEAST_GAS = 0.5
LONGEST_FINDING = 2000


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    status: Literal["ok", "skipped", "warning", "failed"]
    found: str
    fix: str = ""

    def as_text(self) -> str:
        fix = f"\n{'':<30}{self.fix}" if self.fix else ""
        return f"{self.status:<9}{self.check:<21}{one_line(self.found, LONGEST_FINDING)}{fix}"


def examine(actor: User, pause: Callable[[float], None] = time.sleep) -> Iterator[Finding]:
    """Run every check. With no wallet in the settings, it asks none of Polymarket's hosts."""
    permissions.require(actor, Role.ADMIN, "examine the wallet")
    if settings.TELEGRAM_TOKEN:
        yield from trying("chat", _chat())
    if not settings.POLY_FUNDER_ADDRESS:
        fix = "Paper trading needs none. To go live, set it to the wallet that your Polymarket profile shows."
        yield Finding("address", "failed", "POLY_FUNDER_ADDRESS is not set.", fix)
        return
    wallet, endpoints = venues.wallet_at(settings.POLY_FUNDER_ADDRESS), Endpoints.from_settings()
    yield Finding("address", "ok", wallet.address)
    yield from trying("location", _location(endpoints))
    yield from trying("clock", _clock(endpoints))
    key = _ask_for_key(wallet.address, pause)
    yield from _key(key)
    yield from trying("chain", _chain(wallet, key.findings if key else {}))
    yield from trying("data api", _data_api(endpoints, wallet), "warning")
    for agent in Agent.objects.filter(wallet_address=wallet.address).exclude(entries=None):
        yield from trying("ledger", _ledger(agent))


def trying(
    check: str, findings: Iterator[Finding], status: Literal["warning", "failed"] = "failed"
) -> Iterator[Finding]:
    """Turn an error into the check's finding. The desk's errors say what to do themselves."""
    try:
        yield from findings
    except DutchbookError as error:
        yield Finding(check, status, str(error))


def _chat() -> Iterator[Finding]:
    bot, chats = f"@{telegram.get_me().username}", AlertChannel.objects.chats().count()
    failing = Failure.objects.filter(kind=Failure.Kind.CHAT).first()
    if telegram.has_webhook():
        fix = "Give the desk a bot of its own, or call this one's deleteWebhook."
        yield Finding("chat", "failed", f"{bot} has a webhook, so it cannot be polled.", fix)
    elif not health.is_alive("chat"):
        fix = "Restart the desk, or run `dutchbook serve chat`."
        yield Finding("chat", "failed", f"Telegram knows {bot}, but the chat bot is not running.", fix)
    elif failing:
        yield Finding("chat", "failed", failing.cause)
    elif not chats:
        yield Finding("chat", "warning", f"{bot} has no linked chat.", "Link yours on the Alerts page.")
    else:
        yield Finding("chat", "ok", f"{bot} is listening. Linked chats: {chats}.")


def _location(endpoints: Endpoints) -> Iterator[Finding]:
    yield Finding("location", "ok", f"Polymarket allows trading from {admission.require_allowed(endpoints)}.")


def _clock(endpoints: Endpoints) -> Iterator[Finding]:
    error = abs(admission.venue_time(endpoints) - time.time())
    if error > MOST_CLOCK_ERROR:
        fix = "Signed requests carry the time. Switch on time synchronisation on this server."
        yield Finding("clock", "failed", f"This server's clock is {error:.0f} s from the order book's.", fix)
    else:
        yield Finding("clock", "ok", "The order book answers, and its clock agrees with this server's.")


def _ask_for_key(address: str, pause: Callable[[float], None]) -> WalletRequest | None:
    if not health.is_alive("orders"):
        return None
    request = wallet_requests.check_key(address)
    for _ in range(KEY_PATIENCE):
        pause(0.1)
        request.refresh_from_db()
        if request.status != WalletRequest.Status.QUEUED:
            return request
    return None


def _key(request: WalletRequest | None) -> Iterator[Finding]:
    if request is None:
        found = "Only the orders worker reads the key, and it does not answer."
        yield Finding("key", "failed", found, "Start the desk with `dutchbook up`, and run this beside it.")
    elif request.status == WalletRequest.Status.FAILED:
        yield Finding("key", "failed", request.status_reason, "Restart the desk after changing a setting.")
    else:
        yield Finding("key", "ok", "It owns the wallet, and the order book accepts its signature.")
        if request.findings["may_only_close"]:
            found = "Polymarket lets this account close positions, but not open them."
            yield Finding("account", "failed", found, "Only Polymarket's support can lift that.")


def _chain(wallet: "Wallet", key: dict[str, Any]) -> Iterator[Finding]:
    if settings.POLY_SANDBOX and (absent := _absent_contracts(wallet)):
        found = f"The sandbox has nothing at the address of: {', '.join(map(str, absent))}."
        yield Finding("contracts", "failed", found, f"Set {', '.join(each.setting for each in absent)}.")
        return
    permissions = wallet.permissions()
    found = f"The node is on {describe_chain(chain_id())}, and the venue's contracts answer."
    yield Finding("chain", "ok", found)
    if key.get("kind") == StoredWallet.Kind.PLAIN:
        yield from _plain_wallet(permissions)
    elif key:
        yield from _contract_wallet(wallet, str(StoredWallet.Kind(key["kind"]).label), key["can_transact"])
    if permissions.cash >= 1:
        yield Finding("cash", "ok", f"{dollars(permissions.cash)} in pUSD.")
    else:
        fix = "Deposit through Polymarket, which turns USDC into pUSD. The desk cannot use plain USDC."
        yield Finding("cash", "failed", f"The wallet holds {dollars(permissions.cash)} in pUSD.", fix)
    yield from _approvals(permissions)
    if key.get("kind") == StoredWallet.Kind.PLAIN:
        yield from _bounds(permissions)


def _absent_contracts(wallet: "Wallet") -> list[Contract]:
    used = dict.fromkeys(each for grant in GRANTS for each in (grant.token, grant.spender))
    return [each for each in (MULTICALL, *used) if not wallet.chain.has_code(each.address)]


def _plain_wallet(permissions: "Permissions") -> Iterator[Finding]:
    fix = "If orders are refused, use the deposit wallet of a Polymarket account instead."
    yield Finding("wallet type", "warning", "Plain wallet. Polymarket refuses new ones as traders.", fix)
    found = f"{permissions.gas:.3f} POL."
    if permissions.gas < LEAST_GAS:
        yield Finding("gas", "failed", found, f"Send the wallet at least {LEAST_GAS} POL, on Polygon.")
    else:
        yield Finding("gas", "ok", found)


def _contract_wallet(wallet: "Wallet", label: str, has_relayer_key: bool) -> Iterator[Finding]:
    if wallet.chain.has_code(wallet.address):
        yield Finding("wallet type", "ok", f"{label}.")
    else:
        fix = "Log in to Polymarket with this key and enable trading. The desk never deploys a wallet."
        yield Finding("wallet type", "failed", f"{label}, which is not yet deployed.", fix)
    if has_relayer_key:
        yield Finding("relayer", "ok", "A relayer key is set. Only a transaction can prove it.")
    else:
        fix = "Create a Relayer API key in Polymarket's settings, and set POLY_RELAYER_API_KEY."
        yield Finding("relayer", "failed", "Without a relayer key, the desk cannot approve or redeem.", fix)


def _approvals(permissions: "Permissions") -> Iterator[Finding]:
    if missing := permissions.missing:
        fix = "A live agent asks for them. Sign on the Wallet page, or with `dutchbook wallet sign`."
        yield Finding("approvals", "failed", f"Missing: {'; '.join(map(str, missing))}.", fix)
    else:
        bound = (
            ""
            if permissions.allowance is None
            else f" The least allowance is {dollars(permissions.allowance)}."
        )
        yield Finding("approvals", "ok", f"All {len(permissions.levels)} are given.{bound}")


def _bounds(permissions: "Permissions") -> Iterator[Finding]:
    if unlimited := [str(grant) for grant, level in permissions.levels.items() if level == UNLIMITED]:
        fix = "Once the agent is live, bound them with `dutchbook wallet update-approval`."
        yield Finding("bounds", "warning", f"Unlimited: {'; '.join(unlimited)}.", fix)


def _data_api(endpoints: Endpoints, wallet: "Wallet") -> Iterator[Finding]:
    yield Finding("data api", "ok", f"Holdings listed: {len(portfolio.holdings(endpoints, wallet.address))}.")


def _ledger(agent: Agent) -> Iterator[Finding]:
    gaps = reconciliation.differences(agent)
    if gaps is None:
        yield Finding("ledger", "warning", f"A trade of {agent} is under way.", "Run this again after it.")
    elif gaps:
        fix = "If you can account for it, book it with `dutchbook wallet book`."
        is_short = min(gaps.values()) < 0
        yield Finding(
            "ledger", "failed" if is_short else "warning", " ".join(reconciliation.describe(gaps)), fix
        )
    else:
        yield Finding("ledger", "ok", f"The ledger of {agent} agrees with the chain.")
