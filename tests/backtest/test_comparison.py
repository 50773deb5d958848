from dataclasses import replace
from datetime import timedelta
from threading import Event

import pytest

from agents.backtest import comparison, report, variants, worker
from agents.backtest.worker import Progress
from agents.errors import DutchbookError
from agents.messages.backtests import Missed
from tests.backtest.results import TRIAL, result, trade


def test_the_same_openings_with_a_close_that_came_too_late_explain_the_whole_difference():
    opening = trade("A bridge", "2.80")
    quick = result(opening, trade("A bridge", "8.40", "close"), trade("A brief window", 1))
    slow = result(opening, trade("A bridge", 0, "close", "expired", "It has resolved."), trade("A race", 2))
    found = comparison.differences(quick, slow)
    assert [(each.title, each.kind, each.reason) for each in found] == [
        ("A bridge", "close", "Trade 1: expired. It has resolved."),
        ("A race", "open", Missed.NOT_PROPOSED()),
        ("A brief window", "open", Missed.NOT_WEIGHED()),
    ]
    assert sum(each.amount for each in found) == slow.profit - quick.profit


def test_the_best_is_chosen_without_the_part_that_is_held_out():
    rows = report.rows([result(trade("A", 9), later=7), result(trade("A", 5), later=1)])
    assert [row.is_best for row in rows] == [False, True]


@pytest.mark.parametrize(("trades", "replays"), [((), 1), ((trade("A", 1),), 4)])
def test_delays_are_replayed_only_if_something_is_traded(monkeypatch, trades, replays):
    asked, shares = [], []
    monkeypatch.setattr(
        worker, "run", lambda trial, _: asked.append(trial) or result(*trades, label=trial.label)
    )
    results = comparison.run(variants.at_delays([TRIAL]), processes=2, report=shares.append)
    assert [each.label for each in results] == ["0 s", "5 s", "30 s", "120 s"]
    assert (len(asked), max(shares)) == (replays, 1)


def test_a_failure_is_reported_and_no_replay_is_left_waiting(monkeypatch):
    def fail(trial, report):
        raise DutchbookError("The tape is damaged.")

    monkeypatch.setattr(worker, "run", fail)
    with pytest.raises(DutchbookError, match="damaged"):
        comparison.run(variants.at_delays([TRIAL]), processes=2, report=lambda share: None)
    with pytest.raises(DutchbookError, match="With max_trade = 1: The tape"):
        comparison.run(variants.sweep(TRIAL, "max_trade", "1,2"), processes=1, report=lambda share: None)


def test_a_replay_stops_at_its_next_report(monkeypatch):
    stop = Event()
    monkeypatch.setattr(worker, "run", lambda _, report: stop.set() or report(Progress(0.5, False)))
    with pytest.raises(comparison.Stopped):
        comparison.run([TRIAL], processes=1, report=lambda share: None, stop=stop)


@pytest.mark.parametrize("listed", ["500,1500", "500, 1,500", "$500; $1,500.00", "500, 500.0, 1500,"])
def test_a_sweep_reads_values_as_people_type_them(listed):
    labels = [trial.label for trial in variants.sweep(TRIAL, "Max trade", listed)]
    assert labels == ["max_trade = 500", "max_trade = 1500"]


@pytest.mark.parametrize(
    ("field", "listed", "said"),
    [
        ("max_trade", "500,1,000", "write 1000"),
        ("max_trade", "5", "two values"),
        ("max_trade", "5,-1", "max_trade"),
        ("max_trad", "5,6", "Did you mean max_trade"),
        ("note", "a,b", "cannot be swept"),
    ],
)
def test_a_sweep_that_cannot_be_understood_is_refused(field, listed, said):
    with pytest.raises(DutchbookError, match=said):
        variants.sweep(TRIAL, field, listed)


def test_rules_at_several_delays_are_named_by_both():
    trials = variants.at_delays([replace(TRIAL, label=name) for name in "ab"], map(timedelta, (0, 1 / 8640)))
    assert [trial.label for trial in trials] == ["a, 0 s", "a, 10 s", "b, 0 s", "b, 10 s"]
