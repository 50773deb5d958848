"""From a stored feed or agent to the Feed and the Broker that serve it."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from agents.markets.book import Book
from agents.markets.market import Market
from agents.messages.platform import AgentState
from agents.models import Agent, StoredFeed
from agents.platform import clock
from agents.venues.broker import Broker, BrokerError
from agents.venues.demo.trouble import RehearsingBroker, RehearsingFeed
from agents.venues.feed import Feed
from agents.venues.paper import PaperBroker
from agents.venues.polymarket.broker import PolymarketBroker
from agents.venues.polymarket.contracts import chain_id, describe_chain
from agents.venues.polymarket.endpoints import Endpoints
from agents.venues.recording import RecordingFeed

# web3 and the venue's SDK take seconds to import, so a desk with only paper funds never does.
if TYPE_CHECKING:
    from agents.venues.polymarket.signer import Signer
    from agents.venues.polymarket.wallet import Wallet

logger = logging.getLogger(__name__)

# Those that stand in for a feed, as in a backtest.
_feeds: dict[StoredFeed, Feed] = {}


def feed_of(stored: StoredFeed) -> Feed:
    return _feeds.get(stored) or _connect(stored.kind, stored.key, stored.seed, stored.created_at)


def broker_of(agent: Agent) -> Broker:
    if agent.is_live:
        return PolymarketBroker(Endpoints.from_settings(), wallet_of(agent))
    broker = RehearsingBroker if agent.can_rehearse else PaperBroker
    return broker(agent, feed_of(agent.feed), clock.sleep)


def wallet_of(agent: Agent) -> "Wallet":
    if not agent.wallet_address:
        raise BrokerError(AgentState.NO_WALLET(agent=agent, reason=agent.lifecycle_reason))
    if agent.chain_id != chain_id():
        raise BrokerError(
            AgentState.OTHER_CHAIN(
                agent=agent, own=describe_chain(agent.chain_id), configured=describe_chain(chain_id())
            )
        )
    return wallet_at(agent.wallet_address)


def wallet_at(address: str) -> "Wallet":
    return _wallet(Endpoints.from_settings(), address)


def signer_at(address: str) -> "Signer":
    """Build a wallet's signer. Only the orders worker has the key, so elsewhere this fails."""
    from agents.venues.polymarket.signer import Signer

    return Signer(Endpoints.from_settings(), wallet_at(address))


def listed_tokens(agent: Agent) -> list[str]:
    """List the tokens that the Data API says a live wallet holds, or none where it cannot be asked."""
    if not agent.is_live or not Endpoints.from_settings().data:
        return []
    from agents.venues.polymarket import portfolio

    try:
        return [row.token_id for row in portfolio.holdings(Endpoints.from_settings(), agent.wallet_address)]
    except BrokerError as error:
        logger.warning("The holdings of %s could not be listed: %s", agent, error)
        return []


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


@lru_cache(maxsize=8)
def _wallet(endpoints: Endpoints, address: str) -> "Wallet":
    from agents.venues.polymarket.wallet import Wallet

    return Wallet(endpoints, address)


@cache
def _connect(kind: str, key: str, seed: int, created_at: datetime) -> Feed:
    """Build a feed. It is cached by what it is, as a restore can give its id to another."""
    if kind == StoredFeed.Kind.DEMO:
        return RehearsingFeed(seed, created_at, clock.now)
    if kind == StoredFeed.Kind.POLYMARKET:
        from agents.venues.polymarket.feed import PolymarketFeed

        return PolymarketFeed.from_settings()
    return RecordingFeed(Path(key))
