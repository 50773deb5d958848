"""Watchers that get their groups from the database, and divide them by lease."""

from datetime import timedelta

import pytest
from django.urls import reverse

from agents.marketdata import coverage, trust
from agents.marketdata.watcher.fast import FastPass
from agents.marketdata.watcher.shares import LEASE, WHOLE, Seat
from agents.marketdata.watcher.stored_groups import GroupReader, GroupWriter
from agents.models import Opportunity
from agents.strategy import hiring

RACES = 12


class BookWatcher:
    def __init__(self, bench):
        self.seat, self.reader, self.fast = Seat(), GroupReader(bench.stored), FastPass(bench.stored)
        self.seat.share()

    def step(self):
        if index := self.reader.news(share := self.seat.share()):
            self.fast.adopt(index, share)
            self.index = index
        self.fast.step(0)


@pytest.fixture
def store_groups(bench, watcher):
    writer = GroupWriter(bench.stored)

    def store_groups():
        watcher.slow.due_at = bench.time
        for index in watcher.slow.indexes():
            writer.write(index)

    for number in range(RACES):
        bench.race(f"race{number}")
    store_groups()
    return store_groups


def test_a_restart_finds_the_same_opportunities_without_the_catalogue(bench, watcher, store_groups):
    bench.feed.catalogue = None
    BookWatcher(bench).step()
    assert sorted((each.title, each.profit) for each in watcher.opportunities) == sorted(
        (f"Event race{number}", 10) for number in range(RACES)
    )


def test_only_the_groups_that_changed_are_read_again(bench, store_groups):
    reader = GroupReader(bench.stored)
    old = reader.news(WHOLE)
    assert reader.news(WHOLE) is None
    trust.distrust(bench.admin, bench.stored.relations.get(markets__venue_id="race0-a"))
    bench.change("race1-a", tradable=False)
    store_groups()
    new = reader.news(WHOLE)
    changed = [each.group.markets for key, each in new.groups.items() if each is not old.groups.get(key)]
    assert sorted(changed) == [("race0-a",), ("race0-b",), ("race1-a", "race1-b")]
    assert "race1-a" not in new.by_market


def test_watchers_divide_the_groups_and_take_over_from_one_that_dies(bench, watcher, store_groups):
    first = BookWatcher(bench)
    first.step()
    second = BookWatcher(bench)
    bench.time += timedelta(seconds=5)
    first.step()
    second.step()
    assert 0 < len(first.index.groups) < RACES
    assert len(first.index.groups | second.index.groups) == RACES
    assert watcher.coverage["books"] == watcher.coverage["watched"] == 2 * RACES
    assert Opportunity.objects.count() == len(watcher.opportunities) == RACES

    for each in second.index.groups.values():
        bench.price(each.group.markets[0], "0.40", "0.42")
    kept = set(first.index.groups)
    for _ in range(2):
        bench.time += LEASE * 0.6
        first.step()
    assert {each.group_key for each in watcher.opportunities} == kept
    assert watcher.coverage["watched"] == 2 * RACES


@pytest.mark.parametrize(
    ("streamed", "shown"),
    [(0, "0% streamed, the rest polled"), (999, "99% streamed"), (1000, "All streamed")],
)
def test_the_page_says_what_share_of_the_venue_is_streamed(bench, client, streamed, shown):
    agent = hiring.hire(bench.admin, "on live prices", feed="polymarket")
    for name, count in (("watcher", min(streamed, 500)), ("watcher 2", max(streamed - 500, 0))):
        facts = {"watched": 500, "books": 500, "streamed": count, "nearest": []}
        coverage.report_share(agent.feed, name, ["watcher", "watcher 2"], facts)
    client.force_login(bench.admin)
    assert shown in client.get(reverse("opportunities"), {"agent": agent.pk}, follow=True).text
