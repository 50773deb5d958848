import dataclasses
import json
from decimal import Decimal

import pytest

from agents.markets.market import Side
from agents.venues.broker import BrokerError
from agents.venues.polymarket import sdk
from tests.exchange.signatures import DEPOSIT_WALLET, EOA, PROXY, SAFE
from tests.venues.polymarket.trader import Trader, address_of, buying

MARKETS = [{"version": "v1"}, {"version": "v1", "neg_risk": True}, {"version": "v2", "neg_risk": True}]
WALLETS = {EOA: "EOA", PROXY: "POLY_PROXY", SAFE: "GNOSIS_SAFE", DEPOSIT_WALLET: "DEPOSIT_WALLET"}


@pytest.mark.parametrize("kind", WALLETS)
def test_each_wallet_type_buys_and_sells_at_each_exchange_contract(exchange, trader, kind):
    trader = Trader(exchange, address_of(kind=kind))
    assert sdk.wallet_type(address_of(kind=kind)) == WALLETS[kind]
    for listing in MARKETS:
        market = trader.list(**listing)
        for order in (trader.buy(market), trader.sell(market, 10, "0.45")):
            trader.account.shares_seen.update(trader.account.shares)
            [fill] = trader.settle(order).fills
            assert (fill.shares, fill.status) == (10, "confirmed")
            order_id, signed = exchange.posted[-1]
            assert (order_id, signed["signatureType"]) == (order.hash, kind)


def test_a_session_key_trades_for_a_wallet_that_has_authorised_it(exchange, trader):
    wallet = address_of("0x" + "42" * 32)
    trader = Trader(exchange, wallet)
    assert sdk.wallet_type(wallet) is None
    assert "invalid signature" in trader.broker.send(trader.buy()).reason
    trader.account.session_keys.add(address_of(kind=EOA))
    assert trader.settle(trader.buy()).fills


def test_a_new_plain_wallet_is_refused_in_the_venues_own_words(exchange, trader):
    exchange.takes_plain_wallets = False
    trader = Trader(exchange, address_of(kind=EOA))
    report = trader.broker.send(trader.buy())
    assert report.status == "rejected"
    assert "use the deposit wallet" in report.reason


@pytest.mark.parametrize(
    ("tick", "limit"), [("0.01", "0.47"), ("0.001", "0.973"), ("0.0025", "0.3325"), ("0.0001", "0.0137")]
)
def test_a_buy_is_signed_in_whole_cents_at_a_price_that_lifts_an_ask_on_the_limit(trader, tick, limit):
    order = trader.buy(trader.list({tick: 1}, {limit: 10_000}, tick=tick), "7.13", limit)
    signed = json.loads(order.payload)
    assert (signed["maker_amount"], signed["taker_amount"] % 100) == (7_130_000, 0)
    [fill] = trader.settle(order).fills
    assert Decimal("7.1299") < fill.amount <= Decimal("7.13")


def test_a_tick_that_has_become_finer_is_noticed_before_the_sdks_cache_expires(exchange, trader):
    market = trader.list({"0.90": 100}, {"0.973": 100})
    trader.buy(market)
    exchange.markets.by_id[market.id].tick = Decimal("0.001")
    assert trader.settle(trader.buy(market, "9.73", "0.973")).fills


def test_a_token_of_the_other_protocol_is_never_signed_for(trader):
    with pytest.raises(BrokerError, match="does not belong to protocol v2"):
        trader.buy(dataclasses.replace(trader.list(), version="v2"))


def test_a_markets_terms_are_asked_for_once_in_one_request(exchange, trader):
    market = trader.list()
    trader.broker.objection([])
    exchange.requests.clear()
    trader.broker.warm_up([market])
    trader.buy(market)
    order = trader.buy(market, side=Side.NO)
    assert [request.route.split("/")[1] for request in exchange.requests] == ["clob-markets"]
    assert json.loads(order.payload)["signature"] not in repr(order)


def test_shares_that_were_just_bought_can_be_sold(trader):
    market = trader.list()
    trader.settle(trader.buy(market))
    assert trader.account.shares_seen[market.tokens[0]] == 0
    assert trader.settle(trader.sell(market, 10, "0.45")).fills


def test_the_sdk_is_left_no_address_that_nobody_chose(exchange):
    config = dataclasses.asdict(sdk.environment(exchange.endpoints)._config)
    urls = [value for value in config.values() if "://" in str(value)]
    assert len(urls) == 16
    assert all("://127.0.0.1:" in url for url in urls)


def test_signing_in_never_asks_the_relayer_to_deploy_a_wallet(exchange, key):
    sdk.client(exchange.endpoints, address_of())
    assert [seen.route for seen in exchange.requests] == ["POST /auth/api-key"]


def test_a_basket_is_checked_for_minimums_tick_fee_cash_and_allowance_before_any_is_sent(exchange, trader):
    first, second = trader.list(), trader.list(fee_rate="0.04")
    basket = [buying(first, 600), buying(second, 300)]
    assert trader.broker.objection(basket) == ""
    assert "minimum" in trader.broker.objection([*basket, buying(second, "2.34")])
    assert "minimum" in trader.broker.objection([*basket, buying(second, "0.99", "0.01")])
    assert "tick size" in trader.broker.objection([*basket, buying(second, limit="0.475")])
    assert "fee" in trader.broker.objection([buying(dataclasses.replace(second, fees=first.fees))])

    trader.account.cash = 900_000_000
    assert "sees $900.00 in the wallet, and the orders need $906.36" in trader.broker.objection(basket)
    trader.account.cash *= 2
    trader.account.allowances.update(dict.fromkeys(trader.account.allowances, 700_000_000))
    assert "may spend $700.00" in trader.broker.objection(basket)
    assert exchange.posted == []
