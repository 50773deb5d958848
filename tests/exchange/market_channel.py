"""The market stream, and the ways in which it is known to fail."""

import asyncio
import json
import math
import uuid
from collections import Counter
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.exchange.books import book_json
from tests.exchange.markets import BUY, SELL

MOST_TOKENS = 500


def install(exchange):
    exchange.market_channel = channel = MarketChannel(exchange)
    exchange.route("stream", "GET /ws/market", channel.serve)


@dataclass(eq=False)
class Subscriber:
    transport: object
    tokens: set = field(default_factory=set)
    outbox: asyncio.Queue = field(default_factory=asyncio.Queue)
    pings: int = 0
    # Whether it has asked for the custom features, such as news of markets.
    hears_news: bool = False
    # A silent socket answers pings and sends no books. A dead one sends nothing.
    silent: bool = False
    dead: bool = False


class MarketChannel:
    def __init__(self, exchange):
        self.subscribers = []
        self.connections = 0
        # Further sockets are refused while this many are open.
        self.most_sockets = math.inf
        # How many of the coming changes are lost on the way.
        self.lose = 0
        # The new engine numbers its changes. What it counts is undocumented: here, each token's changes.
        self.epoch, self._counts = str(uuid.uuid4()), Counter()
        self._exchange = exchange
        self._loop = exchange.loop
        self._markets = exchange.markets
        self._markets.on_change.append(self._changed)
        self._markets.on_resolve.append(self._resolved)

    def disconnect(self):
        for subscriber in list(self.subscribers):
            self._loop.call_soon_threadsafe(subscriber.transport.abort)

    def broadcast(self, market, frame):
        for subscriber in list(self.subscribers):
            if not subscriber.tokens.isdisjoint(market.tokens):
                self._send(subscriber, frame)

    def announce(self, market):
        news = event(market, "new_market", id=market.id, event_message={"id": market.event.id})
        for subscriber in list(self.subscribers):
            if subscriber.hears_news:
                self._send(subscriber, news | {"question": market.question, "assets_ids": market.tokens})

    async def serve(self, request):
        if len(self.subscribers) >= self.most_sockets:
            raise web.HTTPTooManyRequests
        subscriber = Subscriber(request.transport)
        self.subscribers.append(subscriber)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.connections += 1
        writer = asyncio.create_task(self._write(socket, subscriber.outbox))
        try:
            async for message in socket:
                if message.type == WSMsgType.TEXT and not subscriber.dead:
                    self._hear(subscriber, message.data)
        finally:
            self.subscribers.remove(subscriber)
            writer.cancel()
        return socket

    async def _write(self, socket, outbox):
        try:
            while True:
                await socket.send_str(await outbox.get())
        except ConnectionError:
            pass

    def _hear(self, subscriber, text):
        if text == "PING":
            subscriber.pings += 1
            subscriber.outbox.put_nowait("PONG")
            return
        message = json.loads(text)
        tokens = set(message["assets_ids"])
        subscriber.hears_news |= message.get("custom_feature_enabled", False)
        with self._markets.lock:
            if message.get("operation") == "unsubscribe":
                subscriber.tokens = subscriber.tokens - tokens
                return
            new, subscriber.tokens = tokens - subscriber.tokens, subscriber.tokens | tokens
            known = {token: self._markets.by_token[token] for token in new & self._markets.by_token.keys()}
            books = [
                book_json(market, token, self._exchange.nex) | self._sequence(token)
                for token, market in known.items()
                if not market.closed
            ]
            if len(subscriber.tokens) <= MOST_TOKENS:
                self._send(subscriber, [book | {"event_type": "book"} for book in books])

    def _send(self, subscriber, frame):
        if not (subscriber.silent or subscriber.dead):
            text = frame if isinstance(frame, str) else json.dumps(frame)
            self._loop.call_soon_threadsafe(subscriber.outbox.put_nowait, text)

    def _sequence(self, token, step=0):
        self._counts[token] += step
        return {"epoch": self.epoch, "seq": self._counts[token]} if self._exchange.nex else {}

    def _changed(self, market, changes):
        views = (entry for change in changes for entry in both_views(market, *change))
        entries = (
            [entry | self._sequence(entry["asset_id"], 1) for entry in views] if self.subscribers else []
        )
        if self.lose:
            self.lose -= 1
        elif entries:
            self.broadcast(market, event(market, "price_change", price_changes=entries))

    def _resolved(self, market):
        self.broadcast(market, event(market, "market_resolved", id=market.id, assets_ids=market.tokens))


def event(market, kind, **fields):
    return {"event_type": kind, "market": market.condition_id, "timestamp": str(market.changed_at), **fields}


def both_views(market, side, price, size):
    views = ((side, price), (SELL if side == BUY else BUY, 1 - price))
    for token, (side, price) in zip(market.tokens, views, strict=True):
        bids, asks = market.levels(token, BUY), market.levels(token, SELL)
        yield {
            "asset_id": token,
            "price": str(price),
            "size": str(size),
            "side": side,
            "best_bid": str(bids[0][0] if bids else 0),
            "best_ask": str(asks[0][0] if asks else 1),
        }
