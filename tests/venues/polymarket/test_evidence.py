import math
from decimal import Decimal

import pytest

from agents.markets.market import Side
from agents.venues.broker import BrokerError
from tests.exchange.faults import answer, refuse
from tests.exchange.matching import Fate

LADDER = {"0.43": 2, "0.44": 2, "0.45": 2, "0.46": 2, "0.47": 100}


def test_an_order_that_cannot_be_found_stays_unknown(trader):
    assert trader.broker.lookup(trader.buy()).status == "unknown"


@pytest.mark.parametrize("route", ["GET /data/order/{id}", "GET /data/trades"])
def test_a_failed_look_up_says_nothing_of_the_order(exchange, trader, route):
    order = trader.buy()
    trader.broker.send(order)
    exchange.faults.add(route, refuse(500))
    with pytest.raises(BrokerError, match="could not be looked up"):
        trader.broker.lookup(order)


def test_a_delayed_order_is_working_until_it_matches(exchange, trader):
    exchange.engine.fates.append(Fate(delayed=1))
    order = trader.buy()
    assert trader.broker.send(order).status == "working"
    assert [trader.broker.lookup(order).status for _ in range(2)] == ["working", "done"]


@pytest.mark.parametrize("forgotten", [False, True])
def test_an_order_is_not_done_until_all_its_trades_are_listed(exchange, trader, forgotten):
    exchange.engine.fates.append(Fate(split=True, unlisted=1, unsettled=1, forgotten=forgotten))
    order = trader.buy(trader.list(asks=LADDER))
    assert trader.broker.send(order).status == "working"
    reports = [trader.broker.lookup(order) for _ in range(2)]
    assert [(report.status, len(report.fills)) for report in reports] == [("working", 4), ("done", 5)]


def test_a_fill_is_matched_until_it_is_confirmed_or_failed(exchange, trader):
    exchange.engine.fates.append(Fate(split=True, unsettled=2, failing=(1,)))
    order = trader.buy(trader.list(asks={"0.46": 4, "0.47": 100}))
    trader.broker.send(order)
    seen = [sorted(fill.status for fill in trader.broker.lookup(order).fills) for _ in range(3)]
    assert seen == [["matched", "matched"], ["matched", "matched"], ["confirmed", "failed"]]


def test_a_buy_at_a_better_price_gets_more_shares_than_it_asked_for(trader):
    [fill] = trader.settle(trader.buy(trader.list(asks={"0.98": 100}), "4.95", "0.99")).fills
    assert fill.shares == Decimal("5.05102")


def test_a_match_is_priced_by_its_makers_even_those_of_the_other_outcome(exchange, trader):
    exchange.engine.fates.append(Fate(unsettled=math.inf))
    market = trader.list(bids={"0.45": 10, "0.40": 100})
    [fill] = trader.settle(trader.buy(market, "11.50", "0.60", Side.NO)).fills
    assert (fill.shares, fill.amount, fill.status) == (20, Decimal("11.50"), "matched")


def test_a_confirmed_fill_has_the_chains_amounts_to_the_millionth(trader):
    order = trader.buy(trader.list(asks=LADDER, fee_rate="0.07"), "7.13")
    [estimate] = trader.broker.send(order).fills
    fill = trader.broker.receipt(order, *trader.broker.lookup(order).fills)
    assert fill.fee < estimate.fee
    assert (fill.amount + fill.fee).scaleb(6) == 10**9 - trader.account.cash
    assert fill.shares.scaleb(6) == trader.account.shares[order.request.token]


def test_a_confirmed_fill_is_an_estimate_until_the_desks_node_has_its_block(exchange, trader):
    order = trader.buy()
    [fill] = trader.settle(order).fills
    assert (fill.status, fill.estimated, exchange.seen("POST /")) == ("confirmed", True, [])
    assert not trader.broker.receipt(order, fill).estimated
    exchange.accounts.receipts.clear()
    assert trader.broker.receipt(order, fill) is None


@pytest.mark.parametrize(
    "blank",
    [
        ("price", "size", "fee_rate_bps", "bucket_index", "match_time"),
        ("maker.price", "taker_order_id"),
        ("maker.matched_amount",),
        ("maker.matched_amount", "size", "price"),
    ],
)
def test_a_trade_with_blank_fields_is_read_from_the_rest(exchange, trader, blank):
    exchange.engine.fates.append(Fate(blank=blank))
    report = trader.settle(trader.buy())
    assert [(fill.shares, fill.amount) for fill in report.fills] == [(10, Decimal("4.70"))]
    assert report.is_settled


def test_a_trade_whose_size_is_nowhere_holds_up_only_its_own_order(exchange, trader):
    market = trader.list()
    exchange.engine.fates.append(Fate(blank=("size", "maker.matched_amount"), forgotten=True))
    report = trader.settle(trader.buy(market))
    assert (report.status, report.fills) == ("working", ())
    assert "cannot be read" in report.reason
    assert trader.settle(trader.buy(market)).is_settled


def test_a_repeated_page_of_trades_ends_the_look_up(exchange, trader):
    exchange.faults.add("GET /data/trades", answer({"data": [], "next_cursor": "MA=="}), None)
    with pytest.raises(BrokerError, match="repeats a page"):
        trader.broker.lookup(trader.buy())


def test_other_orders_in_the_same_market_are_not_counted(trader):
    market = trader.list()
    trader.settle(trader.buy(market, "9.40"))
    assert [fill.shares for fill in trader.settle(trader.buy(market)).fills] == [10]
