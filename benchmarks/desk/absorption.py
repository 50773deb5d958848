"""How many level changes a second the fast pass absorbs on one core, and whether it falls behind.

Many games are streamed over loopback sockets at once. Each replays a stretch of one real game in play, at its
real pace and with its real bursts. A change is counted once, although the venue sends both tokens' views.
"""

import asyncio
import csv
import gc
import gzip
import json
import math
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, permutations
from multiprocessing import get_context
from multiprocessing.connection import Connection
from typing import NamedTuple

import uvloop
from picows import WSFrame, WSListener, WSMsgType, WSTransport, ws_create_server

from agents.marketdata.watcher import processes
from agents.marketdata.watcher.fast import FastPass
from agents.marketdata.watcher.index import index_of
from agents.markets.market import Event, Market, Outcome
from agents.models import StoredFeed
from agents.platform import venues
from agents.relations.relation import Kind, Relation
from agents.venues.polymarket.endpoints import Endpoints
from agents.venues.polymarket.feed import PolymarketFeed
from agents.venues.polymarket.listing import Selection
from agents.venues.polymarket.timing import Timing
from benchmarks.measuring import Report, percentile, recording_path, sizes

TARGET, GOAL = 20_000, 100_000
# Each game's tokens begin with its number in place of this.
GAME = "@@@@"
MOST_LAG_MS = 50


class Tick(NamedTuple):
    seconds: float
    token: str
    side: str
    price: float
    size: float
    bid: float
    ask: float


class Change(NamedTuple):
    seconds: float
    token: str
    frame: bytes


def read_ticks() -> list[Tick]:
    """Those of one token of each market. The recording has both, which mirror each other."""
    with gzip.open(recording_path("nhl-in-play") / "ticks.csv.gz", "rt") as file:
        rows = [row for row in csv.DictReader(file) if row["event_type"] == "PRICE_CHANGE"]
    # Markets' clocks differ a little, and the order in which changes came is what counts.
    times = list(accumulate((int(row["timestamp_ms"]) for row in rows), max))
    yes, no = set(), set()
    for one, other in zip(rows[::2], rows[1::2], strict=False):
        pair = one["asset_id"], other["asset_id"]
        is_mirror = (
            one["size"] == other["size"] and abs(float(one["price"]) + float(other["price"]) - 1) < 1e-9
        )
        if is_mirror and pair[0] != pair[1] and (yes | no).isdisjoint(pair):
            yes.add(pair[0])
            no.add(pair[1])
    return [
        Tick(
            (at - times[0]) / 1000,
            GAME + row["asset_id"][len(GAME) :],
            "BUY" if row["side"] == "BID" else "SELL",
            *(float(row[name]) for name in ("price", "size", "best_bid", "best_ask")),
        )
        for at, row in zip(times, rows, strict=True)
        if row["asset_id"] in yes
    ]


def implications(ticks: list[Tick]) -> list[tuple[str, str]]:
    """The recording has no text, so one market is said to imply another wherever prices never deny it."""
    latest: dict[str, Tick] = {}
    pairs = set(permutations({tick.token for tick in ticks}, 2))
    for tick in ticks:
        latest[tick.token] = tick
        pairs -= {(tick.token, other.token) for other in latest.values() if tick.bid > other.ask}
        pairs -= {(other.token, tick.token) for other in latest.values() if other.bid > tick.ask}
    return sorted(pairs)


class Tape:
    """The ticks as frames, and the snapshots that each game starts from."""

    def __init__(self, ticks: list[Tick], starts: list[float]) -> None:
        self._levels = {tick.token: {"BUY": {}, "SELL": {}} for tick in ticks}
        self._seq: defaultdict[str, int] = defaultdict(int)
        self.snapshots: dict[str, str] = {}
        self.changes: list[Change] = []
        waiting = list(enumerate(starts))[::-1]
        for tick in ticks:
            while waiting and waiting[-1][1] <= tick.seconds:
                self._take_snapshots(f"{waiting.pop()[0]:04}")
            self.changes.append(Change(tick.seconds, tick.token, self._frame(tick)))

    def _take_snapshots(self, game: str) -> None:
        for template, sides in self._levels.items():
            token = template.replace(GAME, game)
            bids, asks = (
                [{"price": str(p), "size": str(s)} for p, s in side.items()] for side in sides.values()
            )
            book = {"event_type": "book", "asset_id": token, "bids": bids, "asks": asks}
            self.snapshots[token] = json.dumps(book | {"epoch": "0" * 36, "seq": self._seq[template]})

    def _frame(self, tick: Tick) -> bytes:
        """The recording lacks snapshots, so a best level that no tick has told of is made up."""
        sides, changes = self._levels[tick.token], [(tick.side, tick.price, tick.size)]
        sides[tick.side][tick.price] = tick.size
        sides["BUY"] = {price: size for price, size in sides["BUY"].items() if size and price <= tick.bid}
        sides["SELL"] = {price: size for price, size in sides["SELL"].items() if size and price >= tick.ask}
        for side, best in (("BUY", tick.bid), ("SELL", tick.ask)):
            if 0 < best < 1 and best not in sides[side]:
                sides[side][best] = 100
                changes.append((side, best, 100))
        self._seq[tick.token] += 1
        entries = [entry for change in changes for entry in self._views(tick, *change)]
        event = {"market": "0x" + "0" * 64, "price_changes": entries, "timestamp": "1780795851472"}
        return json.dumps(event | {"event_type": "price_change"}, separators=(",", ":")).encode()

    def _views(self, tick: Tick, side: str, price: float, size: float) -> Iterator[dict[str, object]]:
        both = {"size": str(size), "hash": "", "epoch": "0" * 36, "seq": self._seq[tick.token]}
        for token, its_side, prices in (
            (tick.token, side, (price, tick.bid, tick.ask)),
            (f"{tick.token}0", "SELL" if side == "BUY" else "BUY", (1 - price, 1 - tick.ask, 1 - tick.bid)),
        ):
            named = zip(("price", "best_bid", "best_ask"), (f"{each:g}" for each in prices), strict=True)
            yield {"asset_id": token, "side": its_side, **dict(named), **both}


def serve(pipe: Connection, ticks: list[Tick], games: int, seconds: int) -> None:
    """Send the port and when each change is due. Then, told when to start, play them."""
    starts = [game * (ticks[-1].seconds - seconds) / games for game in range(games)]
    tape, sockets = Tape(ticks, starts), dict[str, WSTransport]()
    times = [change.seconds for change in tape.changes]
    schedule = sorted(
        (
            (change.seconds - start, f"{game:04}", change)
            for game, start in enumerate(starts)
            for change in tape.changes[bisect_left(times, start) : bisect_left(times, start + seconds)]
        ),
        key=lambda entry: entry[0],
    )

    class Subscriber(WSListener):
        def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
            if frame.msg_type == WSMsgType.TEXT and (text := frame.get_payload_as_utf8_text()) == "PING":
                transport.send(WSMsgType.TEXT, b"PONG")
            elif frame.msg_type == WSMsgType.TEXT:
                tokens = json.loads(text)["assets_ids"]
                sockets.update({token[: len(GAME)]: transport for token in tokens})
                transport.send(WSMsgType.TEXT, f"[{','.join(map(tape.snapshots.get, tokens))}]".encode())

    async def play() -> None:
        server = await ws_create_server(lambda _: Subscriber(), "127.0.0.1", 0)
        pipe.send((server.sockets[0].getsockname()[1], [entry[0] for entry in schedule]))
        began = await asyncio.to_thread(pipe.recv)
        for number, (due, game, change) in enumerate(schedule):
            if (wait := began + due - time.time()) > 0 or number % 500 == 0:
                await asyncio.sleep(max(wait, 0))
            sockets[game].send(WSMsgType.TEXT, change.frame.replace(GAME.encode(), game.encode()))
        await asyncio.to_thread(pipe.recv)

    gc.disable()
    uvloop.run(play())


def watch(port: int, tokens: set[str], pairs: list[tuple[str, str]], games: int) -> FastPass:
    """A fast pass that has every game's snapshots. It stores nothing, and checks nothing by REST."""
    markets, relations = {}, []
    for game in (f"{number:04}" for number in range(games)):
        for token in (template.replace(GAME, game) for template in tokens):
            markets[token] = Market(id=token, event=Event(game), question="", tokens=(token, f"{token}0"))
        for pair in pairs:
            outcomes = tuple(Outcome(template.replace(GAME, game)) for template in pair)
            relations.append(Relation(Kind.IMPLIES, outcomes))
    endpoints = replace(Endpoints.from_settings(), market_stream=f"ws://127.0.0.1:{port}/ws/market")
    feed = PolymarketFeed(endpoints, Selection((), 0, None, None), timing=Timing(pause=3600))
    with venues.replaced(stored := StoredFeed(pk=1), feed):
        fast = FastPass(stored)
    fast.adopt(index_of(markets, relations, None, lone=True))
    while fast.stream.streamed() < len(markets):
        fast.scan(0.1)
    return fast


def run(report: Report, ticks: list[Tick], rate: int, seconds: int) -> None:
    games = math.ceil(1.02 * rate * ticks[-1].seconds / len(ticks))
    ours, theirs = get_context("spawn").Pipe()
    venue = get_context("spawn").Process(target=serve, args=[theirs, ticks, games, seconds], daemon=True)
    venue.start()
    port, due = ours.recv()
    fast = watch(port, {tick.token for tick in ticks}, implications(ticks), games)
    numbering, lags = fast.stream._shared.numbering, []
    ours.send(began := time.time() + 0.1)
    cpu = time.process_time()
    while numbering.steps < len(due):
        assert not numbering.jumps, "A change was lost."
        oldest = due[numbering.steps]
        fast.scan(0.1)
        lags.append((oldest, time.time() - began - oldest))
    cpu = time.process_time() - cpu
    ours.send(None)
    fast.stream.close()
    venue.join()

    every = [1000 * lag for _, lag in lags]
    median, p99 = percentile(every, 0.5), percentile(every, 0.99)
    last = percentile(every[bisect_left(lags, (0.9 * lags[-1][0], 0)) :], 0.5)
    measure = f"{len(due) / seconds:,.0f} a second, in {games} games"
    lag = f"median {median:.1f} ms, p99 {p99:.0f} ms, median at the end {last:.1f} ms"
    result = f"{cpu / seconds:.0%} of a core. Lag: {lag}"
    if rate <= TARGET:
        report.check(measure, result, target="no growing lag", met=last <= MOST_LAG_MS)
    else:
        report.note(measure, result)


def main() -> None:
    size, report = sizes(__doc__, seconds=20), Report("Level changes absorbed")
    ticks = read_ticks()
    processes.tune_interpreter()
    for rate in (TARGET, GOAL):
        run(report, ticks, rate, size.seconds)
    report.finish()


if __name__ == "__main__":
    main()
