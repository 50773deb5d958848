from agents.marketdata.watcher import backlog


def test_a_group_rests_in_proportion_to_the_time_that_it_took_to_solve(monkeypatch):
    waiting, now = backlog.Backlog(), 1000.0
    monkeypatch.setattr(backlog, "time", type("Stopwatch", (), {"monotonic": lambda: now}))
    for key, seconds in {"quick": 0.002, "slow": 0.03, "in line": None}.items():
        waiting.judged(key, seconds)
        waiting.add_once_rested(key)
    waiting.wake()
    assert list(waiting.due) == ["quick", "in line"]
    now += 2.1
    waiting.wake()
    assert "slow" in waiting.due
