from dataclasses import replace
from decimal import Decimal

import pytest

from agents import messages, tasks
from agents.errors import Refused
from agents.execution import decisions
from agents.marketdata import confirmation
from agents.messages.reviews import Reviewing
from agents.models import Agent, Review, Rule
from agents.panel import tables
from agents.panel.graph import Panel
from agents.platform import commands, leases
from agents.research import advance_reviews, review_runs
from agents.strategy import manual_trades
from tests.panel.ladders import ladder, reworded


def list_ladder(bench, markets):
    """The second rung is bid above the first, which it implies."""
    for each in markets:
        bench.feed.markets[each.id] = each
        bench.price(each.id, *{"1": ("0.48", "0.50"), "2": ("0.55", "0.57")}.get(each.id, ("0.01", "0.30")))


def cycle_only(bench):
    """One cycle, with the reviews that it asks for left in the queue."""
    bench.watch()
    commands.request(bench.agent, "cycle")
    tasks.run_agent(agent_id=bench.agent.pk)


def go_auto(bench):
    Agent.objects.update(mode="auto")
    bench.agent.refresh_from_db()


def leave_only_the_panel_to_object(bench):
    """Lift the other reasons to wait for a person: an unverified relation, and a high return."""
    Rule.objects.update(max_auto_return=100)
    bench.watch()
    for row in bench.stored.relations.all():
        confirmation.confirm(bench.admin, bench.stored, row.relation)


def with_odd_source(markets, *ids):
    return reworded(markets, "Tidewater Exchange", "Backwater Exchange", *ids)


def test_a_first_proposal_waits_for_the_panel_and_a_later_one_does_not(bench):
    list_ladder(bench, ladder())
    cycle_only(bench)
    assert (bench.verdict, bench.agent.trades.count()) == (Reviewing.IN_PROGRESS(), 0)
    bench.work()
    trade = bench.agent.trades.get()
    assert [review.verdict for review in trade.reviews.all()] == ["sound"]
    decisions.reject(bench.admin, trade)
    again = manual_trades.open_markets(bench.admin, bench.agent, ["1", "2"])
    assert Reviewing.IN_PROGRESS() not in again.status_reason
    assert Review.objects.count() == 1


def test_the_venues_own_relations_need_no_review(bench):
    bench.hold()
    assert not Review.objects.exists()


def test_a_persons_trade_cannot_start_until_the_review_ends(bench):
    go_auto(bench)
    list_ladder(bench, ladder())
    leave_only_the_panel_to_object(bench)
    trade = manual_trades.open_markets(bench.admin, bench.agent, ["1", "2"])
    assert (trade.status, trade.status_reason) == ("pending", Reviewing.IN_PROGRESS())
    with pytest.raises(Refused, match="still reviewing"):
        decisions.approve(bench.admin, trade)
    bench.work()
    trade.refresh_from_db()
    assert trade.status == "filled"


def test_an_eliminated_markets_relations_wait_for_a_person_whose_word_sticks(bench):
    list_ladder(bench, with_odd_source(ladder(), "1", "2"))
    assert bench.cycle() == []
    row = bench.stored.relations.exclude(suspension="").get()
    assert "“Backwater” against “Tidewater”" in row.suspension
    confirmation.confirm(bench.admin, bench.stored, row.relation)
    # A new rung makes a new table, which finds the same again.
    list_ladder(bench, ladder(6)[5:])
    [trade] = bench.cycle()
    assert (Review.objects.count(), trade.reviews.get().verdict) == (2, "unsound")
    assert bench.approve(trade).status == "filled"


def test_a_later_start_that_the_reader_allowed_for_suspends_nothing(bench):
    list_ladder(bench, reworded(ladder(), "January 5", "February 9", "2"))
    [trade] = bench.cycle()
    assert [finding.market for finding in trade.reviews.get().findings] == ["2"]
    assert not bench.stored.relations.exclude(suspension="").exists()


def test_an_undecided_review_sends_the_trade_to_a_person_even_in_auto(bench):
    go_auto(bench)
    list_ladder(bench, with_odd_source(ladder(4), "3", "4"))
    leave_only_the_panel_to_object(bench)
    [trade] = bench.cycle()
    assert trade.status == "pending"
    assert messages.has(trade.status_reason, Reviewing.UNDECIDED)
    assert bench.approve(trade).status == "filled"


def test_a_changed_text_is_reviewed_again(bench):
    list_ladder(bench, ladder())
    decisions.reject(bench.admin, *bench.cycle())
    list_ladder(bench, [replace(ladder()[4], rules="Anything goes.")])
    bench.watch()
    for row in bench.stored.relations.all():
        confirmation.confirm(bench.admin, bench.stored, row.relation)
    trade = manual_trades.open_markets(bench.admin, bench.agent, ["1", "2"])
    bench.work()
    assert trade.reviews.get().verdict == "unsound"


def test_the_sweep_finds_a_review_whose_task_was_lost_or_whose_worker_died(bench):
    list_ladder(bench, ladder())
    cycle_only(bench)
    bench.queued.clear()
    assert review_runs.claim(Review.objects.get().pk)
    bench.wait(seconds=10)
    assert not Review.objects.get().verdict
    bench.wait(seconds=leases.LENGTH.total_seconds())
    assert bench.agent.trades.get().reviews.get().verdict == "sound"


def test_a_review_that_keeps_crashing_goes_to_a_person(bench, monkeypatch):
    list_ladder(bench, ladder())
    leave_only_the_panel_to_object(bench)
    cycle_only(bench)
    monkeypatch.setattr(Panel, "_count", lambda self, state: 1 / 0)
    for _ in range(review_runs.MOST_ATTEMPTS):
        with pytest.raises(ZeroDivisionError):
            tasks.run_review(review_id=Review.objects.get().pk)
    bench.work()
    assert messages.has(bench.agent.trades.get().status_reason, Reviewing.UNDECIDED)


def test_a_review_with_a_model_takes_the_slow_queue_and_says_when_it_fell_back(bench, settings, tmp_path):
    settings.PANEL_FILE = tmp_path / "panel.yaml"
    settings.PANEL_FILE.write_text("seats: {2: agent}")
    list_ladder(bench, ladder())
    cycle_only(bench)
    assert "run_slow_review" in dict(bench.queued)
    assert settings.CELERY_TASK_ROUTES["agents.tasks.run_slow_review"] == {"queue": "models"}
    bench.work()
    assert "No model is configured" in bench.agent.trades.get().reviews.get().fallback


def test_the_busiest_relations_are_reviewed_before_a_window_opens_in_them(bench, monkeypatch):
    go_auto(bench)
    list_ladder(bench, [replace(each, volume=Decimal(1000)) for each in ladder()])
    bench.price("2", "0.01", "0.30")
    leave_only_the_panel_to_object(bench)
    bench.work()
    tasks.review_ahead()
    assert {name for name, _ in bench.queued} == {"run_slow_review"}
    cycles = bench.agent.cycles
    bench.work()
    tasks.review_ahead()
    assert (list(bench.queued), bench.agent.cycles) == ([], cycles)

    monkeypatch.setattr(tables, "seat", None)
    bench.start_executor()
    bench.price("2", "0.55", "0.57")
    bench.watch()
    bench.work()
    assert (bench.agent.trades.get().status, bench.agent.cycles) == ("filled", cycles)


def test_a_window_hurries_a_review_that_was_requested_in_advance_and_unused_ones_are_forgotten(bench):
    go_auto(bench)
    list_ladder(bench, [replace(each, volume=Decimal(1000)) for each in ladder()])
    leave_only_the_panel_to_object(bench)
    bench.queued.clear()
    tasks.review_ahead()
    bench.queued.clear()
    assert [trade.status for trade in bench.cycle()] == ["filled"]

    Review.objects.update(in_advance=True)
    Review.trades.through.objects.all().delete()
    assert advance_reviews.forget_unused() == 0
    bench.stored.relations.update(current=False)
    assert advance_reviews.forget_unused() == 1
