from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from agents.backtest import jobs, running, tapes, worker
from agents.backtest.results import decode_trials
from agents.errors import DutchbookError
from agents.markets.tape import Frame, TapeWriter, last_scene
from agents.models import Backtest, RecordingJob, Rule
from tests.backtest.results import result, trade
from tests.factories import NOW


@pytest.fixture
def launched(bench, client, monkeypatch, settings, tmp_path):
    """The jobs whose processes would have been started, on a desk with a tape named friday."""
    settings.DUTCHBOOK_HOME, started = tmp_path, []
    monkeypatch.setattr(jobs, "launch", started.append)
    TapeWriter(tapes.folder_of(bench.stored) / "friday", bench.stored.key).write(Frame(NOW))
    client.force_login(bench.admin)
    return started


def start(bench, client, **asked):
    form = {"recording": "friday", "compare": "delays", "holdout": 30} | asked
    return client.post(f"/agents/{bench.agent.pk}/backtest/", form)


def test_a_rules_file_is_compared_with_the_current_rules_and_changes_none(
    bench, client, launched, monkeypatch
):
    bench.rule(max_trade=45)
    file = SimpleUploadedFile("bold.csv", b"scope,max_trade\nglobal,90\n")
    address = start(bench, client, compare="file", file=file).headers["HX-Redirect"]
    assert "<progress" in client.get(address).text
    current, bold = decode_trials(launched[0].trials)
    assert b"45" in current.rules[0]
    assert bold.rules == (*current.rules, b"scope,max_trade\nglobal,90\n")

    def replay(trial, report):
        return result(trade("A <b>race</b>", 5 * len(trial.rules)), label=trial.label)

    monkeypatch.setattr(worker, "run", replay)
    running.run(launched[0], desk_is_up=lambda: True)
    page = client.get(address).text
    assert "Why bold.csv differs from Current rules" in page
    assert "A &lt;b&gt;race" in page
    assert "100 of 100 filled, limit 45¢" in page
    assert "before the agent could weigh it" in client.get(f"{address}?replay=2&show=missed").text
    assert Rule.objects.get().max_trade == 45


def test_one_backtest_runs_at_a_time_and_a_dead_one_gives_way(bench, client, launched):
    start(bench, client)
    assert "Another backtest is running" in start(bench, client).text
    deleting = client.post(f"/agents/{bench.agent.pk}/record/delete/", {"recording": "friday"})
    assert "is replaying that recording" in deleting.text
    Backtest.objects.update(seen_at=bench.time - timedelta(minutes=2))
    assert "It was interrupted" in client.get(f"/backtests/{launched[0].pk}/").text
    start(bench, client)
    assert [row.status for row in Backtest.objects.order_by("pk")] == ["failed", "running"]


def test_what_cannot_be_run_is_refused_with_its_cause(bench, client, launched):
    for asked, said in (
        ({"recording": "../friday"}, "no recording named"),
        ({"compare": "sweep", "field": "min_profit", "values": "1,2,3,4,5,6,7,8,9"}, "at most 8"),
        ({"compare": "sweep", "field": "min_profit", "values": "1, lots"}, "lots"),
        ({"compare": "file"}, "Choose a rules file"),
    ):
        assert said in start(bench, client, **asked).text
    assert not launched


@pytest.mark.parametrize(("ending", "status"), [("stop", "stopped"), ("desk", "failed"), ("error", "failed")])
def test_a_replay_ends_when_it_is_stopped_or_the_desk_goes(
    bench, client, launched, monkeypatch, ending, status
):
    def replay(trial, report):
        while ending != "error":
            report(worker.Progress(0.5, has_traded=False))
        raise DutchbookError("The tape is damaged.")

    monkeypatch.setattr(worker, "run", replay)
    monkeypatch.setattr(running, "BEAT", 0.01)
    start(bench, client)
    if ending == "stop":
        client.post(f"/backtests/{launched[0].pk}/stop/")
    running.run(launched[0], desk_is_up=lambda: ending != "desk")
    assert Backtest.objects.get().status == status


def test_a_recording_is_offered_once_it_is_made_and_can_be_deleted(bench, client, launched):
    client.post(f"/agents/{bench.agent.pk}/record/", {"minutes": 1})
    [job] = launched
    assert "still being made" in start(bench, client, recording=job.name).text
    job.length = timedelta(0)
    running.run(job, desk_is_up=lambda: True)
    assert RecordingJob.objects.get().status == "done"
    assert len(last_scene(tapes.get(bench.stored, job.name).folder).books) > 200
    assert f'<option value="{job.name}">' in client.get("/backtests/").text
    client.post(f"/agents/{bench.agent.pk}/record/delete/", {"recording": job.name})
    assert [tape.name for tape in tapes.of(bench.stored)] == ["friday"]


def test_a_recording_leaves_the_last_of_the_disk_to_the_desk(bench, client, launched, monkeypatch):
    monkeypatch.setattr(tapes, "SPARE_GIGABYTES", 10**9)
    assert "of disk is free" in client.post(f"/agents/{bench.agent.pk}/record/", {"minutes": 1}).text
    assert not launched
