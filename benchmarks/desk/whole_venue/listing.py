"""Copies of the census on the local exchange, with Gamma's pages and the books written out in advance."""

import gzip
import json
import random
from collections.abc import Iterator
from decimal import Decimal
from itertools import count
from typing import Any

import msgspec
from aiohttp import web

from agents.markets.recording import read_recording
from benchmarks.desk.venue import CENSUS, deepened
from benchmarks.measuring import recording_path
from benchmarks.scale import YEAR
from tests.exchange.gamma import PAGE, event_json, group_json, protocol_json
from tests.exchange.markets import BUY, SELL, ListedEvent, ListedMarket
from tests.exchange.server import Exchange

TAG = "census"
Json = dict[str, Any]


class Listing:
    """The census has real text and best prices. Each copy is some years later, so that none is related."""

    def __init__(self, exchange: Exchange, size: int, chance: random.Random) -> None:
        self.markets = exchange.markets
        # Each event's volume and JSON, by its id.
        self._events: dict[str, tuple[float, bytes]] = {}
        # By token: the JSON of its levels, until they change.
        self._levels: dict[str, str] = {}
        self._books = read_recording(recording_path(CENSUS)).books
        self._originals: dict[str, ListedMarket] = {}
        self._chance = chance
        for raw in _census_copies():
            if len(self.markets.by_id) >= size:
                break
            self._copy(raw)
        self.markets.on_change.append(self._forget_levels)
        exchange.faults.add("GET /events/keyset", self._list_events, None)
        exchange.faults.add("POST /books", self._list_books, None)

    def publish(self, event: ListedEvent, entry: Json | None = None) -> None:
        self._events[event.id] = event.volume, msgspec.json.encode(entry or event_json(event))

    def book(self, token: str, extra: str = "") -> str:
        market = self.markets.by_token[token]
        return (
            f'{{"market":"{market.condition_id}","asset_id":"{token}","timestamp":"{market.changed_at}",'
            f'"hash":"",{self._levels_of(market, token)},"min_order_size":"5","tick_size":"{market.tick}",'
            f'"neg_risk":{"true" if market.neg_risk else "false"}{extra}}}'
        )

    def _copy(self, raw: Json) -> None:
        volume = sum(float(market.get("volumeNum") or 0) for market in raw["markets"])
        event = self.markets.add_event(raw["title"], neg_risk=bool(raw.get("negRisk")), volume=volume)
        for entry in raw["markets"]:
            tick = str(entry.get("orderPriceMinTickSize") or "0.01")
            market = self.markets.add(entry["question"], event=event, tick=tick)
            self._quote(market, entry["id"])
            entry |= {"id": market.id, "conditionId": market.condition_id}
            entry |= group_json(event) | protocol_json(market)
        tags = [{"slug": TAG}]
        self.publish(event, raw | group_json(event) | {"id": event.id, "version": "v1", "tags": tags})

    def _quote(self, market: ListedMarket, census_id: str) -> None:
        original = self._originals.setdefault(census_id, market)
        if original is not market:
            market.bids, market.asks = dict(original.bids), dict(original.asks)
        elif book := self._books.get(census_id):
            market.bids = deepened(book.bids, Decimal("-0.01"), self._chance)
            market.asks = deepened(book.asks, Decimal("0.01"), self._chance)
        for ours, theirs in zip(market.tokens, original.tokens, strict=True):
            self._levels[ours] = self._levels_of(original, theirs)

    def _levels_of(self, market: ListedMarket, token: str) -> str:
        if token not in self._levels:
            bids, asks = (
                ",".join([f'{{"price":"{price}","size":"{size}"}}' for price, size in levels[::-1]])
                for levels in (market.levels(token, BUY), market.levels(token, SELL))
            )
            self._levels[token] = f'"bids":[{bids}],"asks":[{asks}]'
        return self._levels[token]

    def _forget_levels(self, market: ListedMarket, changes: object) -> None:
        for token in market.tokens:
            self._levels.pop(token, None)

    async def _list_events(self, request: web.Request, proceed: Any) -> web.Response:
        query = request.query
        least = float(query.get("volume_min", 0))
        asked = [self._events[key] for key in query.getall("id", self._events) if key in self._events]
        found = sorted((event for event in asked if event[0] >= least), key=lambda event: -event[0])
        start = int(query.get("after_cursor", "c0")[1:])
        more = b',"next_cursor":"c%d"' % (start + PAGE) if start + PAGE < len(found) else b""
        entries = b",".join([entry for _, entry in found[start : start + PAGE]])
        return web.Response(body=b'{"events":[%s]%s}' % (entries, more), content_type="application/json")

    async def _list_books(self, request: web.Request, proceed: Any) -> web.Response:
        tokens = [entry["token_id"] for entry in await request.json()]
        with self.markets.lock:
            books = ",".join([self.book(token) for token in tokens if token in self.markets.by_token])
        return web.Response(text=f"[{books}]", content_type="application/json")


def _census_copies() -> Iterator[Json]:
    text = gzip.decompress((recording_path(CENSUS) / "events.json.gz").read_bytes())
    parts = YEAR.split(json.dumps(json.loads(text), separators=(",", ":"), ensure_ascii=False).encode())
    years = [int(year) for year in parts[1::2]]
    for copy in count(1):
        parts[1::2] = [b"%d" % (year + 4 * copy) for year in years]
        for event in msgspec.json.decode(b"".join(parts)):
            for entry in (event, *event["markets"]):
                if game := entry.get("gameId"):
                    entry["gameId"] = f"{copy}000{game}"
            yield event
