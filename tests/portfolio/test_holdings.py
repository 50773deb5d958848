from decimal import Decimal

import pytest

from agents.execution import syncing
from agents.markets.market import Resolution
from agents.models import Balance, Holding, LedgerEntry, PaperBalance, Posting
from agents.portfolio import metrics
from agents.risk import overrides
from agents.strategy import cycles, hiring, manual_trades


def redeem(bench):
    syncing.sync(bench.agent)
    cycles.redeem_resolved(bench.agent)
    bench.work()


def test_a_new_position_is_valued_by_the_next_cycle(bench):
    position = bench.hold()
    bench.cycle()
    position.refresh_from_db()
    assert ("sync_positions" in str(bench.agent.last_run), position.sale_value) == (False, 98)


def test_an_opportunity_that_has_merely_gone_closes_nothing(bench):
    bench.hold()
    assert bench.cycle() == []


def test_legs_resolve_separately_without_showing_a_loss(bench):
    position = bench.hold()
    bench.resolve("race-a", 1)
    redeem(bench)
    position.refresh_from_db()
    assert (position.closed_at, position.realised, position.guaranteed) == (None, 0, 100)
    bench.resolve("race-b", 0)
    redeem(bench)
    assert (metrics.of(bench.agent).realised_profit, bench.audit()) == (10, [])


def test_one_redemption_serves_several_positions(bench):
    first, second = bench.hold(), bench.hold(bid="0.58", ask="0.60")
    bench.resolve("race-a", 0)
    bench.resolve("race-b", "0.5")
    redeem(bench)
    for position in (first, second):
        position.refresh_from_db()
    assert (first.realised, second.realised) == (60, 66)
    assert (bench.agent.trades.filter(kind="redeem").count(), bench.audit()) == (1, [])


def test_without_auto_redemption_a_redeem_waits_for_a_person(bench):
    bench.hold()
    hiring.adjust(bench.admin, bench.agent, auto_redeem=False)
    bench.agent.refresh_from_db()
    bench.resolve("race-a", 0)
    redeem(bench)
    trade = bench.agent.trades.get(kind="redeem", status="pending")
    assert bench.approve(trade).status_reason == "It paid $100.00."


def test_a_position_past_its_lifetime_is_renewed_when_holding_is_better(bench):
    bench.rule(position_days=7)
    position = bench.hold()
    bench.wait(days=7)
    roll = bench.approve(bench.agent.trades.get(kind="roll"))
    position.refresh_from_db()
    assert (roll.status, roll.orders.count(), position.renewed_at) == ("filled", 0, bench.time)
    assert bench.cycle() == []


def test_a_roll_closes_and_reopens_when_that_is_better(bench):
    position = bench.hold()
    hiring.adjust(bench.admin, bench.agent, mode="manual")
    bench.list("race-c", "0.30", "0.32", event="race", neg_risk_group="race")
    bench.watch()
    roll = bench.approve(manual_trades.roll(bench.admin, position))
    assert (roll.status, roll.orders.count()) == ("filled", 2)
    reopening = bench.agent.trades.get(status="pending")
    assert "race-c" in reopening.basket.markets
    assert reopening.max_cost <= 98


def test_a_persons_close_keeps_the_agent_out_until_it_is_undone(bench):
    close = bench.approve(manual_trades.close(bench.admin, bench.hold()))
    assert {(rule.decision, rule.agent, rule.history.get().history_user) for rule in close.rules.all()} == {
        ("never", bench.agent, bench.admin)
    }
    assert bench.agent.events.filter(kind="rule.caused").exists()
    bench.race(bid="0.56")
    assert bench.cycle() == []
    overrides.undo(bench.admin, close)
    assert len(bench.cycle()) == 1


def test_a_persons_close_does_not_close_another_position_in_those_markets(bench):
    first, _ = bench.hold(), bench.hold(bid="0.58", ask="0.60")
    for rival in "ab":
        bench.price(f"race-{rival}", "0.49", {"0.51": 1000})
    bench.approve(manual_trades.close(bench.admin, first))
    assert bench.cycle() == []


def test_a_persons_opening_is_kept_but_never_enlarged(bench):
    bench.rule(decision="never")
    bench.race(size=1000)
    bench.cycle()
    trade = bench.approve(
        manual_trades.open_markets(bench.admin, bench.agent, ["race-a", "race-b"], Decimal(90))
    )
    assert {rule.decision for rule in trade.rules.all()} == {"always"}
    assert bench.cycle() == []
    overrides.undo(bench.admin, trade)
    assert [each.kind for each in bench.cycle()] == ["close"]


def test_a_dispute_warns_the_holder_once(bench):
    position = bench.hold()
    bench.change("race-a", resolution=Resolution.DISPUTED)
    bench.watch()
    bench.change("race-a", volume=Decimal(5000))
    bench.watch()
    position.refresh_from_db()
    assert "is disputed" in position.warning
    assert bench.agent.events.filter(kind="position.disputed").count() == 1


def test_nothing_opens_while_the_ledger_and_the_venue_disagree(bench):
    PaperBalance.objects.update(amount=9999)
    syncing.sync(bench.agent)
    bench.race()
    assert bench.cycle() == []
    assert "holds less than the ledger" in bench.verdict


@pytest.mark.parametrize(
    "damage",
    [
        lambda: Balance.objects.filter(account="free").update(amount=1),
        lambda: Holding.objects.update(shares=99),
        lambda: PaperBalance.objects.exclude(asset="cash").update(amount=Decimal("100.000001")),
        lambda: Posting.objects.create(entry=LedgerEntry.objects.first(), account="free", amount=1),
    ],
    ids=["balance", "holding", "venue", "posting"],
)
def test_the_audit_finds_damage(bench, damage):
    bench.hold()
    damage()
    assert bench.audit()


def test_the_ledger_can_only_be_appended_to(bench):
    posting = Posting.objects.first()
    for change in (posting.save, posting.delete, Posting.objects.all().delete, Posting.objects.update):
        with pytest.raises(TypeError, match="appended"):
            change()


@pytest.mark.parametrize("syncs", [True, False])
def test_a_proposal_whose_market_has_resolved_does_not_hold_up_its_redemption(bench, syncs):
    bench.hold()
    bench.price("race-a", "0.38", "0.40")
    [close] = bench.cycle()
    hiring.adjust(bench.admin, bench.agent, sync_positions=syncs)
    bench.agent.refresh_from_db()
    bench.resolve("race-a", 0)
    if syncs:
        syncing.sync(bench.agent)
    cycles.redeem_resolved(bench.agent)
    bench.work()
    close.refresh_from_db()
    assert (close.kind, close.status) == ("close", "expired")
    assert close.status_reason == "One of its markets has resolved."
    assert (bench.cash["free"], bench.audit()) == (10_010, [])


def test_a_resolution_expires_only_the_proposals_that_trade_that_market(bench):
    bench.hold("first")
    bench.race("first", bid="0.58", ask="0.60")
    bench.race("second")
    proposals = {trade.basket.markets[0]: trade.pk for trade in bench.cycle()}
    bench.resolve("first-a", 1)
    syncing.sync(bench.agent)
    bench.work()
    now = {market: bench.agent.trades.get(pk=pk).status for market, pk in proposals.items()}
    assert now == {"first-a": "expired", "second-a": "pending"}
