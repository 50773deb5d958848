"""Gamma says nothing of a proposal or a dispute on the second protocol."""

import pytest

from tests.exchange.faults import answer, refuse
from tests.venues.polymarket.reading import listed, quick_feed

STATUSES = {
    "initialized": "open",
    "posed": "open",
    "active": "open",
    "proposed": "proposed",
    "reproposed": "proposed",
    "challenged": "disputed",
    "disputed": "disputed",
    "arbitration": "disputed",
    "resolved": "resolved",
}


def test_the_catalogue_and_a_refresh_both_show_how_far_the_oracle_has_got(exchange):
    boats = [exchange.markets.add(version="v2") for _ in range(3 * len(STATUSES))]
    feed = quick_feed()
    before = listed(feed)
    exchange.resolutions.update(zip(boats, [*STATUSES] * 3, strict=True))
    for markets in (listed(feed), feed.refresh(before)):
        assert [market.resolution for market in markets] == [*STATUSES.values()] * 3


def test_the_first_protocol_is_not_asked_about(exchange):
    exchange.markets.add()
    feed = quick_feed()
    assert (len(feed.refresh(listed(feed))), exchange.seen("GET /v2/resolutions")) == (1, [])


@pytest.mark.parametrize("fault", [refuse(503), answer({"data": None})])
def test_a_market_is_never_called_undisputed_for_want_of_an_answer(exchange, fault):
    old, new = exchange.markets.add(), exchange.markets.add(version="v2")
    exchange.resolutions[new] = "disputed"
    feed = quick_feed()
    known = listed(feed)
    exchange.faults.add("GET /v2/resolutions", fault, None)
    assert [market.id for market in listed(feed)] == [old.id]
    assert [market.resolution for market in feed.refresh(known)] == ["open", "disputed"]
