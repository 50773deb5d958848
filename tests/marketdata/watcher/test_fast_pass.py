from datetime import timedelta

import pytest
from django.db import OperationalError

from agents.marketdata import confirmation, opportunities, trust
from agents.marketdata.watcher import fast
from agents.models import Opportunity
from agents.venues.feed import FeedError
from tests.factories import NOW


def test_a_group_that_goes_out_of_line_opens_an_opportunity_and_wakes_the_agent(bench, watcher):
    bench.race(bid="0.45")
    watcher.crawl()
    assert not watcher.opportunities
    bench.price("race-a", "0.60", "0.62")
    watcher.fast.step(0)
    assert [each.profit for each in watcher.opportunities] == [5]
    bench.work()
    assert bench.agent.trades.get().status == "pending"


def test_an_opportunity_lasts_through_changes_and_closes_when_prices_return(bench, watcher):
    bench.race()
    watcher.crawl()
    for bid in ("0.50", "0.40"):
        bench.time += timedelta(seconds=2)
        bench.price("race-a", bid, "0.57")
        watcher.fast.step(0)
    row = Opportunity.objects.get()
    assert (row.profit, row.closed_at - row.first_seen_at) == (5, timedelta(seconds=4))


def test_nothing_is_written_while_nothing_changes(bench, watcher, django_assert_num_queries):
    bench.race()
    watcher.crawl()
    with django_assert_num_queries(0):
        watcher.fast.step(0)


def test_an_outage_closes_opportunitys_as_of_when_they_were_last_seen(bench, watcher):
    bench.race()
    watcher.crawl()
    bench.time += timedelta(minutes=1)
    bench.feed.down = True
    with pytest.raises(FeedError):
        watcher.fast.step(0)
    bench.stored.refresh_from_db()
    assert Opportunity.objects.get().closed_at == bench.stored.books_read_at == NOW
    bench.feed.down = False
    watcher.fast.step(0)
    assert [each.first_seen_at for each in watcher.opportunities] == [bench.time]


def test_an_opportunity_that_ended_while_the_desk_was_off_is_not_stretched(bench):
    bench.race()
    bench.watch()
    bench.time += timedelta(hours=8)
    bench.price("race-a", "0.40", "0.42")
    bench.watch()
    assert Opportunity.objects.get().closed_at == NOW


@pytest.mark.parametrize("change", [{"tradable": False}, {"closed": True}])
def test_an_opportunity_closes_when_a_market_stops_trading(bench, watcher, change):
    bench.race()
    watcher.crawl()
    bench.change("race-a", **change)
    watcher.crawl()
    assert not watcher.opportunities


def test_an_opportunity_closes_when_its_book_goes(bench, watcher):
    bench.race()
    watcher.crawl()
    del bench.feed.prices["race-a"]
    watcher.fast.step(0)
    assert not watcher.opportunities


def test_an_opportunity_follows_the_trust_in_its_relation(bench, watcher):
    bench.race()
    watcher.crawl()
    row = bench.stored.relations.get()
    trust.distrust(bench.admin, row)
    watcher.crawl()
    assert not watcher.opportunities
    confirmation.confirm(bench.admin, bench.stored, row.relation)
    watcher.crawl()
    assert len(watcher.opportunities) == 1


def test_one_group_that_breaks_the_solver_does_not_hide_the_others(bench, watcher, monkeypatch, caplog):
    solve = fast.best_basket
    monkeypatch.setattr(
        fast, "best_basket", lambda g, *rest: 1 / 0 if "odd-a" in g.markets else solve(g, *rest)
    )
    bench.race("odd")
    bench.race("sound")
    watcher.crawl()
    assert [each.title for each in watcher.opportunities] == ["Event sound"]
    assert "odd-a" in caplog.text
    caplog.clear()


def test_coverage_lists_the_nearest_misses_but_no_opportunity_and_no_unpriced_group(bench, watcher):
    for name, bid in {"far": "0.30", "near": "0.49", "over": "0.55", "unpriced": "0.49"}.items():
        bench.race(name, bid=bid)
    del bench.feed.prices["unpriced-a"]
    watcher.crawl()
    coverage = watcher.coverage
    assert [(miss["title"], miss["gap"]) for miss in coverage.pop("nearest")] == [
        ("Event near", -0.02),
        ("Event far", -0.4),
    ]
    del coverage["shares"]
    counts = {"markets": 8, "watched": 8, "books": 7, "streamed": 0, "relations": 4, "groups": 4}
    assert coverage == counts | {"crawl": {"markets": 8, "done": True}}


def test_groups_out_of_line_are_followed_first_then_the_busy_and_near(bench, watcher, monkeypatch):
    bench.list("alone", "0.4", "0.6", volume=10**6)
    for name, bid, volume in (
        ("quiet", "0.3", 1),
        ("busy", "0.3", 9),
        ("near", "0.495", 2),
        ("over", "0.55", 1),
    ):
        bench.race(name, bid=bid, volume=volume)
    watcher.crawl()
    followed = []
    monkeypatch.setattr(watcher.fast.stream, "follow", followed.extend)
    monkeypatch.setattr(watcher.fast.stream, "is_rationed", lambda: True)
    bench.time += timedelta(minutes=1)
    watcher.fast.step(0)
    assert [group[0].id for group in followed] == ["over-a", "near-a", "busy-a", "quiet-a", "alone"]


def test_an_opportunity_wakes_the_agent_again_when_its_profit_doubles(bench, watcher):
    bench.rule(min_profit=5)
    bench.race(bid="0.51")
    watcher.crawl()
    bench.work()
    assert not bench.agent.trades.exists()
    bench.price("race-a", "0.56", "0.57")
    watcher.fast.step(0)
    bench.work()
    assert bench.agent.trades.get().status == "pending"


def test_a_profit_that_creeps_up_wakes_the_agent_each_time_that_it_has_doubled(bench, watcher):
    bench.rule(min_profit=500)
    bench.race(bid="0.51")
    watcher.crawl()
    bench.work()
    woken_at = []
    for cents in range(52, 66):
        bench.price("race-a", f"0.{cents}", "0.70")
        watcher.fast.step(0)
        if bench.agent.commands.exists():
            woken_at.append(bench.stored.opportunities.get().profit)
        bench.work()
    assert woken_at == [4, 8, 16]


def test_judging_books_never_touches_the_database(bench, watcher, django_assert_num_queries):
    bench.race(bid="0.45")
    watcher.crawl()
    bench.time += timedelta(minutes=5)
    with django_assert_num_queries(0):
        for bid in ("0.60", "0.61", "0.62", "0.63", "0.40", "0.58"):
            bench.price("race-a", bid, "0.70")
            watcher.fast.scan(0)
    watcher.fast.step(0)
    rows = Opportunity.objects.order_by("pk")
    assert [(row.profit, row.closed_at) for row in rows] == [(8, bench.time), (3, None)]


def test_what_could_not_be_stored_is_stored_later(bench, watcher, monkeypatch):
    def fail(*arguments):
        raise OperationalError

    bench.race()
    with monkeypatch.context() as patch:
        patch.setattr(opportunities, "record", fail)
        with pytest.raises(OperationalError):
            watcher.crawl()
    watcher.fast.step(0)
    assert len(watcher.opportunities) == 1
