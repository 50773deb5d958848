import json
import threading
from decimal import Decimal
from itertools import groupby

import pytest

from agents.venues.feed import FeedError
from tests.exchange.edge import Edge
from tests.exchange.faults import refuse
from tests.exchange.market_channel import event
from tests.venues.polymarket.reading import eventually, listed, quick_feed


class Follower:
    """Keeps the books that a stream reports, as the watcher does."""

    def __init__(self, **timing):
        feed = quick_feed(**timing)
        self.markets, self.stream, self.books = listed(feed), feed.stream(), {}
        self.events = [list(markets) for _, markets in groupby(self.markets, key=lambda each: each.event.id)]
        self.stream.follow(self.events)

    def until(self, check):
        """The sockets are read only while somebody asks for changes."""

        def read_and_check():
            self.books |= {book.market: book for book in self.stream.changes(0.005)}
            return check()

        eventually(read_and_check)

    def sees(self, market, bid):
        def check():
            book = self.books.get(market.id)
            return book and [level.price for level in book.bids[:1]] == ([Decimal(bid)] if bid else [])

        self.until(check)

    def is_down(self):
        try:
            self.books |= {book.market: book for book in self.stream.changes(0)}
        except FeedError:
            return True
        return False


@pytest.fixture
def follow(exchange):
    followers = []

    def follow(streamed=1, **timing):
        followers.append(follower := Follower(**timing))
        follower.until(lambda: follower.stream.streamed() == streamed)
        return follower

    yield follow
    for follower in followers:
        follower.stream.close()
    eventually(lambda: not exchange.market_channel.subscribers)


@pytest.fixture
def boat(exchange):
    return exchange.markets.add(bids={"0.40": 100}, asks={"0.60": 100})


@pytest.fixture
def only_sockets(exchange, follow):
    return lambda *arguments, **timing: follow(*arguments, pause=3600, **timing)


def test_a_change_arrives_by_socket(exchange, boat, only_sockets):
    follower = only_sockets()
    follower.sees(boat, "0.40")
    exchange.markets.reprice(boat, bids={"0.45": 10})
    follower.sees(boat, "0.45")
    assert follower.stream.changes(0) == []


def test_a_book_is_healthy_only_while_its_socket_lasts(exchange, boat, only_sockets):
    follower = only_sockets()
    stream = follower.stream
    assert stream.healthy(boat.id)
    assert not stream.healthy("unknown")
    exchange.faults.add("GET /ws/market", refuse(503), times=None)
    exchange.market_channel.disconnect()
    follower.until(lambda: not stream.healthy(boat.id))


def test_a_resolution_empties_the_book(exchange, boat, only_sockets):
    follower = only_sockets()
    exchange.market_channel.lose = 1
    exchange.markets.resolve(boat)
    follower.sees(boat, None)


def test_a_book_whose_bid_is_above_its_ask_is_reported_as_empty(exchange, boat, only_sockets):
    follower = only_sockets()
    follower.sees(boat, "0.40")
    levels = {"bids": [{"price": "0.65", "size": "100"}], "asks": [{"price": "0.60", "size": "100"}]}
    exchange.market_channel.broadcast(boat, event(boat, "book", asset_id=boat.tokens[0], **levels))
    follower.sees(boat, None)


def test_no_socket_carries_more_than_200_markets(exchange, only_sockets):
    boats = exchange.markets.race(["0.001"] * 520)
    follower = only_sockets(520)
    assert sorted(len(each.tokens) for each in exchange.market_channel.subscribers) == [120, 200, 200]
    follower.sees(boats[-1], "0.001")


def test_a_new_order_changes_subscriptions_without_a_new_socket(exchange, settings, only_sockets):
    settings.POLY_STREAMED_MARKETS = 2
    boats = [exchange.markets.add(bids={"0.40": 100}) for _ in range(3)]
    follower = only_sockets(2)
    follower.stream.follow(follower.events[::-1])
    follower.sees(boats[2], "0.40")
    [subscriber] = exchange.market_channel.subscribers
    assert subscriber.tokens == {boat.tokens[0] for boat in boats[1:]}
    assert exchange.market_channel.connections == 1


def test_a_broken_socket_comes_back_with_what_it_missed(exchange, boat, only_sockets):
    follower = only_sockets()
    exchange.market_channel.lose = 1
    exchange.markets.reprice(boat, bids={"0.45": 10})
    exchange.market_channel.disconnect()
    follower.sees(boat, "0.45")


def test_a_lost_frame_is_noticed_at_the_next_and_mended_by_a_snapshot(exchange, boat, only_sockets):
    follower = only_sockets()
    exchange.market_channel.lose = 1
    exchange.markets.reprice(boat, bids={"0.40": 100, "0.45": 10})
    exchange.markets.reprice(boat, asks={"0.59": 10})
    follower.sees(boat, "0.45")
    assert exchange.market_channel.connections == 1


def test_an_unreadable_frame_starts_the_socket_again_but_a_bare_word_does_not(exchange, boat, only_sockets):
    follower, channel = only_sockets(), exchange.market_channel
    channel.broadcast(boat, "INVALID OPERATION")
    exchange.markets.reprice(boat, bids={"0.45": 10})
    follower.sees(boat, "0.45")
    assert channel.connections == 1
    channel.broadcast(boat, '{"event_type": "price_ch')
    follower.until(lambda: channel.connections == 2)


def test_a_socket_that_stops_answering_pings_is_replaced(exchange, boat, only_sockets):
    follower = only_sockets(ping=0.02, silence=0.5)
    subscriber = exchange.market_channel.subscribers[-1]
    follower.until(lambda: subscriber.pings > 2)
    subscriber.dead = True
    exchange.markets.reprice(boat, bids={"0.45": 10})
    follower.sees(boat, "0.45")


def test_a_socket_that_answers_pings_but_sends_no_books_is_replaced(exchange, boat, follow):
    follower = follow(ping=0.02, lap=0.05, snapshot=0.3)
    silent = exchange.market_channel.subscribers[-1]
    silent.silent = True
    exchange.markets.reprice(boat, bids={"0.45": 10})
    follower.sees(boat, "0.45")
    follower.until(lambda: silent not in exchange.market_channel.subscribers and follower.stream.streamed())


def test_a_quiet_market_and_one_without_a_book_keep_their_socket(exchange, boat, follow):
    exchange.markets.add(extra={"clobTokenIds": '["1", "2"]'})
    follower = follow(lap=0.01, snapshot=0.2, quiet=0.05)
    follower.until(lambda: len(exchange.seen("POST /books")) > 40)
    assert exchange.market_channel.connections == 1


def test_markets_beyond_the_sockets_are_read_in_rotation(exchange, settings, boat, follow):
    settings.POLY_STREAMED_MARKETS = 0
    follower = follow(0, lap=0.02)
    follower.sees(boat, "0.40")
    exchange.markets.reprice(boat, bids={"0.45": 10})
    follower.sees(boat, "0.45")
    exchange.markets.resolve(boat)
    follower.sees(boat, None)


def test_markets_whose_socket_is_down_are_polled(exchange, boat, follow):
    exchange.faults.add("GET /ws/market", refuse(503), times=None)
    follower = follow(0, lap_without_socket=0.02)
    for bid in ("0.41", "0.42", "0.43"):
        exchange.markets.reprice(boat, bids={bid: 10})
        follower.sees(boat, bid)


def test_an_outage_is_an_error_and_no_book_outlives_it(exchange, settings, boat, follow):
    settings.POLY_STREAMED_MARKETS = 0
    follower = follow(0, lap=0.02, outage=1)
    follower.sees(boat, "0.40")
    exchange.faults.add("POST /books", refuse(503), times=None)
    follower.sees(boat, None)
    eventually(follower.is_down)
    exchange.faults.clear()
    eventually(lambda: not follower.is_down())
    follower.sees(boat, "0.40")


def test_a_failed_read_does_not_withdraw_a_book_that_a_socket_vouches_for(exchange, boat, follow):
    follower = follow(lap=0.01)
    follower.sees(boat, "0.40")
    reads = len(exchange.seen("POST /books"))
    exchange.faults.add("POST /books", refuse(400), times=None)
    follower.until(lambda: len(exchange.seen("POST /books")) > reads + 3)
    assert follower.stream.changes(0) == []


@pytest.mark.parametrize("cause", ["a lost frame", "a new epoch"])
def test_the_new_engines_numbering_shows_a_loss_that_the_best_prices_do_not(
    exchange, boat, only_sockets, cause
):
    exchange.nex = True
    follower = only_sockets()
    exchange.markets.reprice(boat, bids={"0.40": 100, "0.41": 100})
    follower.sees(boat, "0.41")
    if cause == "a lost frame":
        exchange.market_channel.lose = 1
        exchange.markets.reprice(boat, bids={"0.41": 100})
    else:
        del boat.bids[Decimal("0.40")]
        exchange.market_channel.epoch = "after-a-restart"
    exchange.markets.reprice(boat, bids={"0.41": 50})
    follower.until(lambda: follower.books[boat.id].bids == ((Decimal("0.41"), 50),))


def test_a_new_epoch_brings_a_snapshot_even_of_a_book_that_has_sent_nothing(exchange, boat, only_sockets):
    exchange.nex = True
    quiet = exchange.markets.add(bids={"0.20": 100})
    follower = only_sockets(2)
    quiet.bids = {Decimal("0.10"): Decimal(5)}
    exchange.market_channel.epoch = "after-a-restart"
    exchange.markets.reprice(boat, bids={"0.41": 50})
    follower.until(lambda: not follower.stream.healthy(quiet.id))
    follower.sees(quiet, "0.10")
    follower.until(lambda: follower.stream.healthy(quiet.id))


def test_a_socket_that_sends_no_books_soon_vouches_for_none_and_is_replaced(exchange, boat, only_sockets):
    follower = only_sockets(ping=0.02, vouch=0.1, quiet=0.3, snapshot=0.2)
    [silent] = exchange.market_channel.subscribers
    silent.silent = True
    follower.until(lambda: not follower.stream.healthy(boat.id))
    assert silent in exchange.market_channel.subscribers
    follower.until(lambda: silent not in exchange.market_channel.subscribers)
    follower.until(lambda: follower.stream.healthy(boat.id))


def test_a_polled_book_is_never_healthy(exchange, settings, boat, follow):
    settings.POLY_STREAMED_MARKETS = 0
    follower = follow(0, lap=0.02)
    follower.sees(boat, "0.40")
    assert not follower.stream.healthy(boat.id)
    assert follower.stream.current([boat.id]) is None


def test_another_thread_gets_whole_books_while_they_are_healthy(exchange, boat, only_sockets):
    follower, answers = only_sockets(), []
    follower.stream.skim(())
    ask = threading.Timer(0.02, lambda: answers.append(follower.stream.current([boat.id])))
    ask.start()
    follower.until(lambda: answers)
    assert answers[0][boat.id].bids == ((Decimal("0.40"), 100),)
    assert follower.stream.current([boat.id, "unknown"]) is None


def test_when_sockets_are_refused_the_likeliest_groups_get_those_there_are(exchange, follow):
    exchange.market_channel.most_sockets = 1
    first, second = (exchange.markets.race(["0.001"] * 150) for _ in range(2))
    follower = follow(150, lap_without_socket=0.02)
    [socket] = exchange.market_channel.subscribers
    assert socket.tokens == {market.tokens[0] for market in first}
    follower.sees(second[0], "0.001")
    follower.until(follower.stream.is_rationed)
    follower.stream.follow(follower.events[::-1])
    follower.until(lambda: socket.tokens == {market.tokens[0] for market in second})
    exchange.market_channel.most_sockets = 2
    follower.until(lambda: follower.stream.streamed() == 300 and not follower.stream.is_rationed())


def test_one_socket_alone_asks_for_new_markets(exchange, only_sockets):
    exchange.markets.race(["0.001"] * 201)
    follower, announced = only_sockets(201), []
    assert [each.hears_news for each in exchange.market_channel.subscribers] == [True, False]
    exchange.market_channel.announce(new := exchange.markets.add())
    follower.until(lambda: announced.extend(follower.stream.announced()) or announced)
    assert announced == [new.event.id]


def test_no_book_is_healthy_while_many_frames_wait_to_be_read(exchange, boat, only_sockets):
    follower = only_sockets(vouch=60)
    for size in range(1, 100):
        exchange.markets.reprice(boat, bids={"0.40": size})
    eventually(lambda: not follower.stream.healthy(boat.id), seconds=5)
    follower.until(lambda: follower.books[boat.id].bids[0].size == 99)
    assert follower.stream.healthy(boat.id)


def test_no_book_is_healthy_while_a_pong_is_overdue(exchange, boat, only_sockets):
    follower = only_sockets(vouch=60, ping=0.2, pong=0.05)
    exchange.market_channel.subscribers[-1].dead = True
    follower.until(lambda: not follower.stream.healthy(boat.id))


def test_a_message_may_come_in_fragments(exchange, boat, only_sockets):
    follower = only_sockets()
    book = event(boat, "book", asset_id=boat.tokens[0], bids=[{"price": "0.45", "size": "1"}])
    text = json.dumps(book).encode()
    # Each has its opcode (text, continuation, last continuation), its length and its part.
    parts = zip((0x01, 0x00, 0x80), (text[:100], text[100:200], text[200:]), strict=True)
    frames = b"".join(bytes([opcode, len(part)]) + part for opcode, part in parts)
    exchange.loop.call_soon_threadsafe(exchange.market_channel.subscribers[-1].transport.write, frames)
    follower.sees(boat, "0.45")


def test_books_come_over_tls(exchange, settings, monkeypatch, boat, only_sockets):
    edge = Edge(exchange, "market_stream")
    address = edge.address.replace("https", "wss")
    settings.POLY_ENDPOINTS = settings.POLY_ENDPOINTS | {"market_stream": f"{address}/ws/market"}
    with edge.authority.cert_pem.tempfile() as certificate:
        monkeypatch.setenv("SSL_CERT_FILE", certificate)
        follower = only_sockets()
    exchange.markets.reprice(boat, bids={"0.45": 10})
    follower.sees(boat, "0.45")
    assert follower.stream.healthy(boat.id)
    assert len(edge.protocols) == 1
    edge.close()
