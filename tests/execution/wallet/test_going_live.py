from datetime import timedelta
from decimal import Decimal

import pytest
from django.contrib.auth.models import User

from agents.errors import DutchbookError, Forbidden, Refused
from agents.execution.wallet import funding
from agents.models import Account, Agent, AgentEvent
from agents.ops.alerts import sending
from agents.portfolio import metrics
from agents.risk import rulebook
from agents.strategy import going_live, hiring
from tests.exchange import faults
from tests.exchange.accounts import millionths


def go_live(desk, actor=None, name="live", allocation="600", words="real money"):
    return going_live.go_live(actor or desk.admin, name, Decimal(allocation), words, without_alerts=True)


def test_going_live_is_logged_takes_opening_balances_and_starts_small(live_bench):
    desk = live_bench
    earlier = desk.exchange.markets.add()
    desk.account.shares[earlier.tokens[0]] = millionths(25)
    desk.settings.POLY_MANUAL_APPROVAL = False
    agent = desk.go_live(600)

    assert AgentEvent.objects.get(kind="agent.live").actor == desk.admin
    assert (agent.mode, agent.auto_redeem, agent.wallet.kind) == ("oversight", False, "DEPOSIT_WALLET")
    assert (desk.cash[Account.FREE], desk.cash[Account.EXTERNAL]) == (600, 400)
    assert agent.balances.get(account=Account.EXTERNAL, asset=earlier.tokens[0]).amount == 25
    assert (metrics.of(agent).portfolio_value, metrics.of(agent).total_profit) == (600, 0)
    assert list(agent.rules.values_list("max_trade", "max_exposure")) == [(100, 500)]
    assert desk.audit() == []


def test_the_starting_limits_never_loosen_the_global_rule(live_bench):
    live_bench.rule(max_trade=20)
    terms = rulebook.Rulebook(live_bench.go_live()).in_force()
    assert (terms.max_trade, terms.max_exposure) == (20, 500)


def test_it_takes_an_admin_a_second_factor_the_words_and_a_sound_amount(live_bench):
    desk = live_bench
    with pytest.raises(Forbidden, match="Only an admin"):
        go_live(desk, desk.person("approver", shared=False))
    with pytest.raises(Forbidden, match="second factor"):
        go_live(desk, User.objects.get(pk=desk.admin.pk))
    with pytest.raises(Refused, match="real money"):
        go_live(desk, words="yes")
    for allocation in ("0", "-5", "NaN", "10.001", "1e30"):
        with pytest.raises(Refused, match="whole cents"):
            go_live(desk, allocation=allocation)
    assert not Agent.objects.exists()


def test_it_is_refused_where_the_venue_blocks_the_server_or_will_not_say(live_bench):
    exchange = live_bench.exchange
    exchange.faults.add("GET /api/geoblock", faults.refuse(500))
    exchange.faults.add("GET /api/geoblock", faults.answer({"country": "IE"}))
    for _ in range(2):
        with pytest.raises(DutchbookError, match="did not say"):
            go_live(live_bench)
    exchange.geoblock |= {"blocked": True, "country": "US", "region": "NY"}
    with pytest.raises(DutchbookError, match="does not allow trading from US-NY"):
        go_live(live_bench)
    assert not Agent.objects.exists()

    agent = live_bench.hire(feed="polymarket", funds="live", without_alerts=True)
    assert (agent.lifecycle, "US-NY" in agent.lifecycle_reason) == ("disabled", True)


def test_a_wallet_has_one_agent_even_after_that_is_fired(live):
    with pytest.raises(Refused, match="already belongs to live"):
        go_live(live, name="second")
    hiring.fire(live.admin, live.agent)
    live.work()
    with pytest.raises(Refused, match="agents hire live"):
        go_live(live, name="second")

    hiring.rehire(live.admin, live.agent)
    live.work()
    assert (live.agent.is_running, live.cash[Account.FREE], Agent.objects.count()) == (True, 600, 1)


def test_without_credentials_a_live_agent_stays_disabled_and_says_why(live_bench, monkeypatch):
    desk = live_bench
    desk.settings.POLY_FUNDER_ADDRESS = None
    with monkeypatch.context() as keyless:
        keyless.delenv("POLY_PRIVATE_KEY")
        agent = desk.hire(feed="polymarket", funds="live", capital=Decimal(100), without_alerts=True)
        assert (agent.lifecycle, "POLY_FUNDER_ADDRESS" in agent.lifecycle_reason) == ("disabled", True)
        assert "no key" in reason_after_hiring_on(desk, desk.address)
    assert "does not own" in reason_after_hiring_on(desk, "0x" + "ab" * 20)
    assert "mistyped" in reason_after_hiring_on(desk, "0x" + "aB" * 20)
    assert not agent.entries.exists()

    assert reason_after_hiring_on(desk, desk.address) == ""
    assert desk.agent.is_running


def reason_after_hiring_on(desk, address):
    desk.settings.POLY_FUNDER_ADDRESS = address
    hiring.rehire(desk.admin, desk.agent)
    desk.work()
    return desk.agent.lifecycle_reason


def test_an_agent_waits_until_the_wallet_covers_its_allocation(live_bench):
    desk = live_bench
    agent = desk.go_live(1500)
    assert (agent.lifecycle, "holds $1,000.00" in agent.lifecycle_reason) == ("waiting-funds", True)
    desk.account.cash += millionths(500)
    desk.wait(seconds=15)
    assert (agent.is_running, desk.cash[Account.FREE]) == (True, 1500)


def test_a_lost_task_is_found_by_the_sweep(live_bench):
    live_bench.agent = go_live(live_bench)
    for _ in range(2):
        live_bench.queued.clear()
        live_bench.wait(seconds=6)
    assert live_bench.agent.is_running


def test_the_allocation_moves_within_the_wallet_and_is_never_profit(live):
    for amount, external in ((900, 100), (250, 750)):
        funding.allocate(live.admin, live.agent, Decimal(amount))
        assert (live.cash[Account.FREE], live.cash[Account.EXTERNAL]) == (amount, external)
    with pytest.raises(Refused, match=r"\$750.00 to spare"):
        funding.allocate(live.admin, live.agent, Decimal(1001))
    assert (metrics.of(live.agent).total_profit, live.audit()) == (0, [])


def test_a_node_on_another_chain_is_refused(live_bench):
    live_bench.exchange.chain.chain_id = 1
    assert "chain 1, not to Polygon" in live_bench.go_live().lifecycle_reason


def test_going_live_needs_an_alert_channel_that_works_or_a_refusal_of_one(live_bench, client):
    desk, exchange = live_bench, live_bench.exchange

    def try_channel(fault):
        exchange.faults.add("POST /alerts", fault)
        sending.send_test(desk.admin)
        desk.time += timedelta(minutes=1)
        sending.send_due()

    def assert_refused():
        for door in (
            lambda: desk.go_live(without_alerts=False),
            lambda: desk.hire(feed="polymarket", funds="live"),
        ):
            with pytest.raises(Refused, match="needs an alert channel"):
                door()

    assert_refused()
    desk.settings.ALERT_URLS = [f"{exchange.addresses['data'].replace('http', 'json')}/alerts"]
    assert_refused()
    try_channel(faults.refuse(500))
    assert_refused()

    try_channel(faults.answer({}))
    client.force_login(desk.admin)
    assert "without alerts" not in client.get("/wallet/go-live/").text
    assert "without alerts" not in desk.go_live(without_alerts=False).events.get(kind="agent.live").message
