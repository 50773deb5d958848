import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.markets.book import mirrored
from agents.markets.files import InputError
from agents.markets.frames import FEW_JUMPS, Replicas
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
    return [{f"{price:.2f}": size for price, size in side} for side in replicas.by_token["7"].best(10)]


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


@pytest.mark.parametrize(
    "frame", [b"{", change("BUY", "1.5", "3"), change("HOLD", "0.4", "3"), change("BUY", "0.4", "NaN")]
)
def test_a_bad_frame_is_an_error(replicas, frame):
    with pytest.raises(InputError, match="market stream"):
        replicas.apply(frame)


def test_real_frames_keep_both_tokens_books_whole_and_mirrored(shared_data):
    replicas = Replicas()
    frames = json.loads((shared_data / "wire" / "market-stream.json").read_text())
    touched = [replicas.apply(json.dumps(frame).encode()) for frame in frames]
    assert [len(tokens) for tokens in touched] == [3, 2, 2, 2, 2]
    yes, no = (replicas.by_token[book["asset_id"]] for book in frames[0][:2])
    assert yes.whole
    assert no.whole
    (_, asks), (bids, _) = yes.best(1000), no.best(1000)
    assert asks == mirrored(bids)
    assert dict(asks)[Decimal("0.92")] == Decimal("812.5")
    assert Decimal("0.91") not in dict(asks)


def numbered(token, seq, size="3", epoch="first"):
    entry = {"asset_id": token, "side": "BUY", "price": "0.40", "size": size, "epoch": epoch, "seq": seq}
    return encoded({"event_type": "price_change", "price_changes": [entry]})


@pytest.fixture
def sequenced():
    replicas = Replicas()
    books = [book_json(token, {"0.40": "10"}, event_type="book", epoch="first", seq=5) for token in "78"]
    replicas.apply(encoded(books))
    return replicas


def test_a_gap_is_noticed_even_at_the_first_change(sequenced):
    sequenced.apply(numbered("7", 7))
    sequenced.apply(numbered("8", 6))
    assert [replica.whole for replica in sequenced.by_token.values()] == [False, True]


def test_a_change_that_the_snapshot_already_holds_is_ignored(sequenced):
    assert not sequenced.apply(numbered("7", 4))
    assert levels(sequenced) == [{"0.40": 10}, {}]


def test_numbers_that_always_jump_are_soon_no_longer_taken_for_gaps(sequenced):
    replica, gaps = sequenced.by_token["7"], 0
    for seq in range(10, 1000, 7):
        sequenced.apply(numbered("7", seq))
        gaps, replica.whole = gaps + (not replica.whole), True
    assert gaps == FEW_JUMPS


def test_a_new_epoch_on_one_token_ends_the_old_one_for_all(sequenced):
    sequenced.apply(numbered("7", 1, epoch="second"))
    assert not sequenced.by_token["7"].whole
    assert sequenced.by_token["8"].epoch.is_over


@given(st.integers(1, 9999), st.integers(1, 10**15 - 1))
def test_prices_and_sizes_come_back_exactly(ticks, millionths):
    price, size = Decimal(ticks).scaleb(-4), Decimal(millionths).scaleb(-6)
    replicas = Replicas()
    replicas.apply(encoded([book_json("7", {f"{price:f}": f"{size:f}"}, event_type="book")]))
    assert replicas.by_token["7"].best(1) == (((price, size),), ())
