from collections import Counter

import pytest

from agents.relations.checking import check
from tests.factories import market
from tests.venues.demo.exchange import Exchange

AGES = [{"minutes": 41}, {"hours": 17}, {"days": 9, "minutes": 3}, {"days": 4000}]


@pytest.mark.parametrize("age", AGES)
def test_the_catalogue_stays_a_few_hundred_distinct_markets_with_something_to_trade(age):
    exchange = Exchange().at(**age)
    exchange.relate()
    markets = exchange.markets.values()
    assert 200 < len(markets) < 600
    assert max(Counter((market.question, market.rules) for market in markets).values()) == 1
    assert all("simulated" in market.event.tags for market in markets)
    assert exchange.books().keys() == {market.id for market in markets if market.tradable}
    assert not any(book.crossed for book in exchange.books().values())
    assert 1 <= len(exchange.baskets()) <= 5


@pytest.mark.parametrize("seed", range(3))
def test_every_market_settles_and_no_result_contradicts_a_relation(seed):
    exchange = Exchange(seed)
    relations = exchange.relate()
    settled = exchange.at(days=400).refreshed(exchange.markets)
    assert settled.keys() == exchange.markets.keys()
    assert all(market.result and not market.tradable for market in settled.values())
    assert exchange.books() == {}
    report = check(relations, settled)
    assert (report.tested, report.contradicted, report.excused) == (len(relations), [], [])


def test_words_and_results_never_change_once_given():
    exchange = Exchange()
    before = exchange.list_markets()
    for days in (0.01, 1, 8, 16, 40):
        after = exchange.at(days=days).refreshed(before)
        for id, earlier in before.items():
            assert after[id].text_hash == earlier.text_hash
            assert earlier.result in (None, after[id].result)
        before = after


def test_books_depend_on_the_seed_and_the_time_alone():
    watched, fresh, other = Exchange(5), Exchange(5), Exchange(6)
    for exchange in (watched, fresh, other):
        exchange.list_markets()
    first = watched.books()
    later = watched.at(seconds=95).books()
    assert later == fresh.at(seconds=95).books() != other.at(seconds=95).books()
    assert (
        sum(
            later[id].asks[0].price != book.asks[0].price
            for id, book in first.items()
            if id in later and book.asks
        )
        > 50
    )


def test_it_lists_markets_of_both_protocols():
    markets = Exchange().at(seconds=29.75).list_markets()
    assert {market.version for market in markets.values()} == {"v1", "v2"}


@pytest.mark.parametrize("id", ["abc", "12", "1000900", "1000099", "999999999000", "0000000"])
def test_a_market_that_it_never_listed_is_left_out(id):
    feed = Exchange().feed
    assert (feed.refresh([market(id)]), feed.books([market(id)])) == ([], {})
