"""From a new account to a trial that has passed, as the commands do it."""

import json
from decimal import Decimal

import pytest
from django.core.management import CommandError

from agents import tasks
from agents.ops.trial import running
from agents.platform import clock
from tests.exchange import faults
from tests.exchange.accounts import CTF_EXCHANGE, NEG_RISK_ADAPTER, NEG_RISK_EXCHANGE, millionths
from tests.exchange.contracts import CTF, PUSD
from tests.exchange.matching import MatchedTrade
from tests.exchange.network import network
from tests.exchange.relayer import RELAYER_KEY
from tests.management.test_wallet import run
from tests.venues.polymarket.trader import KEY

BOOK = {"bids": {"0.46": 500}, "asks": {"0.47": 500}, "fee_rate": "0.05"}


@pytest.fixture
def desk(live_bench, monkeypatch):
    """Whenever a trial waits, the workers run, and so do the agent's own cycles."""

    def pause(seconds):
        live_bench.wait(seconds=seconds)
        live_bench.cycle()

    monkeypatch.setattr(running.Trial.__init__, "__defaults__", (pause,))
    return live_bench


def go_live(desk, *kinds):
    for version, neg_risk in kinds:
        event = desk.exchange.markets.add_event(version=version, neg_risk=neg_risk)
        for _ in range(1 + neg_risk):
            desk.exchange.markets.add(event=event, **BOOK)
    run("wallet", "go-live", "live", "--allocation", 50, "--confirm", "real money", "--without-alerts")
    desk.agent = desk.stored.agents.get()
    desk.work()
    run("wallet", "sign", json.loads(run("wallet", "show", "--json"))["request"]["id"])
    desk.work()
    desk.watch()
    tasks.sweep_orders()


def statuses(path):
    """By check, from the report."""
    lines = [line for line in path.read_text().splitlines()[4:] if not line.startswith(" ")]
    return {line[9:30].strip(): line[:9].strip() for line in lines}


@pytest.mark.parametrize("nex", [False, True])
def test_a_deposit_wallet_goes_live_passes_the_trial_and_the_audit_agrees(desk, tmp_path, nex):
    desk.exchange.nex = nex
    go_live(desk, ("v1", False), ("v1", True), ("v2", True))
    desk.adjust(auto_redeem=nex)
    with pytest.raises(CommandError, match=r"should lose \$\d\.\d\d\. Nothing was traded"):
        run("wallet", "trial")
    assert desk.exchange.posted == []

    said = run("wallet", "trial", "--yes", "--report", path := tmp_path / "trial.txt")
    assert "The trial passed" in said
    found = statuses(path)
    assert {check: status for check, status in found.items() if status != "ok"} == {"redeem": "skipped"}
    assert sum(check.endswith(("sell", "merge", "convert")) for check in found) == 8
    assert json.loads(run("audit", "--json"))["ok"]
    assert 0 < millionths(1000) - desk.account.cash <= millionths(5)
    assert not desk.agent.pauses.in_force(clock.now()).exists()

    text = path.read_text().lower()
    signatures = [signed["signature"] for _, signed in desk.exchange.posted]
    for secret in (KEY[2:], RELAYER_KEY, desk.address[2:], "127.0.0.1", "ie-l", *signatures):
        assert secret.lower() not in text


def test_a_refused_order_ends_the_trial_and_the_report_quotes_the_venue_without_its_secrets(desk, tmp_path):
    go_live(desk, ("v1", False), ("v2", False))
    [credentials] = desk.exchange.auth.issued.values()
    words = f"maker address not allowed: {desk.address} {credentials.key}"
    desk.exchange.faults.add("POST /order", faults.refuse(400, words), None)
    with pytest.raises(CommandError, match="did not pass"):
        run("wallet", "trial", "--yes", "--report", path := tmp_path / "trial.txt")
    assert "maker address not allowed: [hidden] [hidden]" in path.read_text()
    assert (statuses(path)["v1 sell"], len(desk.exchange.seen("POST /order"))) == ("failed", 1)

    with pytest.raises(CommandError, match=r"Nothing was traded.*File exists"):
        run("wallet", "trial", "--yes", "--report", path)


def test_a_fee_above_the_published_one_fails_the_trial(desk, tmp_path, monkeypatch):
    go_live(desk, ("v2", False))
    monkeypatch.setattr(MatchedTrade, "fee", Decimal("0.07"))
    with pytest.raises(CommandError, match="did not pass"):
        run("wallet", "trial", "--yes", "--report", path := tmp_path / "trial.txt")
    assert statuses(path)["fees"] == "failed"


def test_the_sandbox_takes_only_settings_and_its_account_is_not_mistaken_for_polygons(desk, monkeypatch):
    moved = {
        "PUSD": PUSD,
        "CONDITIONAL_TOKENS": CTF,
        "CTF_EXCHANGE": CTF_EXCHANGE,
        "NEG_RISK_EXCHANGE": NEG_RISK_EXCHANGE,
        "NEG_RISK_ADAPTER": NEG_RISK_ADAPTER,
    }
    monkeypatch.setattr(network, "chain_id", 80002)
    monkeypatch.setattr(network, "moved", {each: f"0x{each[:1:-1]}" for each in moved.values()})
    settings, exchange = desk.settings, desk.exchange
    exchange.nex = True
    settings.POLY_CHAIN_ID, settings.POLY_SANDBOX = 80002, True
    settings.POLY_ENDPOINTS = {k: v for k, v in exchange.addresses.items() if k not in ("data", "geoblock")}
    with pytest.raises(CommandError, match="contracts"):
        run("doctor")
    settings.POLY_CONTRACTS = {f"POLY_CONTRACT_{name}": network.moved[each] for name, each in moved.items()}

    go_live(desk, ("v1", False))
    assert json.loads(run("wallet", "trial", "--yes", "--json"))["ok"]
    assert exchange.seen("GET /api/geoblock") == []

    settings.POLY_CHAIN_ID = 137
    desk.wait(minutes=3)
    desk.cycle()
    assert "is on Polygon Amoy (80002)" in desk.agent.wallet_problem


def test_a_trial_redeems_what_has_resolved_and_skips_what_its_budget_does_not_cover(desk, tmp_path):
    desk.start()
    desk.decide(desk.hold())
    desk.exchange.markets.add(bids={"0.38": 500}, asks={"0.50": 500})
    desk.watch()
    tasks.sweep_orders()
    desk.adjust(mode="manual")
    run("wallet", "trial", "--yes", "--budget", 1, "--report", path := tmp_path / "trial.txt")
    found = statuses(path)
    assert [found[check] for check in ("v1 sell", "v1 merge", "redeem")] == ["skipped", "ok", "ok"]
    assert "redeemed shares for $50.00" in path.read_text()
