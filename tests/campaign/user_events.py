"""The user stream at its worst: events that are lost, repeated, out of order, and ahead of their reply."""

import json
from threading import Event

from agents.execution import orders
from agents.models import Order
from agents.platform import venues
from agents.venues.polymarket import user_stream
from tests.exchange.user_stream import event_json


class UserEvents:
    """There is no socket, so that a seed replays. The desk hears events only when they are delivered."""

    def __init__(self, bench, random, counts):
        self.random, self.counts = random, counts
        self._waiting, self._news = [], []
        client = venues.broker_of(bench.agent)._client()
        self.streams = {client.wallet: user_stream.UserStream(client, self._news.append, Event())}
        bench.exchange.engine.listeners.append(lambda thing: self._waiting.append(event_json(thing)))

    def deliver(self):
        events, self._waiting = self._waiting, []
        self.random.shuffle(events)
        [stream] = self.streams.values()
        for event in events:
            for _ in range(self.random.choice((0, 1, 1, 1, 2))):
                stream.hear(json.dumps(event))
        for order in Order.objects.filter(hash__in=self._news):
            before = order.status
            orders.take_news(order)
            order.refresh_from_db()
            self.counts["orders settled by the user stream, before any reply"] += (
                before == "unknown" != order.status
            )
        self._news.clear()
