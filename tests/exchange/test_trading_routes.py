"""The exchange takes the unmodified SDK's orders, and refuses what the venue would."""

import asyncio
from dataclasses import replace

import pytest
from polymarket import AsyncSecureClient, RequestRejectedError, SecureClient
from polymarket.streams import UserSpec

from tests.exchange.sdk import sdk_environment
from tests.exchange.signatures import EOA
from tests.venues.polymarket.trader import KEY, address_of


@pytest.fixture
def account(exchange):
    exchange.accounts.fund(address_of(kind=EOA), 100)
    return {"private_key": KEY, "wallet": address_of(kind=EOA), "environment": sdk_environment(exchange)}


@pytest.fixture
def buy(exchange):
    market = exchange.markets.add(asks={"0.10": 1000})
    return {"asset_id": market.tokens[0], "side": "BUY", "amount": "2", "max_price": "0.10"}


def test_an_order_that_was_tampered_with_or_breaks_a_rule_is_refused(account, buy):
    with SecureClient.create(**account) as client:
        good = client.create_market_order(**buy)
        for order, why in [
            (replace(good, taker_amount=good.taker_amount - 100), "invalid signature"),
            (replace(good, signature_type=2), "invalid signature"),
            (client.create_market_order(**buy | {"amount": "0.40"}), "lower than the minimum"),
            (client.create_market_order(**buy | {"amount": "0.90"}), "min size"),
            (client.create_market_order(**buy | {"amount": "101"}), "not enough balance"),
        ]:
            with pytest.raises(RequestRejectedError, match=why):
                client.post_order(order)
        assert client.post_order(good).taking_amount == 20


def test_a_request_signed_with_another_secret_is_refused(exchange, account):
    with SecureClient.create(**account) as client:
        [(address, issued)] = exchange.auth.issued.items()
        exchange.auth.issued[address] = issued._replace(secret="c2VjcmV0")
        with pytest.raises(RequestRejectedError, match="Unauthorized"):
            client.get_balance_allowance(asset_type="COLLATERAL")


async def test_the_user_stream_tells_of_a_match_and_of_its_settlement(exchange, account, buy):
    async with asyncio.timeout(30), await AsyncSecureClient.create(**account) as client:
        stream = await client.subscribe(UserSpec())
        while not exchange.engine.listeners:
            await asyncio.sleep(0.01)
        await client.post_order(await client.create_market_order(**buy))
        exchange.engine.finish()
        events = [await anext(stream) for _ in range(3)]
    heard = [(event.type, event.payload.status) for event in events]
    assert heard == [("order", "MATCHED"), ("trade", "MATCHED"), ("trade", "CONFIRMED")]
