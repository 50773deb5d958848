"""The CLOB's routes that need credentials."""

import json
from decimal import Decimal
from functools import partial

from aiohttp import web

from tests.exchange import signatures
from tests.exchange.accounts import SPENDERS
from tests.exchange.books import failure
from tests.exchange.matching import PostedOrder
from tests.exchange.order_json import order_json, posted_json, trade_json
from tests.exchange.order_rules import refusal

NO_MATCH = (
    "no orders found to match with FAK order. FAK orders are partially filled or killed if no match is found."
)
TRADES_A_PAGE = 3
LARGEST_BATCH = 15
LAST_PAGE = "LTE="


def install(exchange):
    # Every order that arrived with a good signature, accepted or not, as (id, the order as it was signed).
    exchange.posted = []
    exchange.takes_plain_wallets = True
    # Called with the body of each order in a batch. It may return why that one order is refused.
    exchange.vet_in_batch = lambda body: None
    for route, handler in {
        "POST /order": post_order,
        "POST /orders": post_orders,
        "DELETE /order": cancel_order,
        "GET /data/order/{id}": get_order,
        "GET /data/trades": list_trades,
        "GET /balance-allowance": get_balance,
        "GET /balance-allowance/update": update_balance,
    }.items():
        exchange.route("clob", route, partial(serve, exchange, handler))


async def serve(exchange, handler, request):
    caller, body = await exchange.auth.caller(request), await request.read()
    with exchange.markets.lock:
        return web.json_response(handler(exchange, caller, request, json.loads(body or "null")))


def post_order(exchange, caller, request, body):
    signed = body["order"]
    order = verified(exchange, caller, signed)
    exchange.posted.append((order.id, signed))
    if exchange.geoblock["blocked"]:
        raise failure(web.HTTPForbidden, "Trading restricted in your region")
    if body["owner"] != caller.key:
        why = "the order owner has to be the owner of the API KEY"
    elif body["orderType"] != "FAK":
        why = "this exchange takes only FAK orders"
    elif signed["signatureType"] == signatures.EOA and not exchange.takes_plain_wallets:
        why = "maker address not allowed, please use the deposit wallet flow"
    elif order.id in exchange.engine.orders:
        why = f"order {order.id} is invalid. Duplicated."
    else:
        look_at_chain(exchange, exchange.accounts[order.maker])
        why = refusal(order, exchange.accounts[order.maker], exchange.engine)
    if not why:
        exchange.engine.accept(order)
    if why or (order.status == "CANCELED" and not exchange.nex):
        raise failure(web.HTTPBadRequest, why or NO_MATCH)
    return posted_json(order)


def post_orders(exchange, caller, request, body):
    """A batch is not atomic. It answers 200, and a refused order has `success`, an error and no id."""
    if len(body) > LARGEST_BATCH:
        raise failure(web.HTTPBadRequest, f"Too many orders in payload: {len(body)}, max allowed: 15")
    replies = []
    for each in body:
        try:
            if why := exchange.vet_in_batch(each):
                raise failure(web.HTTPBadRequest, why)
            replies.append(post_order(exchange, caller, request, each))
        except web.HTTPBadRequest as refusal:
            blank = dict.fromkeys(("orderID", "status", "makingAmount", "takingAmount"), "")
            replies.append(blank | {"success": True, "errorMsg": json.loads(refusal.text)["error"]})
    return replies


def verified(exchange, caller, signed):
    if (market := exchange.markets.by_token.get(signed["tokenId"])) is None:
        raise failure(web.HTTPBadRequest, "the orderbook does not exist")
    maker = signed["maker"].lower()
    if signatures.order_signed_by(signed, market, exchange.accounts[maker].session_keys) != caller.address:
        raise failure(web.HTTPBadRequest, "invalid signature")
    gives, asks = (Decimal(signed[name]).scaleb(-6) for name in ("makerAmount", "takerAmount"))
    order_id = signatures.order_id(signed, market)
    return PostedOrder(order_id, caller, maker, market, signed["tokenId"], signed["side"], gives, asks)


def own_order(exchange, caller, order_id):
    order = exchange.engine.orders.get(order_id)
    return order if order and order.owner.address == caller.address else None


def cancel_order(exchange, caller, request, body):
    order = own_order(exchange, caller, body["orderID"])
    if order is None or order.status != "LIVE":
        return {"canceled": [], "not_canceled": {body["orderID"]: "order can't be found or is not live"}}
    exchange.engine.cancel(order)
    return {"canceled": [order.id], "not_canceled": {}}


def get_order(exchange, caller, request, body):
    if (order := own_order(exchange, caller, request.match_info["id"])) is None:
        raise failure(web.HTTPNotFound, "order not found")
    exchange.engine.look_at(order)
    return None if order.is_over and (order.fate.forgotten or exchange.nex) else order_json(order)


def list_trades(exchange, caller, request, body):
    """Newest first, in pages that are short enough for tests to meet a second one."""
    query = request.query
    trades = [
        trade
        for trade in reversed(exchange.engine.trades)
        if trade.order.owner.address == caller.address
        and trade.order.market.condition_id.startswith(query.get("market", ""))
        and trade.order.created_at >= int(query.get("after", 0))
        and exchange.engine.is_listed(trade)
    ]
    start = int(query.get("next_cursor", 0))
    end = start + TRADES_A_PAGE
    return {
        "data": [trade_json(trade, "TRADE_STATUS_", exchange.nex) for trade in trades[start:end]],
        "next_cursor": str(end) if end < len(trades) else LAST_PAGE,
    }


def account_of(exchange, caller, request):
    """The caller's wallet of the type that is asked about."""
    owned = signatures.wallets_of(caller.address)[int(request.query["signature_type"])]
    accounts = [exchange.accounts[address] for address in owned]
    delegated = [account for account in exchange.accounts if caller.address in account.session_keys]
    return max(accounts + delegated, key=lambda account: account.cash)


def look_at_chain(exchange, account):
    """The new engine has no route that refreshes a balance, so it must follow the chain by itself."""
    if exchange.nex:
        account.shares_seen.update(account.shares)


def token_asked(exchange, request):
    if (token := request.query.get("token_id")) is not None:
        is_v2 = exchange.markets.by_token[token].version == "v2"
        if request.query["asset_type"] != ("CONDITIONAL-V2" if is_v2 else "CONDITIONAL"):
            raise failure(web.HTTPBadRequest, "invalid asset type")
    return token


def get_balance(exchange, caller, request, body):
    account = account_of(exchange, caller, request)
    look_at_chain(exchange, account)
    if token := token_asked(exchange, request):
        allowances = {spender: str(2**256 - 1) for spender in account.operators}
        return {"balance": str(account.shares_seen[token]), "allowances": allowances}
    allowances = {spender: str(account.allowances[spender]) for spender in SPENDERS}
    return {"balance": str(account.cash), "allowances": allowances}


def update_balance(exchange, caller, request, body):
    if exchange.nex:
        raise failure(web.HTTPNotFound, "not found")
    account = account_of(exchange, caller, request)
    if token := token_asked(exchange, request):
        account.shares_seen[token] = account.shares[token]
    return ""
