"""The Data API's second version: what any wallet holds, and what it has done."""

import secrets
import time
from collections import defaultdict
from functools import partial

from aiohttp import web

from tests.exchange.accounts import millionths
from tests.exchange.books import failure

MOST_IDS = 20


def install(exchange):
    # By wallet, in lower case: rows to list beside its trades.
    exchange.activity = defaultdict(list)
    exchange.largest_data_page = 1000
    # By market: how far the oracle has got. Of a second-protocol market, Gamma does not tell.
    exchange.resolutions = {}
    exchange.route("data", "GET /v2/resolutions", partial(resolutions, exchange))
    exchange.route("data", "GET /v2/positions", partial(serve, exchange, positions))
    exchange.route("data", "GET /v2/activity", partial(serve, exchange, activity))


async def serve(exchange, rows_of, request):
    query = request.query
    if "offset" in query or "user" not in query:
        raise failure(web.HTTPBadRequest, "invalid parameters")
    with exchange.markets.lock:
        rows = list(rows_of(exchange, query["user"].lower(), query))
    start = int(query.get("cursor", "c0")[1:])
    end = start + min(int(query.get("limit", 100)), exchange.largest_data_page)
    cursor = f"c{end}" if end < len(rows) else None
    pagination = {"has_more": bool(cursor), "next_cursor": cursor}
    return web.json_response({"data": rows[start:end], "pagination": pagination})


async def resolutions(exchange, request):
    """One envelope, without pages. A second-protocol condition is written in its shorter form."""
    selectors = {
        name: request.query[name].split(",") for name in {"condition_id", "event_id"} & {*request.query}
    }
    if len(selectors) != 1 or len(*selectors.values()) > MOST_IDS:
        raise failure(web.HTTPBadRequest, "invalid parameters")
    rows = [
        {
            "condition_id": market.condition_id[: 64 if market.version == "v2" else 66],
            "status": status,
            "extended_review": False,
            "was_disputed": status in ("challenged", "reproposed", "disputed", "arbitration"),
            "new_version_q": False,
            "last_update_timestamp": "1790000000",
        }
        for market, status in exchange.resolutions.items()
        if market.condition_id in selectors.get("condition_id", ())
        or market.event.id in selectors.get("event_id", ())
    ]
    return web.json_response({"data": rows})


def pay_reward(exchange, wallet, dollars, kind="YIELD", *, listed=True):
    """Cash that arrives without a trade. Returns its row, which the Data API may list only later."""
    exchange.accounts[wallet].cash += millionths(dollars)
    row = {
        "type": kind,
        "timestamp": int(time.time()) + 1,
        "usdc_size": float(dollars),
        "transaction_hash": f"0x{secrets.token_hex(32)}",
    }
    exchange.activity[wallet] += [row] * listed
    return row


def positions(exchange, wallet, query):
    for token, units in exchange.accounts[wallet].shares.items():
        market = exchange.markets.by_token.get(token)
        price = float(market.payouts[market.tokens.index(token)]) if market and market.closed else None
        status = "OPEN" if price is None else "REDEEMABLE" if price else "REDEEMABLE_LOST"
        if units and status == query.get("status", "OPEN"):
            yield about(market, token, wallet) | {
                "current_size": units / 10**6,
                "avg_price": None,
                "current_value": (0.5 if price is None else price) * units / 10**6,
                "redeemable": price is not None,
            }


def activity(exchange, wallet, query):
    trades = [
        about(trade.order.market, trade.order.token, wallet)
        | {
            "type": "TRADE",
            "timestamp": trade.order.created_at,
            "transaction_hash": trade.transaction,
            "side": trade.order.side,
            "size": float(trade.shares),
            "usdc_size": float(trade.dollars),
            "price": float(trade.dollars / trade.shares),
        }
        for trade in exchange.engine.trades
        if trade.status == "CONFIRMED" and trade.order.maker == wallet
    ]
    rows = (
        row
        for row in trades + exchange.activity[wallet]
        if row["timestamp"] >= int(query.get("start", 0))
        and row["type"] in query.get("type", row["type"]).split(",")
    )
    return sorted(rows, key=lambda row: row["timestamp"])[::-1]


def about(market, token, wallet):
    return {
        "proxy_wallet": wallet,
        "token_id": token,
        "condition_id": market and market.condition_id,
        "title": market and market.question,
        "outcome": market and ("Yes", "No")[market.tokens.index(token)],
    }
