import json
import logging

import pytest
from prometheus_client.parser import text_string_to_metric_families

from agents.access import credentials
from agents.execution import sending
from project import log_formats


def test_metrics_need_a_token_and_tell_of_cycles_feeds_fills_and_exposure(bench, client):
    bench.hold()
    bench.time += bench.agent.interval
    assert client.get("/metrics").status_code == 401
    _, secret = credentials.issue_token(bench.admin, bench.admin, "Prometheus", "read")
    text = client.get("/metrics", headers={"Authorization": f"Bearer {secret}", "Accept": "text/plain"}).text
    figures = {
        (sample.name.removeprefix("dutchbook_"), sample.labels.get("status")): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert figures["exposure_dollars", None] == 90
    assert (figures["fills", "confirmed"], figures["trades", "filled"]) == (2, 1)
    assert figures["feed_age_seconds", None] == bench.agent.interval.total_seconds()
    assert figures["cycle_seconds", None] > 0
    assert figures["healthy", None] == 0


def test_a_line_from_deep_in_a_trades_graph_carries_the_agent_and_the_trade(bench, caplog, monkeypatch):
    def settle(trade, lease, settle=sending.settle):
        logging.getLogger("a.library").warning("Slow reply")
        return settle(trade, lease)

    monkeypatch.setattr(sending, "settle", settle)
    caplog.set_level(logging.INFO, "agents")
    caplog.handler.setFormatter(log_formats.Json())
    trade = bench.hold().trades.get()
    lines = {line.get("event", line["message"]): line for line in map(json.loads, caplog.text.splitlines())}
    for name in ("Slow reply", "trade.pending", "trade.filled"):
        assert (lines[name]["agent"], lines[name]["trade"]) == (str(bench.agent.pk), str(trade.pk))


@pytest.mark.parametrize("formatter", [log_formats.Text(), log_formats.Json()])
def test_a_markets_text_cannot_forge_a_line(formatter):
    assert formatter.format(logging.makeLogRecord({"msg": "Rain?\nERROR \x1b[2J"})).isprintable()
