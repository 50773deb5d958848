"""The demo's rules are read by the same readers as the real venue's."""

import pytest

from agents.relations.groups import groups_of
from agents.relations.relation import Basis
from tests.venues.demo.exchange import Exchange


@pytest.fixture(scope="module")
def exchange():
    exchange = Exchange()
    exchange.relate()
    return exchange


def test_ladders_brackets_deadlines_and_matches_are_all_read(exchange):
    read = [relation for relation in exchange.relations if relation.basis is Basis.STRUCTURE]
    related = {market for relation in read for market in relation.markets}
    unread = [market for market in exchange.markets.values() if market.id not in related]
    assert {market.event.tags[0] for market in unread} == {"politics"}


def test_every_word_of_its_rules_is_accounted_for(exchange):
    assert {passage.text for relation in exchange.relations for passage in relation.unread} == set()


def test_prices_and_matches_are_tied_across_their_two_events(exchange):
    for group in groups_of(exchange.relations):
        events = {exchange.markets[market].event for market in group.markets}
        [tag] = {event.tags[0] for event in events}
        assert len(events) == (2 if tag in ("crypto", "sports") else 1)


@pytest.mark.parametrize(("minutes", "tag"), [(2, "transport"), (11, "sports"), (16, "crypto")])
def test_each_family_goes_out_of_line_within_twenty_minutes(exchange, minutes, tag):
    baskets = exchange.at(minutes=minutes).baskets()
    assert tag in {exchange.markets[basket.markets[0]].event.tags[0] for basket in baskets}
