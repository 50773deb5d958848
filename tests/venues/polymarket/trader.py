"""A funded wallet at the local exchange, and the real broker in front of it."""

import json
from decimal import Decimal
from types import SimpleNamespace

import pytest

from agents.markets.gamma import parse_markets
from agents.markets.market import Side
from agents.venues.broker import OrderRequest
from agents.venues.polymarket.broker import PolymarketBroker
from tests.exchange.gamma import event_json
from tests.exchange.signatures import DEPOSIT_WALLET, wallets_of

# Made up for these tests, and so public: never send anything to its address.
KEY = "0x" + "7d3a91c5" * 8


def address_of(key=KEY, kind=DEPOSIT_WALLET):
    from eth_account import Account

    return wallets_of(Account.from_key(key).address.lower())[kind][0]


class Trader:
    def __init__(self, exchange, address):
        self.exchange = exchange
        self.account = exchange.accounts.fund(address, 1000)
        self.broker = PolymarketBroker(exchange.endpoints, SimpleNamespace(address=address))

    def list(self, bids=None, asks=None, *, version="v1", neg_risk=False, **fields):
        """List a market, and return it as the desk reads it from Gamma."""
        event = self.exchange.markets.add_event(version=version, neg_risk=neg_risk)
        self.exchange.markets.add(
            event=event, bids=bids or {"0.45": 100}, asks=asks or {"0.47": 100}, **fields
        )
        [market] = parse_markets(json.dumps([event_json(event)]).encode()).markets
        return market

    def buy(self, market=None, dollars="4.70", limit="0.47", side=Side.YES):
        return self.broker.prepare(buying(market or self.list(), dollars, limit, side))

    def sell(self, market, shares, limit, side=Side.YES):
        shares, limit = Decimal(shares), Decimal(limit)
        return self.broker.prepare(OrderRequest(market, side, False, shares, limit, shares * limit))

    def settle(self, order):
        self.broker.send(order)
        return self.broker.lookup(order)


def buying(market, dollars="4.70", limit="0.47", side=Side.YES):
    dollars, limit = Decimal(dollars), Decimal(limit)
    return OrderRequest(market, side, True, dollars / limit, limit, dollars)


@pytest.fixture
def key(monkeypatch):
    from agents.venues.polymarket import sdk

    monkeypatch.setenv("POLY_PRIVATE_KEY", KEY)
    yield KEY
    # A later exchange may be given this one's ports.
    sdk.sign_out()


@pytest.fixture
def trader(exchange, key):
    return Trader(exchange, address_of())
