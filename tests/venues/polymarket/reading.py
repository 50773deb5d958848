"""A feed on the local exchange, with its waits cut to hundredths of a second."""

import time
from dataclasses import replace

from agents.venues.polymarket.feed import PolymarketFeed
from agents.venues.polymarket.public_api import Pace
from agents.venues.polymarket.timing import Timing

PACE = Pace(requests=10_000, backoff=0)
TIMING = Timing(reconnect=0.01, pause=0.01, audit=0, glance=0.01, lap=3600, lap_without_socket=3600)


def quick_feed(pace=PACE, **timing):
    return PolymarketFeed.from_settings(pace, replace(TIMING, **timing))


def listed(feed):
    return [market for page in feed.catalogue() for market in page]


def eventually(check, seconds=20):
    deadline = time.monotonic() + seconds
    while not check():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.005)
