from unittest.mock import patch

import pytest

from agents.errors import Refused
from agents.markets.clob import TokenBook
from agents.models import Account, Holding, Operation
from agents.portfolio import metrics
from agents.strategy import converting, manual_trades
from agents.venues.polymarket.signer import Signer
from tests.exchange.accounts import millionths
from tests.execution.wallet.test_redeeming import Crash, add_external, crash_once


def hold_both_sides(desk, version="v1"):
    market = desk.exchange.markets.add(version=version, bids={"0.55": 50}, asks={"0.45": 50})
    # The stand-in shows one book to both tokens, so it cannot make just their two views disagree.
    with patch.object(TokenBook, "crossed", False):
        desk.watch()
        desk.position = desk.finish(manual_trades.open_markets(desk.admin, desk.agent, [market.id])).position
    return market


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_merge_that_crashes_is_booked_once_and_leaves_external_pairs_alone(live, monkeypatch, version):
    market = hold_both_sides(live, version)
    for token in market.tokens:
        add_external(live, token, 80)
    [trade] = live.cycle()
    assert "frees $50.00" in trade.reason
    with pytest.raises(Refused):
        manual_trades.roll(live.admin, live.position)

    crash_once(monkeypatch, Signer, "send", after=True)
    with pytest.raises(Crash):
        live.approve(trade)
    live.wait(seconds=31)
    assert live.finish(trade).status_reason == "It paid $50.00."
    assert [live.account.shares[token] for token in market.tokens] == [millionths(80)] * 2
    assert (metrics.of(live.agent).realised_profit, live.audit()) == (5, [])


@pytest.mark.parametrize(("version", "kinds"), [("v1", ["convert"]), ("v2", ["convert", "merge", "merge"])])
def test_converting_can_be_switched_off_and_frees_the_guaranteed_payout_at_once(live, version, kinds):
    rivals = live.hold(("0.40", "0.40", "0.40"), version=version)
    outsider = live.exchange.markets.add(event=rivals[0].event)
    live.exchange.chain.contracts.placeholders[rivals[0].event.group] = 2
    live.adjust(auto_redeem=True)
    converting.allow_converting(live.admin, live.agent, False)
    assert live.cycle() == []

    converting.allow_converting(live.admin, live.agent, True)
    [trade] = live.cycle()
    assert live.finish(trade).status_reason == "It paid $100.00."
    assert list(Operation.objects.values_list("kind", flat=True)) == kinds
    assert [(held.token, held.shares) for held in Holding.objects.held_by(live.agent)] == [
        (outsider.tokens[0], 50)
    ]
    assert (live.cash[Account.FREE], metrics.of(live.agent).total_profit, live.audit()) == (610, 10, [])


def test_an_event_that_charges_for_converting_is_given_up_on_and_redeemed_in_the_end(live):
    rivals = live.hold()
    live.exchange.chain.contracts.fee_bips[rivals[0].event.group] = 100
    converting.allow_converting(live.admin, live.agent, True)
    live.adjust(auto_redeem=True, sync_positions=False)
    for _ in range(4):
        live.wait(minutes=16)
    reasons = Operation.objects.values_list("status_reason", flat=True)
    assert ["charges for converting" in reason for reason in reasons] == [True] * 3

    live.decide(rivals)
    live.wait(minutes=16)
    assert live.cash[Account.FREE] == 610
