"""The market stream for thousands of sockets. Its frames are numbered, as the new engine's are."""

import json
import uuid
from collections import Counter, defaultdict
from decimal import Decimal

from picows import WSFrame, WSListener, WSMsgType, WSTransport, ws_create_server

from benchmarks.desk.whole_venue.delay import Delay
from benchmarks.desk.whole_venue.listing import Listing
from tests.exchange.market_channel import MOST_TOKENS
from tests.exchange.markets import BUY, SELL, ListedMarket


class Channel:
    def __init__(self, listing: Listing, delay: Delay) -> None:
        self.listing, self.delay = listing, delay
        self.subscribers: defaultdict[str, set[_Subscriber]] = defaultdict(set)
        self._epoch, self._counts = str(uuid.uuid4()), Counter[str]()
        listing.markets.on_change.append(self._changed)

    async def serve(self) -> str:
        server = await ws_create_server(lambda _: _Subscriber(self), "127.0.0.1", 0, backlog=1000)
        return f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/ws/market"

    def snapshot(self, token: str) -> str:
        market = self.listing.markets.by_token[token]
        return self.listing.book(token, f',"event_type":"book",{self._number(market)}')

    def _number(self, market: ListedMarket) -> str:
        return f'"epoch":"{self._epoch}","seq":{self._counts[market.id]}'

    def _changed(self, market: ListedMarket, changes: list[tuple[str, Decimal, Decimal]]) -> None:
        (yes, no), entries = market.tokens, []
        bid, ask = max(market.bids, default=0), min(market.asks, default=1)
        for side, price, size in changes:
            self._counts[market.id] += 1
            both = f'"size":"{size}","hash":"",{self._number(market)}'
            entries += [
                f'{{"asset_id":"{yes}","price":"{price}","side":"{side}",{both},'
                f'"best_bid":"{bid}","best_ask":"{ask}"}}',
                f'{{"asset_id":"{no}","price":"{1 - price}","side":"{SELL if side == BUY else BUY}",{both},'
                f'"best_bid":"{1 - ask}","best_ask":"{1 - bid}"}}',
            ]
        frame = (
            f'{{"market":"{market.condition_id}","price_changes":[{",".join(entries)}],'
            f'"timestamp":"{market.changed_at}","event_type":"price_change"}}'
        )
        for subscriber in self.subscribers[yes] | self.subscribers[no]:
            subscriber.send(frame)


class _Subscriber(WSListener):
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._tokens: set[str] = set()

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._transport = transport

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        if frame.msg_type == WSMsgType.TEXT:
            self._channel.delay.call(self._hear, frame.get_payload_as_utf8_text())
        elif frame.msg_type == WSMsgType.CLOSE:
            transport.send_close()
            transport.disconnect()

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._unsubscribe(set(self._tokens))

    def send(self, text: str) -> None:
        self._channel.delay.call(self._transport.send, WSMsgType.TEXT, text.encode())

    def _hear(self, text: str) -> None:
        if text == "PING":
            self.send("PONG")
        elif (message := json.loads(text)).get("operation") == "unsubscribe":
            self._unsubscribe(set(message["assets_ids"]))
        elif not self._transport.is_disconnected:
            new = [token for token in message["assets_ids"] if token not in self._tokens]
            self._tokens.update(new)
            for token in new:
                self._channel.subscribers[token].add(self)
            if len(self._tokens) <= MOST_TOKENS:
                self.send(f"[{','.join(map(self._channel.snapshot, new))}]")

    def _unsubscribe(self, tokens: set[str]) -> None:
        self._tokens -= tokens
        for token in tokens:
            self._channel.subscribers[token].discard(self)
