"""The whole desk against a real EVM. Only the order book and the relayer's front are the local exchange's."""

import shutil
from decimal import Decimal
from types import SimpleNamespace

import pytest

from agents.execution import queue
from agents.execution.wallet import allowances
from agents.models import Account
from agents.ops.trial import planning
from agents.platform import venues
from agents.portfolio import metrics
from agents.strategy import manual_trades
from agents.venues.polymarket import contracts
from tests.chain import anvil as chain
from tests.exchange.signatures import DEPOSIT_WALLET, EOA


@pytest.fixture(scope="module")
def anvil():
    if not chain.program() or not shutil.which("node"):
        pytest.skip("anvil is not installed: run `npm install --prefix tests/chain`")
    with chain.running() as anvil:
        yield anvil


@pytest.fixture
def desk(live_bench, anvil):
    snapshot, exchange = anvil.rpc("evm_snapshot"), live_bench.exchange
    exchange.addresses["rpc"], exchange.chain = anvil.url, anvil
    exchange.engine.listeners.append(anvil.settle)
    yield live_bench
    anvil.rpc("evm_revert", snapshot)


def start(desk, anvil, kind):
    desk.use_wallet(kind)
    desk.exchange.accounts.fund(desk.address, 0)  # The order book's own copy of the approvals.
    anvil.fund(desk.address, 1000)
    desk.go_live(600)
    assert desk.agent.wallet_problem
    desk.sign()
    while allowances.open_request(desk.agent):
        assert allowances.open_request(desk.agent).status == "queued"
        desk.wait(seconds=1)
    assert not desk.agent.wallet_problem


def cash_of(desk, anvil):
    return Decimal(anvil.read(contracts.PUSD.address, "balanceOf(address)", desk.address)).scaleb(-6)


def allowance_of(desk, anvil, spender):
    return anvil.read(contracts.PUSD.address, "allowance(address,address)", desk.address, spender) / 10**6


@pytest.mark.parametrize(("kind", "permits"), [(EOA, 4), (DEPOSIT_WALLET, 0)])
def test_a_wallet_approves_buys_a_basket_and_redeems_it(desk, anvil, kind, permits):
    start(desk, anvil, kind)
    assert anvil.read(contracts.PUSD.address, "nonces(address)", desk.address) == permits
    assert allowance_of(desk, anvil, contracts.NEG_RISK_ADAPTER.address) == (
        1000 if permits else (2**256 - 1) / 10**6
    )

    markets = desk.exchange.markets
    event = markets.add_event(neg_risk=True)
    rivals = [
        markets.add(event=event, bids={"0.40": 50}, asks={"0.42": 50}, **anvil.prepare()) for _ in "abc"
    ]
    assert desk.finish(*desk.cycle()).status == "filled"
    assert cash_of(desk, anvil) == desk.agent.allowance == 910

    desk.decide(rivals)
    early = manual_trades.redeem(desk.admin, desk.agent)
    desk.work()
    assert "has not yet paid out" in desk.finish(early).status_reason

    for rival in rivals:
        anvil.report(rival.condition_id, *map(int, rival.payouts))
    redemption = manual_trades.redeem(desk.admin, desk.agent)
    desk.work()
    assert desk.finish(redemption).status_reason == "It paid $100.00."
    assert (cash_of(desk, anvil), metrics.of(desk.agent).realised_profit) == (1010, 10)
    assert desk.audit() == []


def test_yes_and_no_of_one_market_are_merged_into_cash(desk, anvil):
    start(desk, anvil, EOA)
    desk.exchange.markets.add(bids={"0.40": 50}, asks={"0.60": 50}, **anvil.prepare())
    desk.watch()
    [quote] = [each.quote for each in planning.plan(desk.agent, Decimal(5)) if str(each) == "v1 merge"]
    origin = queue.Origin("Both outcomes, as a trial buys them.", desk.admin)
    position = desk.finish(queue.opening(desk.agent, quote, origin)).position
    assert cash_of(desk, anvil) == 994

    merging = queue.redemption(desk.agent, quote.basket.markets, origin, position)
    desk.work()
    assert desk.finish(merging).status_reason == "It paid $5.00."
    assert (cash_of(desk, anvil), desk.cash[Account.FREE]) == (999, 599)
    assert desk.audit() == []


@pytest.mark.parametrize(
    ("reported", "listed_backwards", "expected"),
    [((1, 0), False, (1, 0)), ((1, 0), True, (0, 1)), ((1, 1), False, (0.5, 0.5))],
)
def test_payouts_follow_the_token_and_not_its_place_in_the_listing(
    desk, anvil, reported, listed_backwards, expected
):
    listed = anvil.prepare()
    tokens = listed["tokens"][:: -1 if listed_backwards else 1]
    market = SimpleNamespace(version="v1", condition_id=listed["condition_id"], tokens=tokens)
    wallet = venues.wallet_at(desk.address)
    assert wallet.payouts(market) is None
    anvil.report(market.condition_id, *reported)
    assert wallet.payouts(market) == expected
