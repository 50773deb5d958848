from datetime import timedelta

from agents.venues.polymarket.latest import LatestBooks
from tests.factories import NOW, book


def following(*market_ids):
    latest = LatestBooks()
    latest.keep_only(market_ids)
    return latest


def test_a_slow_read_does_not_undo_what_a_socket_said_meanwhile():
    latest, newer = following("a"), book("a", "0.45", at=NOW + timedelta(seconds=1))
    latest.put([newer, book("a", "0.40")])
    latest.withdraw(["a"], NOW)
    assert latest.take(0) == [newer]


def test_a_slow_watcher_gets_the_last_book_of_every_market():
    latest = following("a", "b")
    latest.put([book("a", "0.40"), *(book("b", {"0.40": size}) for size in range(1, 2001)), book("c", "0.1")])
    assert latest.take(0) == [book("a", "0.40"), book("b", {"0.40": 2000})]
