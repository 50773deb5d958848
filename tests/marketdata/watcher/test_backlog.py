from types import SimpleNamespace

from agents.marketdata.watcher import backlog


def test_standing_groups_rest_in_proportion_to_their_time_and_fresh_ones_never_do(monkeypatch):
    waiting, now = backlog.Backlog(), 1000.0
    monkeypatch.setattr(backlog, "time", SimpleNamespace(monotonic=lambda: now))

    def judge_what_is_due():
        waiting.wake_one()
        for key in (due := list(waiting.due)):
            waiting.judged(key, seconds[key])
        return due

    seconds = {"slow": 0.03, "quick": 0.003, "also quick": 0.003}
    waiting.add(seconds)
    judge_what_is_due()
    now, seconds["fresh"] = now + 3, 0.03
    for key in seconds:
        waiting.judged(key, seconds[key])
        waiting.add_once_rested(key)
    assert judge_what_is_due() == ["fresh"]
    now += 1
    assert [judge_what_is_due(), judge_what_is_due()] == [["quick"], []]
    now += 1
    assert judge_what_is_due() == ["also quick"]
    assert waiting.is_resting("slow")
    waiting.wake_all()
    assert judge_what_is_due() == ["slow"]
