"""The CLOB's public routes, and the site's geoblock check."""

import json
import time
from functools import partial

from aiohttp import web

from tests.exchange.markets import BUY, SELL, digest

MOST_BOOKS = 500


def install(exchange):
    exchange.geoblock = {"blocked": False, "ip": "127.0.0.1", "country": "IE", "region": "L"}

    async def geoblock(request):
        return web.json_response(exchange.geoblock)

    exchange.route("site", "GET /api/geoblock", geoblock)
    for route, handler in {
        "GET /time": lambda markets, request, body: int(time.time()),
        "GET /book": partial(one_book, exchange),
        "POST /books": partial(many_books, exchange),
        "GET /tick-size": lambda m, request, body: {"minimum_tick_size": float(asked(m, request).tick)},
        "GET /neg-risk": lambda m, request, body: {"neg_risk": asked(m, request).neg_risk},
        "GET /markets-by-token/{token_id}": market_by_token,
        "GET /clob-markets/{condition}": clob_market,
    }.items():
        exchange.route("clob", route, partial(serve, exchange.markets, handler))


async def serve(markets, handler, request):
    body = await request.read()
    with markets.lock:
        return web.json_response(handler(markets, request, body))


def failure(kind, message):
    return kind(text=json.dumps({"error": message}), content_type="application/json")


def asked(markets, request):
    token = request.match_info.get("token_id") or request.query.get("token_id")
    if token not in markets.by_token:
        raise failure(web.HTTPNotFound, "market not found")
    return markets.by_token[token]


def one_book(exchange, markets, request, body):
    market = asked(markets, request)
    if market.closed:
        raise failure(web.HTTPNotFound, "No orderbook exists for the requested token id")
    return book_json(market, request.query["token_id"], exchange.nex)


def many_books(exchange, markets, request, body):
    """Unknown tokens are left out without a word, and the rest come in another order."""
    tokens = [entry["token_id"] for entry in json.loads(body)]
    if len(tokens) > MOST_BOOKS:
        raise failure(web.HTTPBadRequest, "Payload exceeds the limit")
    known = {token: markets.by_token[token] for token in sorted(tokens) if token in markets.by_token}
    return [book_json(market, token, exchange.nex) for token, market in known.items() if not market.closed]


def book_json(market, token, nex=False):
    """The best level comes last, and the timestamp is that of the latest change."""

    def side(name):
        return [{"price": str(price), "size": str(size)} for price, size in market.levels(token, name)[::-1]]

    return {
        "market": market.condition_id,
        "asset_id": token,
        "timestamp": str(market.changed_at),
        "hash": "" if nex else f"{digest(token, market.changed_at):064x}"[:40],
        "bids": side(BUY),
        "asks": side(SELL),
        "min_order_size": str(market.minimum),
        "tick_size": str(market.tick),
        "neg_risk": market.neg_risk,
        "last_trade_price": "",
    }


def market_by_token(markets, request, body):
    market = asked(markets, request)
    yes, no = market.tokens
    return {"condition_id": market.condition_id, "primary_token_id": yes, "secondary_token_id": no}


def clob_market(markets, request, body):
    condition = request.match_info["condition"].ljust(66, "0")
    if (market := markets.by_condition.get(condition)) is None:
        raise failure(web.HTTPNotFound, "market not found")
    return {
        "c": market.condition_id,
        "t": [{"t": token, "o": label} for token, label in zip(market.tokens, ("Yes", "No"), strict=True)],
        "mts": float(market.tick),
        "mos": float(market.minimum),
        "nr": market.neg_risk,
        **({"fd": {"r": float(market.fee_rate), "e": 1, "to": True}} if market.fee_rate else {}),
    }
