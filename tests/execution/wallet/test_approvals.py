from decimal import Decimal

import pytest
from eth_account import Account

from agents.errors import Forbidden, Refused
from agents.execution.wallet import allowances, browser_signing
from agents.models import AgentEvent
from agents.strategy import schedule
from agents.venues.broker import BrokerError
from tests.dashboard.reading import text_of
from tests.exchange import faults
from tests.exchange.accounts import NEG_RISK_ADAPTER, NEG_RISK_EXCHANGE, SPENDERS, millionths
from tests.exchange.contracts import ADAPTERS, ROUTER
from tests.exchange.signatures import EOA
from tests.venues.polymarket.trader import KEY


def given(desk):
    levels = desk.account.allowances.items()
    return {spender: "any" if units == 2**256 - 1 else units / 10**6 for spender, units in levels if units}


def check(desk):
    schedule.update_approval(desk.admin, desk.agent)
    desk.work()
    return allowances.open_request(desk.agent)


def test_nothing_is_signed_until_an_admin_says_so_and_then_only_what_trading_needs(live_bench):
    desk = live_bench
    desk.go_live(approval_amount=Decimal(250))
    desk.wait(minutes=5)
    assert desk.exchange.chain.sent == []
    with pytest.raises(Forbidden):
        allowances.sign_on_server(desk.person("approver"), desk.agent, allowances.open_request(desk.agent).pk)

    desk.sign()
    assert (given(desk), desk.agent.allowance) == (dict.fromkeys(SPENDERS, "any"), 250)
    assert AgentEvent.objects.filter(message__contains="unlimited; a spending cap of $250.00").count() == 2
    assert desk.account.operators == {*SPENDERS, *ADAPTERS, ROUTER}
    assert len(desk.exchange.chain.sent) == 1
    assert desk.exchange.requests[-1].route == "POST /"
    assert len(desk.exchange.seen("GET /balance-allowance/update")) == 2


def test_the_old_neg_risk_adapter_which_the_sdk_forgets_is_asked_for_by_name(live):
    live.account.allowances[NEG_RISK_ADAPTER] = 0
    live.account.operators.remove(NEG_RISK_ADAPTER)
    assert check(live).grants == ["pUSD to Neg Risk Adapter", "Conditional Tokens to Neg Risk Adapter"]
    live.exchange.markets.race()
    assert live.cycle() == []
    assert "halted" in live.verdict


def test_approvals_given_elsewhere_lift_the_halt_and_unlimited_ones_can_be_bounded(live_bench):
    desk = live_bench
    desk.use_wallet(EOA)
    desk.go_live()
    desk.account.allowances.update(dict.fromkeys(SPENDERS, 2**256 - 1))
    desk.account.operators.update((*SPENDERS, *ADAPTERS, ROUTER))
    assert check(desk) is None
    assert (desk.agent.wallet_problem, desk.agent.allowance, desk.exchange.chain.sent) == ("", None, [])

    allowances.update(desk.admin, desk.agent, Decimal(300))
    desk.sign()
    assert (given(desk), desk.agent.allowance) == (dict.fromkeys(SPENDERS, 300), 300)


def test_a_request_that_was_replaced_cannot_be_signed(live):
    first = allowances.update(live.admin, live.agent, Decimal(300))
    allowances.update(live.admin, live.agent, Decimal(90_000))
    with pytest.raises(Refused, match="canceled"):
        allowances.sign_on_server(live.admin, live.agent, first.pk)


def test_a_withdrawn_request_stays_withdrawn_until_there_is_a_new_need(live_bench):
    desk = live_bench
    desk.use_wallet(EOA)
    desk.start(approval_amount=Decimal(100))
    allowances.withdraw(desk.admin, desk.agent, allowances.update(desk.admin, desk.agent, Decimal(9000)).pk)
    assert (check(desk), desk.agent.wallet.approval_amount) == (None, 100)

    desk.account.allowances[NEG_RISK_EXCHANGE] = millionths(19)
    allowances.withdraw(desk.admin, desk.agent, check(desk).pk)
    assert (check(desk), check(desk)) == (None, None)

    desk.account.allowances[NEG_RISK_EXCHANGE] = 0
    assert (check(desk).amount, check(desk).grants) == (100, ["pUSD to Neg Risk Exchange"])


def test_a_balance_that_was_read_before_a_trade_says_so(live, client):
    client.force_login(live.admin)
    live.hold()
    page = text_of(client.get("/wallet/"))
    assert "In the wallet$1,000.00Read " in page
    assert "This balance is out of date: the ledger now expects $910.00." in page
    check(live)
    page = text_of(client.get("/wallet/"))
    assert ("In the wallet$910.00Read " in page, "is out of date" in page) == (True, False)


def test_a_basket_and_its_repair_fit_in_the_allowance_and_more_is_asked_for_in_time(live_bench):
    desk = live_bench
    desk.use_wallet(EOA)
    desk.start(approval_amount=Decimal(100))
    desk.exchange.markets.race(size=500)
    [trade] = desk.cycle()
    assert 70 < trade.max_cost <= 100 - trade.repair_allowance

    desk.finish(trade)
    left = Decimal(desk.account.allowances[NEG_RISK_EXCHANGE]).scaleb(-6)
    assert desk.agent.allowance == left < 30

    desk.account.allowances[NEG_RISK_EXCHANGE] = millionths(19)
    assert check(desk).grants == ["pUSD to Neg Risk Exchange"]
    assert not desk.agent.wallet_problem


def test_the_desk_caps_what_a_relayed_wallet_spends_and_only_an_admin_renews_the_cap(live_bench):
    desk = live_bench
    desk.start(approval_amount=Decimal(100))
    desk.exchange.markets.race(size=500)
    [trade] = desk.cycle()
    assert 70 < trade.max_cost <= 100 - trade.repair_allowance
    desk.finish(trade)
    left = 100 - trade.position.invested
    assert 0 < left < 30

    desk.wait(minutes=5)
    assert (check(desk).status, check(desk).grants, desk.agent.allowance) == ("waiting", [], left)
    assert desk.sign().status == "done"
    assert (check(desk), desk.agent.allowance, len(desk.exchange.chain.sent)) == (None, 100, 1)

    allowances.update(desk.admin, desk.agent, Decimal(40))
    assert (check(desk).status, desk.agent.allowance) == ("waiting", 100)
    desk.sign()
    assert desk.agent.allowance == 40


def test_a_bounded_request_that_the_relayer_would_refuse_is_replaced_before_it_is_signed(live_bench):
    desk = live_bench
    desk.go_live()
    desk.agent.wallet_requests.update(unlimited=False)
    assert "must be MaxUint256" in desk.sign().status_reason
    assert check(desk).unlimited
    assert desk.sign().status == "done"


def test_approvals_wait_for_a_busy_relayer_without_asking_the_admin_again(live_bench):
    desk = live_bench
    desk.go_live()
    desk.exchange.faults.add("POST /submit", faults.refuse(429, headers={"Retry-After": "30"}))
    assert "tried again" in desk.sign().status_reason
    desk.wait(seconds=29)
    assert len(desk.exchange.seen("POST /submit")) == 1
    desk.wait(seconds=1)
    assert desk.agent.wallet_problem == ""


@pytest.mark.parametrize(("token_name", "permits"), [("Polymarket USD", 4), ("Another name", 0)])
def test_a_plain_wallet_signs_permits_unless_the_token_would_not_honour_them(live_bench, token_name, permits):
    desk, contracts = live_bench, live_bench.exchange.chain.contracts
    desk.use_wallet(EOA)
    contracts.token_name = token_name
    desk.start()
    assert (contracts.permit_nonces[desk.address], given(desk)) == (
        permits,
        dict.fromkeys(SPENDERS, 1000),
    )


def test_a_slow_transaction_is_waited_for_and_not_sent_again(live_bench):
    desk, chain = live_bench, live_bench.exchange.chain
    desk.go_live()
    chain.congested = True
    assert desk.sign().status == "queued"
    desk.wait(minutes=1)
    chain.mine()
    desk.wait(seconds=1)
    assert (len(chain.sent), desk.agent.wallet_problem) == (1, "")


def test_a_request_that_could_not_be_sent_says_why_and_waits_again(live_bench, monkeypatch):
    desk = live_bench
    desk.go_live()
    with monkeypatch.context() as without:
        without.delenv("POLY_RELAYER_API_KEY")
        request = desk.sign()
    assert (request.status, "POLY_RELAYER_API_KEY" in request.status_reason) == ("waiting", True)

    desk.exchange.faults.add("POST /submit", faults.lose_reply)
    assert desk.sign().status == "waiting"
    assert desk.sign().status == "done"
    assert len(desk.exchange.chain.sent) == 1


def test_a_node_that_stays_down_halts_the_agent_without_showing_its_address(live):
    live.exchange.markets.race()
    live.exchange.faults.add("POST /", faults.refuse(429), None)
    live.wait(seconds=10)
    assert (live.cycle(), live.agent.wallet_problem) == ([], "")
    live.wait(minutes=2)
    assert "HTTP 429" in live.agent.wallet_problem
    assert not AgentEvent.objects.filter(message__contains=live.exchange.addresses["rpc"]).exists()

    live.exchange.faults.clear()
    assert len(live.cycle()) == 1


def test_a_permit_from_a_browser_is_taken_only_if_the_wallet_signed_it(live_bench):
    desk = live_bench
    desk.use_wallet(EOA)
    asked = desk.admin, desk.go_live(), allowances.open_request(desk.agent).pk
    step = browser_signing.next_step(*asked)
    terms = *asked, step["grant"], step["permit"]["message"]["deadline"]
    own, other = (
        Account.sign_typed_data(key, full_message=step["permit"]).signature for key in (KEY, "0x" + "11" * 32)
    )
    for signature in ("", "0x12", "not hex", "ff" * 65, "00" * 65, "ff" * 64 + "1b", other.hex()):
        with pytest.raises(BrokerError, match="not signed by"):
            browser_signing.permit_transaction(*terms, signature)

    as_a_hardware_wallet_gives_it = own[:64] + bytes([own[64] - 27])
    assert browser_signing.permit_transaction(
        *terms, as_a_hardware_wallet_gives_it.hex()
    ) == browser_signing.permit_transaction(*terms, own.hex())
