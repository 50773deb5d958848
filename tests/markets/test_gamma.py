from datetime import UTC, datetime
from decimal import Decimal

import pytest

from agents.markets.fees import HIGHEST_KNOWN_FEES, NO_FEES, FeeSchedule
from agents.markets.files import InputError
from agents.markets.gamma import parse_markets
from agents.markets.market import Resolution, Side
from tests.markets.wire import encoded, event_json, market_json

V2_IDS = ["555", "556"]


def parsed(event=None, **fields):
    listing = parse_markets(encoded([event_json(7, [market_json(1, **fields)], **event or {})]))
    assert listing.skipped == []
    return listing.markets[0]


def test_a_market_carries_its_words_and_its_event():
    market = parsed({"tags": [{"slug": "sailing"}], "negRiskAugmented": True}, outcomes='["Over", "Under"]')
    assert (market.id, market.labels, market.tokens) == ("1", ("Over", "Under"), ("101", "102"))
    assert market.rules == "The race committee's list of finishers decides."
    assert (market.event.id, market.event.tags, market.event.augmented) == ("7", ("sailing",), True)


def test_arrays_may_be_real_arrays_and_ids_may_be_numbers():
    token = 2**255 + 1
    market = parsed(outcomes=["Up", "Down"], clobTokenIds=[str(token), 12])
    assert (market.labels, market.tokens) == (("Up", "Down"), (str(token), "12"))


@pytest.mark.parametrize(
    ("version", "tokens"), [(..., ("101", "102")), ("v1", ("101", "102")), ("v2", ("555", "556"))]
)
def test_the_version_chooses_the_ids_when_both_kinds_are_there(version, tokens):
    assert parsed(version=version, positionIds=V2_IDS).tokens == tokens


def test_a_v2_market_never_falls_back_on_v1_ids():
    market = parsed(version="v2")
    assert (market.tokens, market.tradable) == (("", ""), False)


@pytest.mark.parametrize(
    "flag",
    [
        {"active": False},
        {"closed": True},
        {"archived": True},
        {"enableOrderBook": False},
        {"acceptingOrders": False},
        {"acceptingOrders": ...},
        {"clobTokenIds": None},
    ],
)
def test_any_one_flag_stops_trading(flag):
    assert parsed().tradable
    assert not parsed(**flag).tradable


@pytest.mark.parametrize(
    ("fields", "fees"),
    [
        ({}, NO_FEES),
        ({"feesEnabled": False, "feeSchedule": None, "takerBaseFee": 1000}, NO_FEES),
        ({"feesEnabled": True}, HIGHEST_KNOWN_FEES),
        ({"feesEnabled": True, "feeSchedule": {}}, HIGHEST_KNOWN_FEES),
        ({"feesEnabled": True, "feeSchedule": {"rate": 0}}, NO_FEES),
        ({"feesEnabled": True, "feeSchedule": '{"rate": 0.04}'}, FeeSchedule(Decimal("0.04"))),
        ({"feeSchedule": {"rate": 0.25, "exponent": 2}}, FeeSchedule(Decimal("0.25"), Decimal(2))),
    ],
)
def test_fees_are_never_taken_for_zero_in_doubt(fields, fees):
    assert parsed(**fields).fees == fees


def test_the_neg_risk_key_depends_on_the_version():
    keys = {"negRisk": True, "negRiskMarketID": "0xaa", "onchainEventId": "0xbb"}
    assert parsed(**keys).neg_risk_group == "0xaa"
    assert parsed(**keys, version="v2").neg_risk_group == "0xbb"
    assert parsed(keys).neg_risk_group == "0xaa"


def test_sharing_an_event_or_a_key_does_not_make_markets_exclusive():
    assert parsed(negRisk=False, negRiskMarketID="0xaa").neg_risk_group == ""
    assert parsed({"negRisk": True, "negRiskMarketID": "0xaa"}, negRisk=False).neg_risk_group == ""
    first, second = parse_markets(
        encoded(event_json(7, [market_json(id, negRisk=True) for id in (1, 2)]))
    ).markets
    assert first.neg_risk_group != second.neg_risk_group


@pytest.mark.parametrize(("prices", "result"), [('["1", "0"]', Side.YES), ([0, 1], Side.NO)])
def test_a_closed_market_at_one_and_zero_has_a_result(prices, result):
    market = parsed(closed=True, outcomePrices=prices)
    assert (market.result, market.resolution) == (result, Resolution.RESOLVED)


@pytest.mark.parametrize("prices", [None, '["1", "1"]', '["0", "0"]', '["0.9995", "0.0005"]'])
def test_other_closing_prices_are_not_payouts(prices):
    assert parsed(closed=True, umaResolutionStatus="resolved", outcomePrices=prices).payouts is None


def test_halves_are_payouts_only_once_resolved():
    halves = {"closed": True, "outcomePrices": '["0.5", "0.5"]'}
    assert parsed(**halves).payouts is None
    for status in ({"umaResolutionStatus": "resolved"}, {"version": "v2", "resolutionStatus": "resolved"}):
        market = parsed(**halves, **status)
        assert (market.payouts, market.result) == ((Decimal("0.5"), Decimal("0.5")), None)


def test_an_open_market_has_no_result_whatever_its_prices():
    market = parsed(outcomePrices='["1", "0"]', umaResolutionStatus="disputed")
    assert (market.payouts, market.resolution) == (None, Resolution.DISPUTED)


@pytest.mark.parametrize(
    "text",
    ["2026-04-05 15:10:00+00", "2026-04-05T15:10:00Z", "2026-04-05T17:10:00+02:00", "2026-04-05T15:10"],
)
def test_times_are_read_into_utc(text):
    assert parsed(gameStartTime=text).game_starts_at == datetime(2026, 4, 5, 15, 10, tzinfo=UTC)


def test_a_game_takes_its_id_from_the_event_but_never_its_start():
    market = parsed({"gameId": 42, "startTime": "2026-04-05T15:10:00Z"}, line=-1.5)
    assert (market.game_id, market.game_starts_at, market.line) == ("42", None, Decimal("-1.5"))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"outcomes": '["A", "B", "C"]'}, "3 outcomes"),
        ({"outcomes": '["A", '}, "not a JSON array"),
        ({"clobTokenIds": '["1"]'}, "two different token ids"),
        ({"clobTokenIds": [1.2e76, 3.4e76]}, "lost their digits"),
        ({"question": ...}, "question"),
        ({"version": "v3"}, "'v3' is unknown"),
        ({"feeSchedule": {"rate": -0.04}}, "fee rate -0.04 is outside 0 to 1"),
        ({"feeSchedule": {"rate": "NaN"}}, "fee rate is NaN"),
        ({"orderPriceMinTickSize": "a cent"}, "not a number"),
        ({"endDate": "03/04/2026"}, "endDate '03/04/2026'"),
        ({"active": "perhaps"}, "active"),
    ],
)
def test_a_malformed_market_is_skipped_alone_with_its_cause(fields, cause):
    listing = parse_markets(
        encoded([event_json(7, [market_json(1), market_json(2, **fields), market_json(3)])])
    )
    assert [market.id for market in listing.markets] == ["1", "3"]
    [skipped] = listing.skipped
    assert skipped.market == "2"
    assert cause in skipped.why


def test_entries_that_are_no_markets_at_all_are_counted():
    listing = parse_markets(encoded([None, 5, {"error": "slow down"}, event_json(7, [market_json(1), "x"])]))
    assert (len(listing.markets), len(listing.skipped)) == (1, 4)


def test_a_markets_reply_finds_its_events_inside_each_market():
    event = {"id": "7", "title": "Regatta", "negRisk": True, "negRiskMarketID": "0xaa"}
    reply = {"markets": [market_json(1, events=[event]), market_json(2), market_json(3)], "next_cursor": "x"}
    first, second, third = parse_markets(encoded(reply)).markets
    assert (first.event.title, first.neg_risk_group) == ("Regatta", "0xaa")
    assert second.event.id != third.event.id


def test_a_reply_that_is_not_json_is_an_error_and_not_an_empty_page():
    with pytest.raises(InputError, match="not valid JSON"):
        parse_markets(b"<html>Bad gateway</html>")
