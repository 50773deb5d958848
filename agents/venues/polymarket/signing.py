"""Signing a fill-and-kill order, and knowing its id before it is sent."""

from dataclasses import replace
from decimal import Decimal
from typing import Any, cast

import msgspec
import polymarket
from eth_utils.crypto import keccak
from polymarket import SecureClient, UserInputError
from polymarket._internal.actions.orders.market import (
    prepare_market_order_draft_sync,
    validate_market_order_params,
)
from polymarket._internal.actions.orders.market_data import MarketInfo
from polymarket._internal.actions.orders.typed_data import _app_domain_separator, _order_contents_hash
from polymarket._internal.actions.orders.types import OrderDraft
from polymarket._internal.protocol import is_v2_position_id
from polymarket.models.types import ConditionId, TokenId

from agents.markets.market import Market
from agents.venues.broker import OrderRequest, SignedOrder
from agents.venues.polymarket import sdk

FINEST_TICK = Decimal("0.0001")
# The venue has refused buys of shares with more than four decimals, though the SDK signs up to six.
SHARE_MILLIONTHS = 100


def terms(client: SecureClient, market: Market) -> MarketInfo:
    """A market's tick and fee as the order book has them. The SDK remembers them for ten minutes."""
    cache, token = client._ctx.order_metadata, TokenId(market.tokens[0])
    # The SDK would first ask which market the token is in. It still checks that the reply has the token.
    if market.condition_id:
        cache._conditions.set(token, ConditionId(market.condition_id))
    return cache.resolve_market(client._ctx, token_id=token)


def draft(client: SecureClient, request: OrderRequest) -> OrderDraft:
    """The amounts to sign. Raises the SDK's UserInputError for an order that must not be sent."""
    if request.too_small:
        # The SDK would sign it.
        raise UserInputError("It is below the market's minimum.")
    if is_v2_position_id(request.token) != (request.market.version == "v2"):
        raise UserInputError(f"Its token does not belong to protocol {request.market.version}.")
    if request.is_buy:
        order_terms = validate_market_order_params(
            asset_id=request.token, side="BUY", amount=request.amount, max_price=request.limit
        )
    else:
        order_terms = validate_market_order_params(
            asset_id=request.token, side="SELL", shares=request.shares, min_price=request.limit
        )
    terms(client, request.market)
    order = prepare_market_order_draft_sync(client._ctx, order_terms)
    if request.is_buy:
        order = replace(order, requested_amount=order.requested_amount // SHARE_MILLIONTHS * SHARE_MILLIONTHS)
    _require_limit(order, request)
    return order


def sign(client: SecureClient, request: OrderRequest) -> SignedOrder:
    with sdk.explained("The order could not be signed"):
        order = draft(client, request)
        signed = client._sign_order(order, post_only=False)
    return SignedOrder(request, _order_id(order, signed), msgspec.json.encode(signed).decode())


def unpack(order: SignedOrder) -> polymarket.SignedOrder:
    return polymarket.SignedOrder(**msgspec.json.decode(order.payload))


def _require_limit(order: OrderDraft, request: OrderRequest) -> None:
    """Raise unless the signed amounts give the order's limit price.

    A price a hair short of the limit would never match, and one a tick past it was never approved.
    """
    offered, requested = Decimal(order.offered_amount), Decimal(order.requested_amount)
    slack = offered / requested - request.limit if request.is_buy else request.limit - requested / offered
    if not 0 <= slack < FINEST_TICK:
        raise UserInputError(f"Its amounts do not come to the limit of {request.limit}.")


def _order_id(order: OrderDraft, signed: polymarket.SignedOrder) -> str:
    """The EIP-712 hash of the plain order, also for a deposit wallet, which signs a wrapper around it."""
    version = "3" if is_v2_position_id(signed.token_id) else "2"
    domain = _app_domain_separator(cast(Any, order), protocol_version=version)
    return (
        "0x" + keccak(b"\x19\x01" + bytes.fromhex(domain[2:]) + _order_contents_hash(cast(Any, signed))).hex()
    )
