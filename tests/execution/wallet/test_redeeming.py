import pytest

from agents.execution import kill_switch, syncing
from agents.execution.wallet import differences
from agents.models import Account, Operation
from agents.portfolio import metrics, payouts
from agents.strategy import manual_trades
from agents.venues.polymarket.signer import Signer
from tests.exchange import faults
from tests.exchange.accounts import millionths
from tests.exchange.contracts import NEG_RISK_COLLATERAL_ADAPTER
from tests.exchange.signatures import EOA


class Crash(BaseException):
    pass


def resolved(desk, **fields):
    """Hold a race that has been decided, and forget the transactions so far."""
    rivals = desk.hold(**fields)
    desk.decide(rivals)
    desk.exchange.chain.sent.clear()
    return rivals


def redeem(desk):
    trade = manual_trades.redeem(desk.admin, desk.agent)
    desk.work()
    return desk.finish(trade)


def add_external(desk, token, shares):
    desk.account.shares[token] += millionths(shares)
    syncing.reconcile(desk.agent)
    desk.work()
    differences.book(desk.admin, desk.agent, desk.agent.differences)


def assert_paid_once(desk, trade):
    assert (desk.finish(trade).status, trade.status_reason) == ("filled", "It paid $100.00.")
    assert (desk.cash[Account.FREE], len(desk.exchange.chain.sent), desk.audit()) == (610, 3, [])


def crash_once(monkeypatch, owner, name, *, after):
    real = getattr(owner, name)

    def crashing(*arguments, **options):
        monkeypatch.setattr(owner, name, real)
        if after:
            real(*arguments, **options)
        raise Crash

    monkeypatch.setattr(owner, name, crashing)


@pytest.mark.parametrize("version", ["v1", "v2"])
@pytest.mark.parametrize(("owner", "name"), [(Signer, "send"), (payouts, "book_redeemed")])
def test_a_crash_between_a_transaction_and_its_booking_books_it_once(live, monkeypatch, version, owner, name):
    resolved(live, version=version)
    crash_once(monkeypatch, owner, name, after=True)
    trade = manual_trades.redeem(live.admin, live.agent)
    with pytest.raises(Crash):
        live.work()
    live.wait(seconds=31)
    assert_paid_once(live, trade)


def test_a_transaction_that_a_crash_kept_from_being_sent_lapses_and_can_be_tried_again(live, monkeypatch):
    resolved(live)
    crash_once(monkeypatch, Signer, "send", after=False)
    trade = manual_trades.redeem(live.admin, live.agent)
    with pytest.raises(Crash):
        live.work()
    live.wait(minutes=10)
    assert live.exchange.chain.sent == []
    live.wait(minutes=2)
    assert "never showed it" in live.finish(trade).status_reason
    assert redeem(live).status == "filled"
    assert (live.cash[Account.FREE], live.audit()) == (610, [])


def test_a_lost_reply_and_a_slow_chain_cause_no_second_transaction(live):
    resolved(live)
    live.exchange.chain.congested = True
    live.exchange.faults.add("POST /submit", faults.lose_reply)
    trade = redeem(live)
    assert (trade.status, len(live.exchange.chain.sent)) == ("executing", 1)
    live.exchange.chain.congested = False
    live.exchange.chain.mine()
    assert_paid_once(live, trade)


def test_the_first_protocol_is_not_redeemed_over_external_shares(live):
    rivals = resolved(live)
    add_external(live, rivals[1].tokens[0], 9)
    trade = redeem(live)
    assert trade.status_reason.startswith("It paid $50.00.")
    assert "shares that the desk did not buy" in trade.status_reason
    assert [live.account.shares[token] for token in rivals[1].tokens] == [millionths(9), millionths(50)]


def test_the_second_protocol_redeems_only_the_desks_shares(live):
    rivals = resolved(live, version="v2")
    add_external(live, rivals[1].tokens[1], 9)
    assert_paid_once(live, redeem(live))
    assert live.account.shares[rivals[1].tokens[1]] == millionths(9)


def test_shares_that_the_ledger_does_not_know_of_are_not_redeemed_either(live):
    rivals = resolved(live)
    live.account.shares[rivals[1].tokens[1]] += millionths(9)
    assert "disagree" in redeem(live).status_reason
    assert live.account.shares[rivals[1].tokens[1]] == millionths(59)


@pytest.mark.parametrize("is_plain", [False, True])
def test_a_redemption_that_keeps_reverting_is_given_up(live_bench, is_plain):
    desk = live_bench
    if is_plain:
        desk.use_wallet(EOA)
    desk.start()
    resolved(desk)
    desk.adjust(auto_redeem=True, sync_positions=False)
    desk.account.operators.remove(NEG_RISK_COLLATERAL_ADAPTER)
    for _ in range(5):
        desk.wait(minutes=16)
    assert list(desk.agent.trades.filter(kind="redeem").values_list("status", flat=True)) == ["failed"] * 3

    desk.account.operators.add(NEG_RISK_COLLATERAL_ADAPTER)
    assert redeem(desk).status == "filled"


def test_the_kill_switch_stops_an_automatic_redemption_between_its_transactions(live):
    resolved(live)
    live.adjust(auto_redeem=True, sync_positions=False)
    live.exchange.chain.congested = True
    [trade] = live.cycle()
    kill_switch.halt(live.admin)
    live.exchange.chain.mine()
    assert "Halted" in live.finish(trade).status_reason
    assert (list(Operation.objects.values_list("status", flat=True)), live.audit()) == (["booked"], [])


def test_a_redemption_that_waits_for_a_person_is_canceled_once_the_venue_has_made_it(live):
    rivals = resolved(live)
    live.adjust(sync_positions=False)
    [trade] = live.cycle()
    for rival in rivals:
        live.exchange.chain.contracts.pay_out(live.address, rival)
    live.wait(seconds=60)
    trade.refresh_from_db()
    assert (trade.status, metrics.of(live.agent).realised_profit) == ("canceled", 10)


@pytest.mark.parametrize(
    "fault", [faults.refuse(429), faults.refuse(400, "wallet busy: active action exists")]
)
def test_a_relayer_that_is_busy_is_asked_again_a_minute_later(live, fault):
    resolved(live)
    live.exchange.requests.clear()
    live.exchange.faults.add("POST /submit", fault)
    trade = redeem(live)
    assert (trade.status, len(live.exchange.seen("POST /submit"))) == ("executing", 1)
    live.wait(minutes=1)
    assert_paid_once(live, trade)


def test_hours_of_rate_limits_do_not_make_the_agent_give_a_redemption_up(live):
    resolved(live)
    live.adjust(auto_redeem=True, sync_positions=False)
    live.exchange.faults.add("POST /submit", faults.refuse(429, headers={"Retry-After": "3600"}), None)
    for _ in range(12):
        live.wait(minutes=16)
    assert live.agent.trades.filter(kind="redeem", status="failed").count() > 3
    live.exchange.faults.clear()
    for _ in range(2):
        live.wait(minutes=16)
    assert (live.cash[Account.FREE], live.audit()) == (610, [])
