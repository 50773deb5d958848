"""What the venue would say against a basket's orders, asked before the first of them is sent."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal

from polymarket import SecureClient, UserInputError

from agents.markets.fees import FeeSchedule
from agents.markets.market import Market
from agents.money import ZERO, dollars, total
from agents.venues.broker import OrderRequest
from agents.venues.polymarket import sdk, signing

# How many seconds a reading of the funds serves, where something keeps reading them.
FUNDS_SERVE = 5


@dataclass
class _Funds:
    """The wallet's cash and allowances as the venue sees them, less the baskets that have passed since."""

    cash: Decimal
    allowances: dict[str, Decimal]
    read_at: float


_readers = ThreadPoolExecutor(16, thread_name_prefix="market-terms")
_funds: dict[SecureClient, _Funds] = {}


def warm_up(client: SecureClient, markets: Collection[Market]) -> None:
    """Begin to fetch these markets' terms, without waiting for them."""
    for market in markets:
        _readers.submit(signing.terms, client, market)


def read_funds(client: SecureClient) -> None:
    """Read the funds now, so that the next basket need not. That also keeps a connection open."""
    with sdk.explained("The venue did not give the wallet's balance"):
        _funds[client] = _read_funds(client)


def objection(client: SecureClient, requests: Sequence[OrderRequest]) -> str:
    spending: defaultdict[str, Decimal] = defaultdict(Decimal)
    with sdk.explained("The venue could not check the orders"):
        for request in requests:
            fees = signing.terms(client, request.market).fee_info
            try:
                exchange = signing.draft(client, request).exchange_address
            except UserInputError as error:
                return f'The order in "{request.market.question}" cannot be signed. {sdk.describe(error)}'
            charged = FeeSchedule(fees.rate, fees.exponent).per_share(request.limit)
            if charged > request.market.fees.per_share(request.limit):
                return f'The fee in "{request.market.question}" is higher than it was priced at.'
            if request.is_buy:
                spending[exchange.lower()] += request.outlay
        sdk.order_rate(client).await_room(len(requests))
        return _why_short(client, spending) if spending else ""


def _why_short(client: SecureClient, spending: Mapping[str, Decimal]) -> str:
    """What the wallet lacks for these orders.

    The ledger has reserved the cash, but the wallet's owner may have moved it since the last look.
    """
    warm = _funds.get(client)
    if warm and time.monotonic() - warm.read_at < FUNDS_SERVE and not _shortfall(warm, spending):
        warm.cash -= total(spending.values())
        warm.allowances = {key: left - spending.get(key, ZERO) for key, left in warm.allowances.items()}
        return ""
    _funds.pop(client, None)
    if not _shortfall(_read_funds(client), spending):
        return ""
    sdk.refresh_balance(client, "COLLATERAL")
    return _shortfall(_read_funds(client), spending)


def _read_funds(client: SecureClient) -> _Funds:
    asked_at, found = time.monotonic(), client.get_balance_allowance(asset_type="COLLATERAL")
    allowances = {spender.lower(): Decimal(units).scaleb(-6) for spender, units in found.allowances.items()}
    return _Funds(Decimal(found.balance).scaleb(-6), allowances, asked_at)


def _shortfall(funds: _Funds, spending: Mapping[str, Decimal]) -> str:
    if funds.cash < (needed := total(spending.values())):
        return f"The venue sees {dollars(funds.cash)} in the wallet, and the orders need {dollars(needed)}."
    for spender, allowed in funds.allowances.items():
        if allowed < (needed := spending.get(spender, ZERO)):
            return f"{spender} may spend {dollars(allowed)}, and the orders need {dollars(needed)}."
    return ""
