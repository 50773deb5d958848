from decimal import Decimal

import pytest

from agents.execution.wallet import allowances
from agents.models import Account
from agents.portfolio import metrics
from agents.strategy import converting
from tests.exchange.accounts import SPENDERS, millionths
from tests.exchange.signatures import DEPOSIT_WALLET, EOA, PROXY, SAFE


@pytest.mark.parametrize(
    ("kind", "version"),
    [(DEPOSIT_WALLET, "v1"), (DEPOSIT_WALLET, "v2"), (EOA, "v1"), (PROXY, "v2"), (SAFE, "v1")],
)
def test_a_live_agent_is_hired_asks_for_approvals_gets_them_trades_a_basket_and_redeems_it(
    live_bench, kind, version
):
    desk = live_bench
    desk.use_wallet(kind)
    rivals = desk.exchange.markets.race(size=50, version=version, fee_rate="0.04")

    converting.allow_converting(desk.admin, desk.go_live(600), False)
    assert desk.agent.is_running
    assert "lacks approvals" in desk.agent.wallet_problem
    assert len(allowances.open_request(desk.agent).grants) == 11
    assert desk.cycle() == []

    assert desk.sign().status == "done"
    assert (desk.agent.wallet_problem, desk.agent.allowance) == ("", 1000)
    assert {each: units for each, units in desk.account.allowances.items() if units} == dict.fromkeys(
        SPENDERS, millionths(1000) if kind == EOA else 2**256 - 1
    )

    [opening] = desk.cycle()
    assert desk.finish(opening).status == "filled"
    assert [desk.account.shares[rival.tokens[1]] for rival in rivals] == [millionths(50)] * 3
    assert desk.audit() == []

    desk.decide(rivals)
    [redemption] = [trade for _ in range(5) for trade in desk.cycle()]
    assert (redemption.kind, redemption.status) == ("redeem", "pending")
    assert desk.finish(redemption).status_reason == "It paid $100.00."

    profit = 100 - 90 - Decimal("1.44")
    assert metrics.of(desk.agent).realised_profit == profit
    assert (desk.cash[Account.FREE], desk.cash[Account.EXTERNAL]) == (600 + profit, 400)
    assert desk.account.cash == millionths(1000 + profit)
    assert not any(desk.account.shares.values())
    assert desk.audit() == []
