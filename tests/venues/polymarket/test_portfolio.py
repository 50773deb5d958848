import pytest

from agents.venues.broker import BrokerError
from agents.venues.polymarket import portfolio
from tests.exchange.faults import refuse

WALLET = "0x" + "ab" * 20


def test_a_read_is_tried_again_after_a_rate_limit_but_does_not_sit_through_a_long_one(exchange):
    exchange.accounts[WALLET].shares[token := exchange.markets.add().tokens[0]] = 10**6
    exchange.faults.add("GET /v2/positions", refuse(429))
    assert [row.token_id for row in portfolio.holdings(exchange.endpoints, WALLET)] == [token]

    exchange.faults.add("GET /v2/activity", refuse(429, headers={"Retry-After": "6"}))
    with pytest.raises(BrokerError, match="asked for a pause"):
        portfolio.history(exchange.endpoints, WALLET)
    # A later exchange may be given this one's port.
    portfolio._api.cache_clear()
