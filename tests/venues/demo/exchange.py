from datetime import UTC, datetime, timedelta

from agents.arbitrage.scan import scan
from agents.relations.discovery import discover
from agents.venues.demo import DemoFeed

START = datetime(2026, 10, 31, 23, 52, 7, 250_000, tzinfo=UTC)


class Exchange:
    """The demo under a clock that the test sets, with the relations that the desk would find in it."""

    def __init__(self, seed=1, start=START):
        self.start = self.now = start
        self.feed = DemoFeed(seed, start, lambda: self.now)

    def at(self, **elapsed):
        self.now = self.start + timedelta(**elapsed)
        return self

    def list_markets(self):
        self.markets = {market.id: market for page in self.feed.catalogue() for market in page}
        return self.markets

    def relate(self):
        self.relations = discover(self.list_markets().values())
        return self.relations

    def books(self):
        return self.feed.books(list(self.markets.values()))

    def refreshed(self, ids):
        return {market.id: market for market in self.feed.refresh([self.markets[id] for id in ids])}

    def baskets(self):
        return scan(self.markets, self.books(), self.relations, now=self.now)
