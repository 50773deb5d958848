"""The watcher's own threads, on the local exchange."""

import threading
from datetime import timedelta

import pytest
from django.db import connection

from agents.marketdata import catalogue
from agents.marketdata.watcher import fast
from agents.marketdata.watcher.crawl import watch_catalogues
from agents.marketdata.watcher.watch import watch_books
from agents.models import AgentEvent
from agents.platform import venues
from agents.strategy import hiring
from tests.exchange.faults import refuse
from tests.venues.polymarket.reading import eventually, quick_feed


@pytest.fixture
def boats(exchange):
    return exchange.markets.race(["0.30"] * 3, version="v2")


@pytest.fixture
def stored(bench, boats, monkeypatch):
    monkeypatch.setattr(fast, "REPORT_EVERY", timedelta(0))
    hiring.hire(bench.admin, "on live prices", feed="polymarket")
    stored, stop = catalogue.ensure_feed("polymarket"), threading.Event()

    def run(watch):
        watch(stop)
        connection.close()

    with venues.replaced(stored, quick_feed(lap=0.05, outage=0.5)):
        threads = [threading.Thread(target=run, args=[watch]) for watch in (watch_books, watch_catalogues)]
        for thread in threads:
            thread.start()
        yield stored
        stop.set()
        for thread in threads:
            thread.join()


def test_an_opportunity_comes_with_the_prices_goes_with_the_feed_and_returns_with_it(exchange, boats, stored):
    opportunities = stored.opportunities.current()
    problems = AgentEvent.objects.filter(kind="feed.problem")
    eventually(lambda: exchange.market_channel.subscribers)
    exchange.markets.reprice(boats[0], bids={"0.45": 100}, asks={"0.47": 100})
    eventually(lambda: opportunities.filter(profit=5).exists())
    exchange.markets.reprice(boats[0], bids={"0.45": 60})
    eventually(lambda: opportunities.filter(profit=3).exists())

    exchange.faults.add("POST /books", refuse(503), times=None)
    eventually(problems.filter(message__contains="answered 503").exists)
    assert not opportunities.exists()

    exchange.faults.clear()
    eventually(problems.filter(message__contains="reading again").exists)
    eventually(opportunities.exists)

    for boat in (rivals := exchange.markets.race(["0.56"] * 2)):
        exchange.market_channel.announce(boat)
    eventually(opportunities.filter(title=rivals[0].event.title, profit=12).exists)
