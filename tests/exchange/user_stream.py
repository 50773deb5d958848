"""The socket on which a trader hears of their own orders and trades."""

import asyncio
import json
from functools import partial

from aiohttp import web

from tests.exchange.matching import PostedOrder
from tests.exchange.order_json import order_json, trade_json


def install(exchange):
    exchange.route("stream", "GET /ws/user", partial(serve, exchange))


async def serve(exchange, request):
    socket = web.WebSocketResponse()
    await socket.prepare(request)
    hello = await socket.receive_json()
    given = tuple(hello.get("auth", {}).get(name) for name in ("apiKey", "secret", "passphrase"))
    caller = next((each for each in exchange.auth.issued.values() if each[1:] == given), None)
    if caller is None:
        await socket.close(code=1008, message=b"authentication failed")
        return socket
    frames = asyncio.Queue()

    def tell(thing):
        order = thing if isinstance(thing, PostedOrder) else thing.order
        if order.owner == caller and order.market.condition_id in hello.get(
            "markets", [order.market.condition_id]
        ):
            exchange.loop.call_soon_threadsafe(frames.put_nowait, json.dumps(event_json(thing)))

    exchange.engine.listeners.append(tell)
    sender = asyncio.create_task(send(socket, frames))
    try:
        async for message in socket:
            if message.data == "PING":
                frames.put_nowait("PONG")
    finally:
        exchange.engine.listeners.remove(tell)
        sender.cancel()
    return socket


async def send(socket, frames):
    while True:
        await socket.send_str(await frames.get())


def event_json(thing):
    if not isinstance(thing, PostedOrder):
        return trade_json(thing) | {"event_type": "trade", "type": "TRADE"}
    change = {"LIVE": "PLACEMENT", "CANCELED": "CANCELLATION"}.get(thing.status, "UPDATE")
    return order_json(thing) | {"event_type": "order", "type": change, "created_at": str(thing.created_at)}
