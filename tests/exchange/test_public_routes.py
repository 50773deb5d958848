"""The official SDK, which knows the real venue's shapes, must accept the exchange's."""

from decimal import Decimal

import pytest
from polymarket import PublicClient
from polymarket._internal.protocol import is_v2_position_id

from tests.exchange.sdk import sdk_environment


@pytest.fixture
def sdk(exchange):
    with PublicClient(environment=sdk_environment(exchange)) as client:
        yield client


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_the_sdk_lists_markets_and_reads_their_books(exchange, sdk, version):
    boats = exchange.markets.race(version=version, fee_rate="0.04")
    [event] = sdk.list_events(version=version).first_page().items
    assert [market.id for market in event.markets] == [boat.id for boat in boats]
    assert len(sdk.list_markets(version=version).first_page().items) == 3
    no = boats[0].tokens[1]
    assert is_v2_position_id(no) == (version == "v2")
    exchange.markets.take(no, "BUY", Decimal("0.60"), Decimal(30))
    best = sdk.get_order_book(token_id=no).asks[-1]
    assert (best.price, best.size) == (Decimal("0.60"), 70)
