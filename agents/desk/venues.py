"""From a stored feed or agent to the Feed and the Broker that serve it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from agents.desk import clock
from agents.desk.errors import Refused
from agents.markets.book import Book
from agents.markets.market import Market
from agents.models import Agent, StoredFeed
from agents.venues.broker import Broker
from agents.venues.demo import DemoFeed
from agents.venues.feed import Feed
from agents.venues.paper import PaperBroker
from agents.venues.recording import RecordingFeed

_feeds: dict[StoredFeed, Feed] = {}


def feed_of(stored: StoredFeed) -> Feed:
    if stored not in _feeds:
        _feeds[stored] = _connect(stored)
    return _feeds[stored]


def broker_of(agent: Agent) -> Broker:
    if agent.is_live:
        raise Refused("Live funds need a wallet: set POLY_PRIVATE_KEY and POLY_FUNDER_ADDRESS.")
    return PaperBroker(agent, feed_of(agent.feed))


def fresh_books(agent: Agent, markets: Iterable[Market]) -> dict[str, Book]:
    """The books as the agent's orders would meet them now. A failed read raises FeedError."""
    wanted = list(markets)
    return broker_of(agent).available(feed_of(agent.feed).books(wanted)) if wanted else {}


@contextmanager
def replaced(stored: StoredFeed, feed: Feed) -> Iterator[None]:
    _feeds[stored] = feed
    try:
        yield
    finally:
        del _feeds[stored]


def _connect(stored: StoredFeed) -> Feed:
    if stored.kind == StoredFeed.Kind.DEMO:
        return DemoFeed(stored.seed, stored.created_at, clock.now)
    if stored.kind == StoredFeed.Kind.POLYMARKET:
        from agents.venues.polymarket.feed import PolymarketFeed

        return PolymarketFeed.from_settings()
    return RecordingFeed(Path(stored.key))
