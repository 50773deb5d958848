import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from agents import tasks
from agents.models import AgentEvent
from agents.ops import doctor
from tests.exchange import faults
from tests.exchange.accounts import SPENDERS, millionths
from tests.exchange.signatures import EOA


def run(*arguments):
    call_command(*map(str, arguments), stdout=(out := StringIO()))
    return out.getvalue()


def examine(desk):
    """What is not in order, by check. The orders worker runs while the doctor waits for it."""
    tasks.sweep_orders()
    findings = doctor.examine(desk.admin, lambda seconds: desk.work())
    return {each.check: f"{each.status}: {each.found} {each.fix}" for each in findings if each.status != "ok"}


def test_going_live_signing_and_booking_from_a_shell(live_bench):
    desk = live_bench
    with pytest.raises(CommandError, match="real money"):
        run("wallet", "go-live", "live", "--allocation", 600)
    going = "wallet", "go-live", "live", "--allocation", 600, "--approval", 250, "--confirm", "real money"
    with pytest.raises(CommandError, match="--without-alerts"):
        run(*going)
    run(*going, "--without-alerts")
    desk.work()
    assert AgentEvent.objects.get(kind="agent.live").message.endswith("They chose to do without alerts.")
    shown = run("wallet", "show")
    assert f"approve(0xd91E80cF2E7be2e162c6513ceD06f1dD0dA35296, {2**256 - 1})" in shown
    assert "spend $250.00 before it asks again\nPolymarket's relayer accepts only unlimited" in shown

    run("wallet", "sign", json.loads(run("wallet", "show", "--json"))["request"]["id"])
    desk.work()
    desk.account.cash += millionths(40)
    with pytest.raises(CommandError, match="40 dollars more"):
        run("wallet", "book")
    state = json.loads(run("wallet", "book", "--yes", "--json"))
    assert (state["problem"], state["request"], float(state["external_cash"])) == ("", None, 440)

    sent = len(desk.exchange.chain.sent)
    assert (examine(desk), len(desk.exchange.chain.sent), desk.exchange.posted) == ({}, sent, [])


def test_a_wallet_is_shown_without_a_key_or_a_live_agent(bench, exchange, settings, client):
    settings.POLY_USER_WALLET_ADDRESS = address = "0x" + "ab" * 20
    market = exchange.markets.add("Will <b>the ferry</b> run?")
    exchange.accounts[address].shares[market.tokens[1]] = millionths(25)
    exchange.markets.resolve(market)
    [held] = json.loads(run("wallet", "holdings", "--json"))
    assert (held["outcome"], float(held["external"]), float(held["own"])) == ("No", 25, 0)

    client.force_login(bench.admin)
    assert "Will &lt;b&gt;the ferry" in client.get("/wallet/holdings/").text
    exchange.faults.add("GET /v2/activity", faults.refuse(403))
    assert "answered 403" in client.get("/wallet/history/").text
    client.force_login(bench.person("approver"))
    assert "no wallet to show" in client.get("/wallet/holdings/").text


def test_the_doctor_asks_no_other_host_until_a_wallet_is_named(bench, exchange):
    with pytest.raises(CommandError, match="Failed: address"):
        run("doctor")
    assert exchange.requests == []


def test_the_doctor_finds_every_fault_at_once_and_says_how_to_fix_it(live_bench, monkeypatch):
    desk, exchange = live_bench, live_bench.exchange
    assert "dutchbook up" in next(each for each in doctor.examine(desk.admin) if each.check == "key").fix

    monkeypatch.delenv("POLY_RELAYER_API_KEY")
    exchange.geoblock["blocked"] = exchange.closed_only = True
    exchange.faults.add("GET /time", faults.answer(1))
    exchange.chain.undeployed.add(desk.address)
    desk.account.cash = 0
    found = examine(desk)
    assert list(found) == [
        "location",
        "clock",
        "account",
        "wallet type",
        "relayer",
        "cash",
        "approvals",
    ]
    assert "Deposit wallet, which is not yet deployed" in found["wallet type"]
    assert "pUSD to Neg Risk Adapter" in found["approvals"]

    desk.use_wallet(EOA)
    exchange.chain.contracts.gas[desk.address] = 0
    desk.account.allowances[SPENDERS[0]] = 2**256 - 1
    found = examine(desk)
    assert "0.5 POL" in found["gas"]
    assert "Unlimited: pUSD to CTF Exchange" in found["bounds"]
    desk.settings.POLY_FUNDER_ADDRESS = "0x" + "ab" * 20
    assert "does not own" in examine(desk)["key"]
