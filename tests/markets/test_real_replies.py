import gzip
import json
from collections import Counter, defaultdict
from decimal import Decimal

from agents.markets.gamma import parse_markets
from agents.markets.recording import read_markets
from tests.factories import market
from tests.markets.wire import books_in


def test_a_real_events_reply_is_read_whole(shared_data):
    listing = parse_markets(gzip.decompress((shared_data / "wire/gamma-events.json.gz").read_bytes()))
    assert (len(listing.markets), listing.skipped) == (1039, [])
    rates = Counter(market.fees.rate for market in listing.markets)
    assert rates == {Decimal("0.04"): 797, Decimal("0.03"): 120, Decimal("0.05"): 69, 0: 53}
    assert len({market.neg_risk_group for market in listing.markets} - {""}) == 14
    assert sum(market.closed for market in listing.markets) == 95


def test_real_books_are_the_same_from_either_token_or_both(shared_data):
    reply = (shared_data / "wire/clob-books.json").read_bytes()
    tokens = defaultdict(list)
    for entry in json.loads(reply):
        tokens[entry["market"]].append(entry["asset_id"])
    assert len(tokens) == 5
    for yes, no in tokens.values():
        views = [market(1, tokens=pair) for pair in ((yes, no), (yes, "absent"), ("absent", no))]
        both, from_yes, from_no = (books_in(reply, [view])["1"] for view in views)
        assert both == from_yes == from_no
        assert both.bids[-1].price < both.bids[0].price < both.asks[0].price < both.asks[-1].price


def test_only_plain_settlements_count_as_results(shared_data):
    markets = read_markets(shared_data / "settled-2024").markets
    assert (len(markets), sum(market.result is not None for market in markets)) == (12_422, 12_353)
