"""A position whose relation is no longer trusted."""

from agents.execution import syncing
from agents.marketdata import confirmation, trust
from agents.models import AgentEvent, StoredRelation
from agents.portfolio import metrics, positions
from agents.strategy import hiring, manual_trades


def confirm(actor, row):
    confirmation.confirm(actor, row.feed, row.relation)


def judge(bench, how):
    how(bench.admin, StoredRelation.objects.get())
    positions.recheck_proofs(bench.stored)


def bids_fall(bench):
    """NO now sells at 30 cents, and in one market only 50 shares of it."""
    bench.price("race-a", "0.68", {"0.70": 50})
    bench.price("race-b", "0.28", "0.70")
    syncing.sync(bench.agent)


def test_it_is_flagged_once_and_counts_for_its_bids_until_trust_returns(bench, client):
    position = bench.hold()
    bids_fall(bench)
    assert metrics.of(bench.agent).total_profit == 10

    judge(bench, trust.distrust)
    positions.recheck_proofs(bench.stored)
    position.refresh_from_db()
    assert (position.is_sure, position.guaranteed, position.value) == (False, 0, 45)
    assert metrics.of(bench.agent).total_profit == position.trades.get().actual_profit == -45
    assert AgentEvent.objects.get(kind="position.proof_lost").level == "alarm"
    client.force_login(bench.admin)
    page = client.get("/positions/").text
    assert ("Its proof is gone" in page, "Guaranteed payout<" in page) == (True, False)

    judge(bench, confirm)
    position.refresh_from_db()
    assert (position.proof_lost_at, position.guaranteed, position.trades.get().actual_profit) == (
        None,
        100,
        10,
    )


def test_a_sync_flags_it_when_nothing_else_has(bench):
    position = bench.hold()
    StoredRelation.objects.update(suspension="Its text has changed.")
    syncing.sync(bench.agent)
    position.refresh_from_db()
    assert (bool(position.proof_lost_at), position.value) == (True, 98)


def test_only_a_person_sells_it(bench):
    position = bench.hold()
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    judge(bench, trust.distrust)
    assert bench.cycle() == []
    position.refresh_from_db()
    close = manual_trades.close(bench.admin, position)
    bench.work()
    close.refresh_from_db()
    if close.status == "pending":
        bench.approve(close)
    assert [trade.actual_profit for trade in position.trades.order_by("pk")] == [8, 0]


def test_trust_that_returns_after_a_leg_was_redeemed_restores_the_guarantee(bench):
    position = bench.hold()
    bench.resolve("race-a", 1)
    manual_trades.redeem(bench.admin, bench.agent)
    bench.work()
    for how, guaranteed in ((trust.distrust, 0), (confirm, 100)):
        judge(bench, how)
        position.refresh_from_db()
        assert position.guaranteed == guaranteed
