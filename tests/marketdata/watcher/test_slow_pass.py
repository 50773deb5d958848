from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from agents.marketdata import confirmation, relations, trust
from agents.markets.market import Outcome
from agents.models import SuspendedReader
from agents.relations.relation import Basis, Kind, Relation
from agents.venues.feed import FeedError
from tests.factories import NOW


def serve_in_pages(bench, watcher, *, first=0, each=0, before=lambda number: None):
    """One race a page. The first takes `first` seconds to come, and the others `each`."""

    def catalogue():
        markets = list(bench.feed.markets.values())
        for number, start in enumerate(range(0, len(markets), 2)):
            watcher.seconds += each if number else first
            before(number)
            yield markets[start : start + 2]

    bench.feed.catalogue = catalogue


@pytest.fixture
def races(bench):
    for number in range(8):
        bench.race(f"race{number}")


def test_a_recording_is_related_once_however_long_it_takes_to_load(bench, watcher, races):
    serve_in_pages(bench, watcher, first=20)
    assert [len(index.by_market) for index in watcher.crawl()] == [16]


def test_a_slow_feed_is_scanned_from_its_first_pages_and_shows_progress(bench, watcher, races):
    progress = []
    serve_in_pages(bench, watcher, each=1, before=lambda _: progress.append(watcher.coverage["crawl"]))
    assert [len(index.by_market) for index in watcher.crawl()] == [4, 10, 16]
    assert progress[3] == {"markets": 6, "done": False}
    assert watcher.coverage["crawl"] == {"markets": 16, "done": True}


def test_a_crawl_that_fails_keeps_what_it_read_and_is_tried_again_later(bench, watcher, races):
    def fail(number):
        if number == 3:
            raise FeedError("Gamma is down.")

    serve_in_pages(bench, watcher, before=fail)
    indexes = watcher.slow.indexes()
    assert len(next(indexes).groups) == 3
    with pytest.raises(FeedError):
        next(indexes)
    serve_in_pages(bench, watcher)
    with pytest.raises(FeedError, match="Gamma is down"):
        next(watcher.slow.indexes())
    bench.time += timedelta(seconds=30)
    assert [len(index.groups) for index in watcher.slow.indexes()] == [8]


def test_a_crawl_that_fails_delists_nothing(bench, watcher, races):
    watcher.crawl()

    def fail(number):
        raise FeedError("Gamma is down.")

    serve_in_pages(bench, watcher, before=fail)
    with pytest.raises(FeedError):
        watcher.crawl()
    assert bench.stored.markets.filter(listed=True).count() == 16


def test_distrust_does_not_wait_for_a_crawl_to_end(bench, watcher, races):
    watcher.crawl()
    pages = []

    def distrust(number):
        pages.append(number)
        if number == 1:
            trust.distrust(bench.admin, bench.stored.relations.first())

    serve_in_pages(bench, watcher, before=distrust)
    watcher.slow.due_at = bench.time
    next(watcher.slow.indexes())
    assert watcher.coverage["groups"] == 7
    assert pages == [0, 1]


def test_volume_alone_makes_no_new_board_and_is_stored_only_once_it_has_drifted(bench, watcher):
    bench.race(volume=Decimal(1000))
    watcher.crawl()
    bench.time += timedelta(minutes=5)
    bench.change("race-a", volume=Decimal(1050))
    bench.change("race-b", volume=Decimal(1200))
    assert watcher.crawl() == []
    rows = bench.stored.markets.order_by("venue_id")
    assert [(row.market.volume, row.updated_at) for row in rows] == [(1000, NOW), (1200, bench.time)]


def test_only_the_groups_whose_terms_changed_get_new_screens(bench, watcher):
    bench.race("busier")
    bench.race("dearer")
    [old] = watcher.crawl()
    bench.change("busier-a", volume=Decimal(5000))
    bench.list("dearer-a", "0.55", "0.57", event="dearer", neg_risk_group="dearer", fee_rate="0.04")
    [new] = watcher.crawl()
    assert [each.group.markets[0] for key, each in new.groups.items() if each is old.groups[key]] == [
        "busier-a"
    ]
    assert sorted(each.profit for each in watcher.opportunities) == [Decimal("9.01"), 10]


def test_markets_that_left_the_catalogue_take_turns_to_be_asked_for_results(bench, watcher, monkeypatch):
    monkeypatch.setattr("agents.marketdata.watcher.slow.STRAGGLERS", 1)
    for name in "ab":
        bench.list(name)
    watcher.crawl()
    confirmation.confirm(
        bench.admin, bench.stored, Relation(Kind.IMPLIES, (Outcome("a"), Outcome("b")), reason="So.")
    )
    bench.time += timedelta(days=20)
    bench.feed.catalogue = lambda: iter(())
    bench.resolve("b", 1)
    watcher.crawl()
    watcher.crawl()
    assert bench.stored.markets.get(settled=True).venue_id == "b"


@pytest.fixture
def ladder(bench, watcher):
    for name in "ab":
        bench.list(name)
    watcher.crawl()
    relation = Relation(Kind.IMPLIES, (Outcome("a"), Outcome("b")), Basis.STRUCTURE, "Old.", reader="lines")
    relations.store_discovered(bench.stored, [relation])
    return relation


def test_a_stored_relation_takes_a_newer_readers_words_and_only_once(bench, ladder):
    newer = replace(ladder, reason="New.", accounted=True, if_cancelled=(Decimal("0.5"), None))
    versions = []
    for relation in (ladder, newer, newer):
        relations.store_discovered(bench.stored, [relation])
        bench.stored.refresh_from_db()
        versions.append(bench.stored.relations_version)
    assert relations.tradable(bench.stored) == [newer]
    assert versions[0] < versions[1] == versions[2]


def test_new_words_do_not_lift_a_persons_distrust(bench, ladder):
    trust.distrust(bench.admin, bench.stored.relations.get())
    relations.store_discovered(bench.stored, [replace(ladder, reason="New.")])
    assert relations.tradable(bench.stored) == []


def test_a_relation_that_passes_to_a_suspended_reader_is_suspended(bench, ladder):
    SuspendedReader.objects.create(feed=bench.stored, reader="candles", created_at=NOW)
    relations.store_discovered(bench.stored, [replace(ladder, reader="candles")])
    assert relations.tradable(bench.stored) == []


def test_a_later_pass_stores_what_has_changed_and_keeps_the_rest_as_it_is(bench, watcher):
    for name in ("same", "grown", "gone"):
        bench.race(name)
    [old] = watcher.crawl()
    bench.list("grown-c", "0.1", "0.2", event="grown", neg_risk_group="grown")
    del bench.feed.markets["gone-a"], bench.feed.markets["gone-b"]
    [new] = watcher.crawl()
    assert sorted(each.markets for each in relations.tradable(bench.stored)) == [
        ("grown-a", "grown-b", "grown-c"),
        ("same-a", "same-b"),
    ]
    assert new.by_market["same-a"] is old.by_market["same-a"]
    assert list(new.by_market["grown-a"].markets) == ["grown-a", "grown-b", "grown-c"]
