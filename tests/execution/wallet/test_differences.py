from datetime import timedelta
from decimal import Decimal

import pytest

from agents.errors import Forbidden, Refused
from agents.execution import decisions
from agents.execution.wallet import differences, summary
from agents.models import Account
from agents.portfolio import metrics
from agents.risk import pauses
from agents.strategy import converting, manual_trades
from tests.exchange import faults
from tests.exchange.accounts import millionths
from tests.exchange.data_api import pay_reward
from tests.exchange.matching import Fate


def look(desk):
    desk.wait(seconds=5)
    desk.cycle()
    return desk.agent.differences


def book(desk):
    differences.book(desk.admin, desk.agent, look(desk))
    desk.work()
    assert (desk.agent.differences, desk.audit()) == ({}, [])


def test_a_trade_made_elsewhere_blocks_opening_until_a_person_books_it(live):
    live.exchange.markets.race(size=50)
    [waiting] = live.cycle()
    token = live.exchange.markets.add().tokens[0]
    live.account.cash -= millionths(12)
    live.account.shares[token] += millionths(30)
    assert look(live) == {"cash": "-12", token: "30"}
    with pytest.raises(Refused, match="Book the difference"):
        decisions.approve(live.admin, waiting)
    with pytest.raises(Forbidden):
        differences.book(live.person("approver"), live.agent, live.agent.differences)

    book(live)
    assert (live.cash[Account.FREE], live.cash[Account.EXTERNAL]) == (600, 388)
    assert live.finish(waiting).status == "filled"


@pytest.mark.parametrize(("seconds", "found"), [(60, {}), (91, {"cash": "-12"})])
def test_a_new_opportunity_relies_on_a_recent_comparison_only(live, seconds, found):
    live.account.cash -= millionths(12)
    live.time += timedelta(seconds=seconds)
    live.exchange.markets.race(size=50)
    live.watch()
    live.work()
    assert (live.agent.last_run["command"], live.agent.differences) == ("look", found)


@pytest.mark.parametrize(("change", "free", "external"), [(250, 600, 650), (-300, 600, 100), (-550, 450, 0)])
def test_deposits_and_withdrawals_are_never_profit_or_loss(live, change, free, external):
    live.account.cash += millionths(change)
    book(live)
    assert (live.cash[Account.FREE], live.cash[Account.EXTERNAL]) == (free, external)
    assert (metrics.of(live.agent).total_profit, live.agent.capital) == (0, free)


def test_a_trade_that_waits_for_a_person_does_not_stop_the_comparing(live):
    markets = live.exchange.markets
    rivals = markets.race(size=50)
    emptied = Fate(before=lambda order: [markets.reprice(each, {}, {}) for each in rivals])
    live.exchange.engine.fates.extend([Fate(), emptied])
    assert live.finish(*live.cycle()).status == "needs_attention"
    assert look(live) == {}
    live.account.cash -= millionths(70)
    assert look(live) == {"cash": "-70"}


def test_only_the_difference_that_was_seen_is_booked(live):
    live.account.cash += millionths(5)
    seen = look(live)
    live.account.cash -= millionths(900)
    with pytest.raises(Refused, match="has changed"):
        differences.book(live.admin, live.agent, seen)
    assert live.cash[Account.FREE] == 600


def test_a_difference_that_goes_away_lifts_its_own_block(live):
    live.exchange.faults.add("GET /v2/positions", faults.refuse(503), None)
    live.exchange.markets.race(size=50)
    live.account.cash -= 1
    assert (look(live), live.agent.trades.count()) == ({"cash": "-0.000001"}, 0)
    live.account.cash += 1
    assert (look(live), live.agent.trades.count()) == ({}, 1)


def test_a_surplus_is_shown_but_blocks_nothing(live):
    token = live.exchange.markets.add().tokens[0]
    live.account.cash += millionths(3)
    live.account.shares[token] += millionths(30)
    assert look(live) == {"cash": "3", token: "30"}
    live.hold()
    assert not live.agent.events.filter(kind="agent.halted", message__contains="ledger").exists()


def test_each_reward_is_income_once_when_the_chain_and_the_data_api_both_show_it(live):
    exchange, listed = live.exchange, live.exchange.activity[live.address]
    listed.append({"type": "YIELD", "timestamp": 5, "usdc_size": 0.01, "transaction_hash": "0x0ld"})
    pay_reward(exchange, live.address, "0.010958")
    late = pay_reward(exchange, live.address, "0.25", "TAKER_REBATE", listed=False)
    assert look(live) == {"cash": "0.25"}
    listed.append(late)
    assert look(live) == {}

    listed.append(late | {"usdc_size": 900.0, "transaction_hash": "0xnever-paid"})
    pay_reward(exchange, live.address, 40, "DEPOSIT")
    book(live)
    income = Decimal("0.260958")
    assert (live.cash[Account.FREE], live.cash[Account.EXTERNAL]) == (600 + income, 440)
    assert (metrics.of(live.agent).total_profit, live.agent.capital) == (income, 600)


def test_what_the_owner_sold_on_the_site_is_not_bought_back_until_a_person_clears_it(live):
    converting.allow_converting(live.admin, live.agent, True)
    rivals = live.hold()
    live.cycle()
    assert live.agent.trades.filter(status="pending").exists()
    for rival in rivals:
        live.account.shares[rival.tokens[1]] = 0
    live.account.cash += millionths(88)
    book(live)
    for rival in rivals:
        live.exchange.markets.reprice(rival, {"0.40": 50}, {"0.42": 50})
    live.wait(hours=1)
    assert live.cycle() == []
    assert "outside the desk" in live.verdict
    pauses.clear(live.admin, live.agent)
    assert len(live.cycle()) == 1


def test_a_leg_sold_elsewhere_leaves_at_cost_and_the_rest_is_flagged(live):
    rivals = live.hold()
    live.account.shares[rivals[0].tokens[1]] = 0
    live.account.cash += millionths(28)
    book(live)
    live.position.refresh_from_db()
    assert (live.position.invested, live.position.guaranteed) == (60, 50)
    assert "may no longer be hedged" in live.position.warning
    assert (metrics.of(live.agent).realised_profit, live.cash[Account.EXTERNAL]) == (0, 428)


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_redemption_by_the_venue_is_recognised_with_the_external_part_kept_apart(live, version):
    rivals = live.hold(version=version)
    live.account.shares[rivals[1].tokens[1]] += millionths(7)
    book(live)
    live.decide(rivals)
    for rival in rivals:
        live.exchange.chain.contracts.pay_out(live.address, rival)
    assert look(live) == {}
    assert (live.cash[Account.FREE], live.cash[Account.EXTERNAL]) == (610, 407)
    assert (metrics.of(live.agent).realised_profit, live.audit()) == (10, [])


def test_resolved_shares_that_vanish_without_their_payout_are_not_taken_for_redeemed(live):
    rivals = live.hold()
    live.decide(rivals)
    live.account.shares[rivals[1].tokens[1]] = 0
    assert look(live) == {rivals[1].tokens[1]: "-50"}
    assert live.cash[Account.FREE] == 510


def test_external_shares_are_listed_as_such_and_a_close_leaves_them(live):
    rivals = live.hold()
    token, other = rivals[0].tokens[1], live.exchange.markets.add().tokens[0]
    live.account.shares[token] += millionths(20)
    live.account.shares[other] += millionths(5)
    book(live)
    live.exchange.largest_data_page = 2
    held = {row.token: (row.own, row.external) for row in summary.holdings(live.address)}
    assert (len(held), held[token], held[other]) == (4, (50, 20), (0, 5))

    closing = live.finish(manual_trades.close(live.admin, live.position))
    assert closing.status == "filled", closing.status_reason
    assert {key: units for key, units in live.account.shares.items() if units} == {
        token: millionths(20),
        other: millionths(5),
    }


def test_the_history_marks_what_the_desk_did_not_do(live):
    deposit = {
        "type": "DEPOSIT",
        "timestamp": 1,
        "usdc_size": 1000.0,
        "transaction_hash": "0x01",
        "size": None,
    }
    live.exchange.activity[live.address].append(deposit)
    live.hold()
    live.exchange.largest_data_page = 3
    newer, cursor = summary.history(live.address)
    older, end = summary.history(live.address, cursor)
    assert [(move.kind, move.external) for move in newer + older] == [("buy", False)] * 3 + [
        ("deposit", True)
    ]
    assert end == ""
