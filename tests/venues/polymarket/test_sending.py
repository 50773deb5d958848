"""A reply is believed for what it proves, and no further."""

import json
from datetime import timedelta
from decimal import Decimal

import httpx
import pytest

from tests.exchange.accounts import NEG_RISK_ADAPTER
from tests.exchange.faults import answer, lose_reply, lose_request, refuse
from tests.exchange.matching import Fate

REPLY = {"success": True, "errorMsg": "", "orderID": "", "status": "", "makingAmount": "", "takingAmount": ""}
REPLIES = [
    (refuse(425, "the matching engine is restarting"), "rejected", 120),
    (refuse(425, headers={"Retry-After": "90"}), "rejected", 210),
    (refuse(429, headers={"Retry-After": "7"}), "rejected", 7),
    (refuse(429, headers={"Retry-After": "86400"}), "rejected", 600),
    (answer({"error": "post-only mode", "code": "post_only_mode"}, 503), "rejected", 60),
    (refuse(503, "Trading is currently cancel-only."), "rejected", 60),
    (refuse(503, "Trading is currently disabled."), "rejected", 60),
    (answer(b"<html>upstream went away</html>", 503), "unknown", 60),
    (refuse(500, "order timed out"), "rejected", None),
    (refuse(500, "something else"), "unknown", None),
    (refuse(504), "unknown", None),
    (refuse(408), "unknown", None),
    (refuse(403, "Trading restricted in your region"), "rejected", None),
    (answer(b"not JSON"), "unknown", None),
    (answer({"unheard": "of"}), "unknown", None),
    (answer(REPLY | {"errorMsg": "not enough balance / allowance"}), "rejected", None),
    (answer(REPLY | {"errorMsg": "words that nobody has seen"}), "unknown", None),
    (answer(REPLY | {"orderID": "0x1", "status": "matched"}), "working", None),
    (answer(REPLY | {"orderID": "0x1", "status": "canceled", "makingAmount": "0"}), "done", None),
    (answer({"success": False, "errorMsg": "no match", "status": "canceled"}), "done", None),
    (answer(REPLY | {"orderID": "0x1", "status": "canceled", "tradeIDs": ["1"]}), "working", None),
    (answer(REPLY | {"orderID": "0x1", "status": "canceled", "takingAmount": "2"}), "working", None),
    (lose_request, "unknown", None),
]


def test_each_reply_is_read_for_what_it_proves(exchange, trader):
    order = trader.buy()
    for fault, status, seconds in REPLIES:
        exchange.faults.add("POST /order", fault)
        report = trader.broker.send(order)
        assert (report.status, report.pause) == (status, seconds and timedelta(seconds=seconds)), report
    assert len(exchange.seen("POST /order")) == len(REPLIES)


def test_a_match_is_reported_from_the_reply_alone(exchange, trader):
    report = trader.broker.send(trader.buy())
    assert [(fill.shares, fill.amount, fill.status) for fill in report.fills] == [
        (10, Decimal("4.7"), "matched")
    ]
    assert (report.status, exchange.seen("GET /data/trades")) == ("done", [])


@pytest.mark.parametrize("nex", [False, True])
def test_an_order_that_finds_nothing_is_done_and_leaves_nothing_on_the_book(exchange, trader, nex):
    exchange.nex = nex
    report = trader.broker.send(trader.buy(limit="0.46"))
    assert (report.status, report.fills) == ("done", ())


def test_an_order_whose_reply_was_lost_is_found_by_the_hash_that_was_known_before(exchange, trader):
    order = trader.buy()
    exchange.faults.add("POST /order", lose_reply)
    assert trader.broker.send(order).status == "unknown"
    assert trader.broker.lookup(order).fills[0].shares == 10


def test_being_called_a_duplicate_is_no_rejection(trader):
    order = trader.buy()
    trader.broker.send(order)
    assert trader.broker.send(order).status == "unknown"


def test_an_order_that_never_left_the_machine_is_rejected(trader, monkeypatch):
    def no_route(*arguments, **options):
        raise httpx.ConnectError("Connection refused")

    order = trader.buy()
    monkeypatch.setattr(httpx.Client, "request", no_route)
    assert trader.broker.send(order).status == "rejected"


def test_an_unmatched_order_is_taken_off_the_book(exchange, trader):
    exchange.engine.fates.append(Fate(rests=True))
    order = trader.buy()
    assert trader.broker.send(order).status == "working"
    assert [trader.broker.lookup(order).status for _ in range(2)] == ["working", "done"]
    assert exchange.engine.orders[order.hash].status == "CANCELED"


def test_a_missing_approval_is_a_rejection_and_never_an_unlimited_approval(exchange, trader):
    del trader.account.allowances[NEG_RISK_ADAPTER]
    order = trader.buy(trader.list(neg_risk=True))
    exchange.requests.clear()
    assert "not enough balance / allowance" in trader.broker.send(order).reason
    assert [seen.route for seen in exchange.requests] == ["POST /order"]


def test_revoked_credentials_are_replaced_for_the_next_order(exchange, trader):
    order = trader.buy()
    exchange.auth.issued.clear()
    assert trader.broker.send(order).status == "rejected"
    assert trader.settle(trader.buy()).fills


@pytest.mark.parametrize("status", [400, 500])
def test_a_reply_that_echoes_the_signature_is_not_repeated(exchange, trader, status):
    order = trader.buy()
    signature = json.loads(order.payload)["signature"]
    exchange.faults.add("POST /order", refuse(status, f"bad order {signature}"))
    assert trader.broker.send(order).reason.endswith("bad order [hidden]")


@pytest.mark.parametrize("status", [404, 429, 500])
def test_a_sale_goes_although_its_balance_could_not_be_refreshed(exchange, trader, status):
    market = trader.list()
    trader.account.shares[market.tokens[0]] = trader.account.shares_seen[market.tokens[0]] = 10**7
    exchange.faults.add("GET /balance-allowance/update", refuse(status))
    assert trader.broker.send(trader.sell(market, 10, "0.45")).fills[0].shares == 10
