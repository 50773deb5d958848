import json
from decimal import Decimal

import pytest

from agents.markets.files import InputError
from agents.markets.frames import Replicas
from tests.markets.wire import TIMESTAMP, book_json, encoded


@pytest.fixture
def replicas():
    replicas = Replicas()
    snapshot = book_json("7", {"0.38": "5", "0.40": "10"}, {"0.45": "5", "0.42": "10"}, event_type="book")
    replicas.apply(encoded([snapshot]))
    return replicas


def change(side, price, size, best_bid="0.40", best_ask="0.42", *, token="7", timestamp=TIMESTAMP):
    entry = {"asset_id": token, "side": side, "price": price, "size": size}
    entry |= {"best_bid": best_bid, "best_ask": best_ask}
    return encoded({"event_type": "price_change", "timestamp": timestamp, "price_changes": [entry]})


def levels(replicas):
    return [{str(price): size for price, size in side} for side in replicas.by_token["7"].best(10)]


def test_a_change_gives_a_levels_new_size_and_zero_removes_it(replicas):
    assert replicas.apply(change("BUY", "0.40", "3")) == {"7"}
    replicas.apply(change("SELL", "0.45", "0"))
    assert levels(replicas) == [{"0.40": 3, "0.38": 5}, {"0.42": 10}]
    assert replicas.by_token["7"].whole


def test_levels_beyond_the_best_prices_are_dropped_so_that_the_book_never_crosses(replicas):
    replicas.apply(change("BUY", "0.43", "4", "0.43", "0.45"))
    assert levels(replicas) == [{"0.43": 4, "0.40": 10, "0.38": 5}, {"0.45": 5}]


@pytest.mark.parametrize("no_ask", ["1", "0", ""])
def test_a_side_can_empty(replicas, no_ask):
    replicas.apply(change("SELL", "0.45", "0", "0", no_ask))
    assert levels(replicas) == [{}, {}]
    assert replicas.by_token["7"].whole


def test_a_best_price_that_no_frame_told_of_means_that_one_was_lost(replicas):
    replicas.apply(change("BUY", "0.38", "1", best_bid="0.41"))
    assert not replicas.by_token["7"].whole


def test_a_change_before_the_snapshot_or_without_one_is_ignored(replicas):
    assert not replicas.apply(change("BUY", "0.40", "3", timestamp=str(int(TIMESTAMP) - 1)))
    assert not replicas.apply(change("BUY", "0.40", "3", token="8"))


def test_the_tick_follows_the_stream_and_other_events_are_ignored(replicas):
    replicas.apply(encoded({"event_type": "tick_size_change", "asset_id": "7", "new_tick_size": "0.001"}))
    assert replicas.by_token["7"].tick == Decimal("0.001")
    assert not replicas.apply(encoded({"event_type": "last_trade_price", "asset_id": "7", "price": "0.4"}))


@pytest.mark.parametrize("frame", [b"{", change("BUY", "1.5", "3"), change("HOLD", "0.4", "3")])
def test_a_bad_frame_is_an_error(replicas, frame):
    with pytest.raises(InputError, match="market stream"):
        replicas.apply(frame)


def test_real_frames_keep_both_tokens_books_whole_and_mirrored(shared_data):
    replicas = Replicas()
    frames = json.loads((shared_data / "wire" / "market-stream.json").read_text())
    touched = [replicas.apply(json.dumps(frame)) for frame in frames]
    assert [len(tokens) for tokens in touched] == [3, 2, 2, 2, 2]
    yes, no = (replicas.by_token[book["asset_id"]] for book in frames[0][:2])
    assert yes.whole
    assert no.whole
    assert yes.asks == {1 - price: size for price, size in no.bids.items()}
    assert yes.asks[Decimal("0.92")] == Decimal("812.5")
    assert Decimal("0.91") not in yes.asks
