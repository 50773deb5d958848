"""What the venue would say against a basket's orders, asked before the first of them is sent."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from polymarket import SecureClient, UserInputError
from polymarket._internal.actions.orders.market_data import MarketInfo
from polymarket.models.types import TokenId

from agents.markets.fees import FeeSchedule
from agents.markets.market import Market
from agents.money import ZERO, dollars, total
from agents.venues.broker import OrderRequest
from agents.venues.polymarket import sdk, signing

_readers = ThreadPoolExecutor(8, thread_name_prefix="market-terms")


def warm_up(client: SecureClient, markets: Collection[Market]) -> None:
    """Fill the SDK's caches for these markets.

    The SDK asks twice about each market that it signs for, and remembers the answers for ten minutes.
    """
    with sdk.explained("The venue did not give a market's terms"):
        list(_readers.map(lambda market: _terms(client, market), markets))


def objection(client: SecureClient, requests: Sequence[OrderRequest]) -> str:
    spending: defaultdict[str, Decimal] = defaultdict(Decimal)
    with sdk.explained("The venue could not check the orders"):
        for request in requests:
            try:
                exchange = signing.draft(client, request).exchange_address
            except UserInputError as error:
                return f'The order in "{request.market.question}" cannot be signed. {sdk.describe(error)}'
            fees = _terms(client, request.market).fee_info
            charged = FeeSchedule(fees.rate, fees.exponent).per_share(request.limit)
            if charged > request.market.fees.per_share(request.limit):
                return f'The fee in "{request.market.question}" is higher than it was priced at.'
            if request.is_buy:
                spending[exchange.lower()] += request.outlay
        if not spending or not _shortfall(client, spending):
            return ""
        sdk.refresh_balance(client, "COLLATERAL")
        return _shortfall(client, spending)


def _terms(client: SecureClient, market: Market) -> MarketInfo:
    return client._ctx.order_metadata.resolve_market(client._ctx, token_id=TokenId(market.tokens[0]))


def _shortfall(client: SecureClient, spending: Mapping[str, Decimal]) -> str:
    """What the wallet lacks for these orders.

    The ledger has reserved the cash, but the wallet's owner may have moved it since the last look.
    """
    funds = client.get_balance_allowance(asset_type="COLLATERAL")
    cash, needed = Decimal(funds.balance).scaleb(-6), total(spending.values())
    if cash < needed:
        return f"The venue sees {dollars(cash)} in the wallet, and the orders need {dollars(needed)}."
    for spender, millionths in funds.allowances.items():
        allowed, needed = Decimal(millionths).scaleb(-6), spending.get(spender.lower(), ZERO)
        if allowed < needed:
            return f"{spender} may spend {dollars(allowed)}, and the orders need {dollars(needed)}."
    return ""
