from datetime import timedelta

from agents.portfolio import capture
from agents.portfolio.capture import Stage
from agents.venues.paper import PaperBroker


def back_in_line(bench, name):
    for rival in "ab":
        bench.price(f"{name}-{rival}", "0.49", "0.51")


def test_each_opportunity_has_its_outcome_and_its_times(bench, monkeypatch, client):
    def send(broker, order):
        bench.time += timedelta(milliseconds=40)
        return really_send(broker, order)

    really_send = PaperBroker.send
    monkeypatch.setattr(PaperBroker, "send", send)
    for name in ("caught", "lost", "unapproved"):
        bench.race(name)
    bench.race("passed", size=5, bid="0.505", ask="0.70")
    trades = {trade.title: trade for trade in bench.cycle()}
    bench.time += timedelta(seconds=2)
    bench.approve(trades["Event caught"])
    back_in_line(bench, "lost")
    bench.approve(trades["Event lost"])
    bench.race("too_brief")
    bench.watch()
    for name in ("caught", "too_brief", "unapproved"):
        back_in_line(bench, name)
    bench.watch()
    bench.wait(minutes=11)

    records = capture.recent(bench.agent)
    assert len(records) == 5
    assert all(record.title == f"Event {record.outcome}" for record in records)
    assert capture.share_caught(records) == 0.25
    [caught] = (record for record in records if record.filled_at)
    assert [caught.stages[stage].total_seconds() for stage in Stage] == [0, 2, 0, 0.08]

    client.force_login(bench.admin)
    assert all(text in client.get("/speed/").text for text in ("25.0%", "Sent to filled 80&nbsp;ms"))
    metrics = client.get("/metrics").text
    assert 'dutchbook_caught_ratio{agent="trader",feed="demo",funds="paper"} 0.25' in metrics
    assert 'quantile="0.95",stage="filling"} 0.08' in metrics
