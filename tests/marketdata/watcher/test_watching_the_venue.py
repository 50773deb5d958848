"""The watcher's own threads, on the local exchange."""

import threading

import pytest
from django.db import connection

from agents.marketdata import catalogue
from agents.marketdata.watcher.watch import watch_feeds
from agents.models import AgentEvent
from agents.platform import venues
from agents.strategy import hiring
from tests.exchange.faults import refuse
from tests.venues.polymarket.reading import eventually, quick_feed


@pytest.fixture
def boats(exchange):
    return exchange.markets.race(["0.30"] * 3, version="v2")


@pytest.fixture
def stored(bench, boats):
    hiring.hire(bench.admin, "on live prices", feed="polymarket")
    stored, stop = catalogue.ensure_feed("polymarket"), threading.Event()

    def watch():
        watch_feeds(stop)
        connection.close()

    with venues.replaced(stored, quick_feed(lap=0.05, outage=0.5)):
        thread = threading.Thread(target=watch)
        thread.start()
        yield stored
        stop.set()
        thread.join()


def test_an_opportunity_comes_with_the_prices_goes_with_the_feed_and_returns_with_it(exchange, boats, stored):
    opportunities = stored.opportunities.current()
    problems = AgentEvent.objects.filter(kind="feed.problem")
    eventually(lambda: exchange.market_channel.subscribers)
    exchange.markets.reprice(boats[0], bids={"0.45": 100}, asks={"0.47": 100})
    eventually(lambda: opportunities.filter(profit=5).exists())

    exchange.faults.add("POST /books", refuse(503), times=None)
    eventually(problems.filter(message__contains="answered 503").exists)
    assert not opportunities.exists()

    exchange.faults.clear()
    eventually(problems.filter(message__contains="reading again").exists)
    eventually(opportunities.exists)
