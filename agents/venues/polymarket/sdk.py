"""The official SDK's client, signed in once for each process.

The SDK has no public way to change its addresses, or to sign in without deploying a wallet. So its
private names are used, and its version is pinned.
"""

import dataclasses
import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import httpx
from django.conf import settings
from eth_utils.address import to_checksum_address
from polymarket import PolymarketError, RequestRejectedError, SecureClient
from polymarket._internal.actions.account import build_update_balance_allowance_request
from polymarket._internal.wallet import WalletType, signature_type_for, try_classify_wallet_type
from polymarket.clients._transport import TransportOptions
from polymarket.environments import PRODUCTION, Environment, _create_environment, _WalletDerivation
from polymarket.models.clob import AssetType

from agents.venues.broker import BrokerError
from agents.venues.polymarket import contracts, keys
from agents.venues.polymarket.endpoints import Endpoints
from agents.venues.polymarket.order_rate import OrderRate

logger = logging.getLogger(__name__)

# An RPC address may hold a provider's key, and a reply may echo a signature.
SENSITIVE = re.compile(r"\w+://\S+|(?:0x)?[0-9a-fA-F]{100,}")
LONGEST_REASON = 300
# By the SDK's names for them.
CONTRACTS = {
    "collateral_token": contracts.PUSD,
    "conditional_tokens": contracts.CONDITIONAL_TOKENS,
    "standard_exchange": contracts.CTF_EXCHANGE,
    "neg_risk_exchange": contracts.NEG_RISK_EXCHANGE,
    "neg_risk_adapter": contracts.NEG_RISK_ADAPTER,
    "collateral_adapter": contracts.COLLATERAL_ADAPTER,
    "neg_risk_collateral_adapter": contracts.NEG_RISK_COLLATERAL_ADAPTER,
    "exchange_v3": contracts.EXCHANGE_V3,
    "position_manager": contracts.POSITION_MANAGER,
    "protocol_v2_router": contracts.ROUTER,
}

_signing_in = threading.Lock()


def environment(endpoints: Endpoints) -> Environment:
    """The SDK's environment for these endpoints.

    Services that the desk never uses get the CLOB's address, so no host is left that nobody chose.
    """
    config = PRODUCTION._config
    urls = {field.name: endpoints.clob for field in dataclasses.fields(config) if field.name.endswith("_url")}
    urls |= {
        "gamma_url": endpoints.gamma,
        "clob_market_ws_url": endpoints.market_stream,
        "clob_user_ws_url": endpoints.user_stream,
        "data_url": endpoints.data or endpoints.clob,
        "relayer_url": endpoints.relayer,
        "rpc_url": endpoints.rpc,
    }
    changes: dict[str, Any] = {name: to_checksum_address(each.address) for name, each in CONTRACTS.items()}
    changes.update(urls, chain_id=contracts.chain_id(), wallet_derivation=_wallet_derivation())
    return _create_environment(name="dutchbook", config=dataclasses.replace(config, **changes))


def client(endpoints: Endpoints, address: str) -> SecureClient:
    with _signing_in:
        return _sign_in(endpoints, address.lower(), keys.private_key())


@lru_cache(maxsize=8)
def order_rate(client: SecureClient) -> OrderRate:
    return OrderRate()


def sign_out() -> None:
    """Forget the API credentials, so that the next call derives them afresh."""
    _sign_in.cache_clear()


def wallet_type(address: str) -> WalletType | None:
    """The kind of wallet at this address.

    None where the key does not own the address: it is a session key, or the address is wrong.
    """
    with explained("The wallet's address cannot be read"):
        derivation = _wallet_derivation()
        return try_classify_wallet_type(signer=keys.signer_address(), wallet=address, config=derivation)


def refresh_balance(client: SecureClient, asset_type: AssetType, token: str | None = None) -> None:
    """Ask the CLOB to read a balance and its allowances again, since it judges orders by its own copy.

    This is best-effort: the new engine answers 404, and the route has a low rate limit of its own.
    """
    path, query = build_update_balance_allowance_request(
        asset_type=asset_type, asset_id=token, signature_type=signature_type_for(client.wallet_type)
    )
    try:
        with explained("The venue did not refresh the wallet's balance"):
            client._ctx.secure_clob.get_bytes(path, params=query)
    except BrokerError as error:
        logger.info("%s", error)


def describe(error: object) -> str:
    """The SDK's or the venue's words, fit for a log or a page."""
    return SENSITIVE.sub("[hidden]", str(error))[:LONGEST_REASON]


@contextmanager
def explained(what: str) -> Iterator[None]:
    """Turn the SDK's errors into the desk's, without a cause that a traceback would print."""
    try:
        yield
    except PolymarketError as error:
        if isinstance(error, RequestRejectedError) and error.status == 401:
            sign_out()
        raise BrokerError(f"{what}: {describe(error)}") from None


def _wallet_derivation() -> _WalletDerivation:
    """What a wallet's address is worked out from. The sandbox may deploy deposit wallets its own way."""
    given = {
        name: address
        for name in ("deposit_wallet_factory", "deposit_wallet_beacon", "deposit_wallet_implementation")
        if (address := settings.POLY_CONTRACTS.get(f"POLY_CONTRACT_{name.upper()}"))
    }
    return dataclasses.replace(PRODUCTION._config.wallet_derivation, **given)


@lru_cache(maxsize=8)
def _sign_in(endpoints: Endpoints, address: str, key: str) -> SecureClient:
    with explained("Could not sign in to the venue"):
        signed_in = SecureClient._create(
            private_key=key, wallet=address, environment=environment(endpoints), api_key=keys.relayer_key()
        )
    _use_http1(signed_in)
    return signed_in


def _use_http1(client: SecureClient) -> None:
    """Give each request in flight a connection of its own.

    The SDK puts all threads on one HTTP/2 connection, which httpx does not keep in order between threads.
    When the server then closes it, every order on it is left without a reply.
    """
    context, options, tls = client._ctx, TransportOptions(), httpx.create_ssl_context()
    for transport in (context.clob, context.secure_clob, context.relayer, context.rpc._transport):
        transport.close()
        transport._client = httpx.Client(
            base_url=transport._base_url, timeout=options.timeout, limits=options.limits, verify=tls
        )
