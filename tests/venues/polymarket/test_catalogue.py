import gzip
from decimal import Decimal

import pytest

from agents.markets.market import Side
from agents.venues.feed import FeedError
from tests.exchange.faults import answer
from tests.markets.wire import encoded, event_json, market_json
from tests.venues.polymarket.reading import listed, quick_feed

EVENTS = "GET /events/keyset"


def ids(markets):
    return [market.id for market in markets]


def tagged(exchange, *tags, volume=50_000):
    return exchange.markets.add(event=exchange.markets.add_event(tags=tags, volume=volume))


def test_both_protocols_are_listed_each_with_its_own_ids(exchange):
    boats = [*exchange.markets.race(), *exchange.markets.race(version="v2", fee_rate="0.04")]
    markets = listed(quick_feed())
    assert [(m.version, m.tokens, m.neg_risk_group, m.fees.rate) for m in markets] == [
        (boat.version, boat.tokens, boat.event.group, boat.fee_rate) for boat in boats
    ]


def test_a_page_that_gamma_shortens_is_not_taken_for_the_last(exchange, monkeypatch):
    monkeypatch.setattr("tests.exchange.gamma.PAGE", 2)
    markets = [exchange.markets.add() for _ in range(5)]
    assert [ids(page) for page in quick_feed().catalogue()] == [ids(markets[n : n + 2]) for n in (0, 2, 4)]


def test_a_repeated_cursor_ends_the_crawl_with_an_error(exchange):
    exchange.faults.add(EVENTS, answer({"events": [], "next_cursor": "same"}), times=None)
    with pytest.raises(FeedError, match="repeats a page"):
        listed(quick_feed())
    assert len(exchange.seen(EVENTS)) == 2


@pytest.mark.parametrize("body", [b"<html>Just a moment</html>", b'{"events": [', {"error": "busy"}, []])
def test_a_reply_that_is_no_page_is_not_taken_for_an_empty_venue(exchange, body):
    exchange.faults.add(EVENTS, answer(body))
    with pytest.raises(FeedError, match="not a page of events"):
        listed(quick_feed())


def test_one_malformed_market_does_not_cost_its_page(exchange):
    exchange.markets.add(extra={"outcomes": '["Red", "Green", "Blue"]'})
    sound = exchange.markets.add()
    assert ids(listed(quick_feed())) == [sound.id]


@pytest.mark.parametrize(
    "odd", [rb'"Rain \ud83d"', b'"Rain \x1b\n"', b'"Rain \xff"', b"NaN", b"1e999", b"{}"], ids=ascii
)
def test_odd_text_in_one_market_costs_at_most_that_market(exchange, odd):
    markets = [market_json(id, version="v1", description="?" * (id == 2)) for id in (1, 2, 3)]
    exchange.faults.add(EVENTS, answer(encoded({"events": [event_json(7, markets)]}).replace(b'"?"', odd)))
    assert {"1", "3"} <= set(ids(listed(quick_feed())))


def test_tags_and_volume_choose_the_events(exchange, settings):
    settings.POLY_MIN_VOLUME = 1_000
    settings.POLY_TAGS = ["sailing", "rowing"]
    wanted = [tagged(exchange, "sailing", "rowing"), tagged(exchange, "rowing")]
    tagged(exchange, "golf")
    tagged(exchange, "sailing", volume=999)
    assert ids(listed(quick_feed())) == ids(wanted)


def test_the_limit_keeps_the_busiest_events_and_keeps_them_whole(exchange, settings):
    settings.POLY_MAX_MARKETS = 4
    races = [exchange.markets.race() for _ in range(3)]
    for volume, race in zip((2_000, 9_000, 5_000), races, strict=True):
        race[0].event.volume = volume
    assert ids(listed(quick_feed())) == ids(races[1] + races[2])


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_refresh_finds_open_and_settled_markets_and_keeps_their_tags(exchange, version):
    boats = exchange.markets.race(version=version)
    boats[0].event.tags = ("sailing",)
    feed = quick_feed()
    markets = listed(feed)
    exchange.markets.resolve(boats[0], yes=1)
    del exchange.markets.by_id[boats[2].id]
    won, racing = feed.refresh(markets)
    assert (won.result, won.payouts, won.event.tags) == (Side.YES, (Decimal(1), Decimal(0)), ("sailing",))
    assert racing == markets[1]


def test_refresh_asks_for_a_hundred_markets_at_a_time(exchange):
    exchange.markets.race(["0.001"] * 130)
    feed = quick_feed()
    assert len(feed.refresh(listed(feed))) == 130
    assert {len(seen.query.getall("id")) for seen in exchange.seen("GET /markets/keyset")} == {100, 30}


def test_a_real_events_reply_is_a_page(exchange, shared_data):
    events = gzip.decompress((shared_data / "wire" / "gamma-events.json.gz").read_bytes())
    exchange.faults.add(EVENTS, answer(b'{"events": %s}' % events))
    # It was captured before Gamma named the protocol.
    with pytest.raises(FeedError, match="which protocol version"):
        listed(quick_feed())
    events = events.replace(b'"conditionId"', b'"version": "v1", "conditionId"')
    exchange.faults.add(EVENTS, answer(b'{"events": %s}' % events))
    markets = listed(quick_feed())
    assert {market.tradable for market in markets} == {True, False}


@pytest.mark.parametrize("version", [None, "", "v3"])
def test_a_market_whose_protocol_is_not_known_is_left_out(exchange, version):
    exchange.markets.add(extra={"version": version})
    known = exchange.markets.add()
    assert [market.id for market in listed(quick_feed())] == [known.id]
