"""What the benchmarks list on the local exchange."""

import gc
import gzip
import json
import random
import time
from decimal import Decimal
from functools import cache
from typing import Any

from aiohttp import web

from agents.markets.book import Level
from agents.markets.recording import read_recording
from benchmarks.measuring import recording_path
from tests.exchange.books import book_json
from tests.exchange.markets import ListedMarket
from tests.exchange.server import Exchange

CENSUS = "census-2026-03-11"
LEVELS = 25
WORDING = ("description", "outcomes", "groupItemTitle", "resolutionSource", "createdAt", "endDate")
GAMES = ("gameStartTime", "sportsMarketType", "line", "feesEnabled", "volumeNum")


class Race:
    """Two rivals in a neg-risk event, busy enough to be streamed. Their prices start in line."""

    def __init__(self, exchange: Exchange) -> None:
        self.markets = exchange.markets
        self.rivals = self.markets.race(["0.49", "0.49"], size=10)
        self.event = self.rivals[0].event
        self.event.volume = 10**10

    def break_line(self) -> float:
        """NO on both now costs $9.10 and pays $10. Returns when."""
        moved_at = time.time()
        self.markets.reprice(self.rivals[0], bids={"0.60": 10}, asks={"0.62": 10})
        return moved_at

    def mend(self) -> None:
        self.markets.reprice(self.rivals[0], bids={"0.49": 10}, asks={"0.51": 10})


def list_census(exchange: Exchange, most_events: int) -> None:
    folder, chance = recording_path(CENSUS), random.Random(1)
    books, step = read_recording(folder).books, Decimal("0.01")
    for raw in json.loads(gzip.decompress((folder / "events.json.gz").read_bytes()))[:most_events]:
        volume = 1_000 + sum(float(market.get("volumeNum") or 0) for market in raw["markets"])
        event = exchange.markets.add_event(raw["title"], neg_risk=bool(raw.get("negRisk")), volume=volume)
        for market in raw["markets"]:
            book = books.get(market["id"])
            exchange.markets.add(
                market["question"],
                event=event,
                bids=deepened(book.bids, -step, chance) if book else {},
                asks=deepened(book.asks, step, chance) if book else {},
                extra={name: market.get(name) for name in (*WORDING, *GAMES)},
            )
    _write_books_once(exchange)
    gc.freeze()


def deepened(best: tuple[Level, ...], step: Decimal, chance: random.Random) -> dict[Decimal, Decimal]:
    """The census has one level a side. Real books have dozens, of all sizes."""
    prices = [best[0].price + step * number for number in range(LEVELS)] if best else []
    return {price: Decimal(chance.randrange(500, 10**6)) / 100 for price in prices if 0 < price < 1}


def _write_books_once(exchange: Exchange) -> None:
    """The exchange has one thread. Writing out 500 deep books anew would hold up every order behind it."""
    by_token = exchange.markets.by_token

    @cache
    def written(market: ListedMarket, token: str, changed_at: int) -> bytes:
        return json.dumps(book_json(market, token)).encode()

    async def books(request: web.Request, proceed: Any) -> web.Response:
        tokens = [entry["token_id"] for entry in await request.json()]
        with exchange.markets.lock:
            entries = [written(by_token[token], token, by_token[token].changed_at) for token in tokens]
        return web.Response(body=b"[%s]" % b",".join(entries), content_type="application/json")

    exchange.faults.add("POST /books", books, None)
