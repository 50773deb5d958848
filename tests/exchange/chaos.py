"""Spoils the trading routes and the fate of orders, by the draws of one random generator."""

import math
from collections import Counter
from contextlib import suppress
from decimal import Decimal

from aiohttp import web

from tests.exchange.faults import answer, lose_reply, lose_request, refuse
from tests.exchange.markets import BUY, SELL
from tests.exchange.matching import Fate
from tests.exchange.orders import post_order

LOOK_UPS = ("GET /data/order/{id}", "GET /data/trades", "GET /balance-allowance/update", "POST /books")
NO_CASH = "not enough balance / allowance"
GAP = Decimal("0.2")
BLANKS = (
    ("fee_rate_bps", "price"),
    ("size", "maker.price"),
    ("maker.matched_amount",),
    ("size", "maker.matched_amount"),
)


class Chaos:
    """While `level` is 0, nothing goes wrong. At 1, about half of all orders meet some fault."""

    def __init__(self, exchange, random):
        self.exchange, self.random = exchange, random
        self.level = 0
        self.node_is_down = False
        # The side, BUY or SELL, of which every order is refused.
        self.refused_side = None
        self.injected = Counter()
        # The body of every order that was sent, whatever then became of it.
        self.arrived = []
        self._arrived_before = 0
        self._held_back = []
        self._post_faults = {
            "reply lost after acceptance": (7, lose_reply),
            "502 after acceptance": (2, bad_gateway),
            "request lost": (2, lose_request),
            "request held back": (2, self._hold_back),
            "400": (2, refuse(400, NO_CASH)),
            "425": (2, refuse(425, "the matching engine is restarting")),
            "429": (2, refuse(429, headers={"Retry-After": "3"})),
            "503": (2, answer({"error": "post-only mode", "code": "post_only_mode"}, 503)),
        }
        exchange.faults.add("POST /order", self._post, times=None)
        exchange.faults.add("POST /orders", self._post_batch, times=None)
        exchange.vet_in_batch = self._vet
        for route in LOOK_UPS:
            exchange.faults.add(route, self._read, times=None)
        exchange.faults.add("POST /", self._ask_node, times=None)

    def begin(self, level):
        """Draw the faults that last for a whole trade."""
        self.level = level
        self.node_is_down = self._happens("node down", 8)
        refused = self._happens("every repair of one kind refused", 10)
        self.refused_side = self.random.choice((BUY, SELL)) if refused else None
        self._arrived_before = len(self.arrived)

    def end(self):
        """Nothing more goes wrong, and whatever was held up or given up on now happens after all."""
        self.level, self.node_is_down, self.refused_side = 0, False, None
        self.deliver_held_back()
        self.exchange.engine.finish()
        self.exchange.engine.confirm_late()

    def stir(self):
        """What the chain may do between two looks."""
        engine = self.exchange.engine
        if self._happens("chance for failed fills to be confirmed", 15):
            engine.confirm_late()
        confirmed = [trade for trade in engine.trades[-3:] if trade.status == "CONFIRMED"]
        if confirmed and self._happens("fill confirmed again under a new hash", 3):
            engine.reorganise(confirmed[-1])

    def deliver_held_back(self):
        """Orders that the network had kept reach the exchange after all."""
        while self._held_back:
            with self.exchange.markets.lock, suppress(web.HTTPBadRequest):
                post_order(self.exchange, *self._held_back.pop(0))

    def _happens(self, name, percent):
        happens = self.random.random() < self.level * percent / 100
        self.injected[name] += happens
        return happens

    async def _post(self, request, proceed):
        self.arrived.append(await request.json())
        is_first = len(self.arrived) == self._arrived_before + 1
        if self.arrived[-1]["order"]["side"] == self.refused_side and not is_first:
            return await refuse(400, NO_CASH)(request, proceed)
        self._draw_fate()
        return await self._spoil(request, proceed)

    async def _post_batch(self, request, proceed):
        self.arrived += await request.json()
        return await self._spoil(request, proceed)

    def _vet(self, body):
        self._draw_fate()
        return NO_CASH if self._happens("one order of a batch refused", 8) else None

    def _draw_fate(self):
        self.exchange.engine.fates.clear()
        self.exchange.engine.fates.append(self._fate())

    async def _spoil(self, request, proceed):
        for name, (percent, fault) in self._post_faults.items():
            if self._happens(name, percent):
                return await fault(request, proceed)
        return await proceed()

    async def _read(self, request, proceed):
        return await refuse(400)(request, proceed) if self._happens("read refused", 3) else await proceed()

    async def _ask_node(self, request, proceed):
        return await refuse(500)(request, proceed) if self.node_is_down else await proceed()

    async def _hold_back(self, request, proceed):
        caller, body = await self.exchange.auth.caller(request), await request.json()
        self._held_back += [(caller, None, each) for each in (body if isinstance(body, list) else [body])]
        return await lose_request(request, proceed)

    def _fate(self):
        moves = [
            ("book emptied", 4, self._empty),
            ("every book pulled away", 4, self._widen),
            ("partial fill", 9, self._thin),
            ("overfill", 7, self._improve),
        ]
        stuck = self._happens("match stuck", 1.5)
        return Fate(
            before=next((move for name, percent, move in moves if self._happens(name, percent)), None),
            delayed=self.random.randint(1, 3) if self._happens("delayed order", 8) else 0,
            unlisted=self.random.randint(1, 3) if self._happens("trade listed late", 5) else 0,
            unsettled=math.inf if stuck else self.random.choice((0, 0, 0, 1, 2)),
            split=self._happens("one trade a level", 20),
            failing=(self.random.choice((0, 0, 1)),)
            if self._happens("fill failed after matching", 8)
            else (),
            confirms_late=self.random.random() < 0.4,
            blank=self.random.choice(BLANKS) if self._happens("blank numbers in a trade", 6) else (),
            forgotten=self._happens("order forgotten", 8),
            rests=self._happens("order left resting", 1),
        )

    def _empty(self, order):
        self._move(order, lambda levels, better: {price - 6 * better: size for price, size in levels.items()})

    def _widen(self, order):
        """The order finds nothing, and both repairs have become dear."""
        for market in order.market.event.markets:
            bids = {price - GAP: size for price, size in market.bids.items() if price > GAP}
            asks = {price + GAP: size for price, size in market.asks.items() if price + GAP < 1}
            self.exchange.markets.reprice(market, bids, asks)

    def _thin(self, order):
        part = Decimal(self.random.randint(5, 60)) / 100
        self._move(
            order,
            lambda levels, better: (
                {price - 4 * better: size for price, size in levels.items()}
                | {price: round(size * part, 2) for price, size in levels.items()}
            ),
        )

    def _improve(self, order):
        self._move(order, lambda levels, better: {price + better: size * 2 for price, size in levels.items()})

    def _move(self, order, change):
        """Change the side that the order meets. `better` is a cent in the taker's favour."""
        market = order.market
        side = "asks" if (order.side == BUY) == (order.token == market.tokens[0]) else "bids"
        levels = change(getattr(market, side), Decimal("-0.01" if side == "asks" else "0.01"))
        self.exchange.markets.reprice(market, **{side: {p: size for p, size in levels.items() if 0 < p < 1}})


async def bad_gateway(request, proceed):
    with suppress(web.HTTPException):
        await proceed()
    return web.Response(status=502)
