from datetime import UTC, datetime, timedelta
from decimal import Decimal
from unittest import mock

from django.apps import apps
from django.contrib.sessions.models import Session

from agents.marketdata import trust
from agents.marketdata.watcher.slow import SlowPass
from agents.models import AgentEvent, Opportunity, StoredMarket, StoredRelation, Valuation
from agents.ops import pruning
from agents.platform import checkpoints, events, venues
from agents.portfolio import funnel, metrics
from agents.portfolio.funnel import Funnel
from agents.strategy import hiring
from agents.venues.demo import DemoFeed
from dashboard.pages.opportunities import FUNNEL_DAYS


def row_counts():
    return {model.__name__: model.objects.count() for model in apps.get_models(include_auto_created=True)}


def finish_race(bench, name):
    bench.resolve(f"{name}-a", 1)
    bench.resolve(f"{name}-b", 0)
    bench.watch()


def test_markets_that_come_and_go_untraded_leave_nothing_behind(bench):
    bench.rule(decision="watch")
    sizes = []
    for month in range(3):
        bench.race(f"race{month}")
        bench.cycle()
        assert bench.agent.verdicts.exists()
        finish_race(bench, f"race{month}")
        assert not any(pruning.prune().values())
        bench.time += timedelta(days=31)
        pruning.prune()
        sizes.append(row_counts())
    assert sizes[0] == sizes[1] == sizes[2]
    assert not StoredMarket.objects.exists()


def test_the_demos_catalogue_stops_growing(bench, settings):
    settings.KEEP_FOR = timedelta(hours=1)
    gone = []
    with mock.patch.dict(venues._feeds, {bench.stored: DemoFeed(1, bench.time, lambda: bench.time)}):
        watcher = SlowPass(bench.stored)
        for _ in range(4):
            list(watcher.indexes())
            pruning.prune()
            gone.append(set(StoredMarket.objects.filter(listed=False).values_list("pk", flat=True)))
            bench.time += timedelta(hours=6)
    assert all(gone[1:])
    assert not gone[1] & gone[2]
    assert not gone[2] & gone[3]


def test_trades_decisions_and_the_ledger_keep_all_that_they_rest_on(bench):
    bench.hold("held")
    bench.race("doubted", bid="0.49", ask="0.51")
    bench.watch()
    trust.distrust(bench.admin, StoredRelation.objects.get(markets__venue_id="doubted-a"))
    hiring.adjust(bench.admin, bench.agent, mode="manual")
    for name in ("held", "doubted"):
        finish_race(bench, name)
    bench.time += timedelta(days=400)
    before, decisions = row_counts(), AgentEvent.objects.exclude(trade=None, actor=None).count()
    pruning.prune()
    shrunk = {name for name, count in row_counts().items() if count != before[name]}
    assert shrunk <= {"AgentEvent", "TakenLiquidity", "Valuation"}
    assert AgentEvent.objects.count() == decisions
    assert Opportunity.objects.get().trades.exists()
    assert bench.audit() == []


def test_the_equity_curve_is_thinned_with_age(bench):
    noon = bench.time.replace(hour=12, minute=0)
    Valuation.objects.all().delete()
    for days in (40, 10, 1):
        for minutes in (0, 20, 60, 80):
            at = noon - timedelta(days=days) + timedelta(minutes=minutes)
            bench.agent.valuations.create(portfolio_value=Decimal(days), profit=minutes, created_at=at)
    pruning.prune()
    kept = list(Valuation.objects.order_by("pk").values_list("portfolio_value", "profit"))
    assert kept == [(40, 80), (10, 20), (10, 80), (1, 0), (1, 20), (1, 60), (1, 80)]


def test_only_expired_sessions_go(bench):
    for key, days in (("over", -1), ("open", 1)):
        Session.objects.create(session_key=key, expire_date=bench.time + timedelta(days=days))
    pruning.prune()
    assert Session.objects.get().session_key == "open"


def test_a_trade_whose_checkpoint_was_pruned_still_executes(bench):
    bench.race()
    [trade] = bench.cycle()
    assert checkpoints.prune(datetime.now(UTC) - timedelta(days=1)) == 0
    assert checkpoints.prune(datetime.now(UTC)) >= 2
    assert not list(checkpoints.saver().list(None))
    assert bench.approve(trade).status == "filled"


def let_expire(bench, name):
    bench.race(name)
    [trade] = bench.cycle()
    bench.wait(hours=2)
    trade.refresh_from_db()
    assert trade.status == "expired"
    return trade


def test_proposals_that_expire_untouched_leave_nothing_behind(bench, settings):
    settings.KEEP_FOR = timedelta(days=7)
    sizes = []
    for week in range(2):
        let_expire(bench, f"race{week}")
        finish_race(bench, f"race{week}")
        assert pruning.prune()["proposals"] == 0
        bench.time += timedelta(days=8)
        totals = metrics.of(bench.agent)
        assert pruning.prune()["proposals"] == 1
        assert (metrics.of(bench.agent), bench.audit()) == (totals, [])
        sizes.append(row_counts())
    assert sizes[0] | {"Valuation": 0} == sizes[1] | {"Valuation": 0}
    assert sizes[0]["Trade"] == sizes[0]["Opportunity"] == sizes[0]["StoredMarket"] == 0


def test_an_expired_proposal_stays_if_a_person_had_a_hand_in_it(bench):
    approved = let_expire(bench, "first")
    finish_race(bench, "first")
    commented = let_expire(bench, "second")
    finish_race(bench, "second")
    approved.approvals.create(user=bench.admin, version=1, created_at=bench.time)
    events.record(bench.agent, "trade.requoted", "Quoted again.", trade=commented, actor=bench.admin)
    bench.time += timedelta(days=400)
    story = AgentEvent.objects.exclude(trade=None).count()
    assert pruning.prune()["proposals"] == 0
    assert AgentEvent.objects.exclude(trade=None).count() == story


def test_pruning_leaves_the_funnel_as_it_was(bench, settings):
    settings.KEEP_FOR = timedelta(days=1)
    let_expire(bench, "lasting")
    bench.cycle()
    hiring.adjust(bench.admin, bench.agent, mode="manual")
    bench.wait(hours=2)
    assert list(bench.agent.trades.values_list("status", flat=True)) == ["expired"] * 2
    for days, pruned in ((3, 0), (30, 1)):
        bench.time += timedelta(days=days)
        start = bench.time - timedelta(days=FUNNEL_DAYS)
        before = funnel.since(bench.agent, start)
        assert pruning.prune()["proposals"] == pruned
        assert funnel.since(bench.agent, start) == before == Funnel(seen=1, proposed=1, approved=0, filled=0)
