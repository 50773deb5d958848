from datetime import timedelta
from decimal import Decimal

import pytest

from agents.markets.market import Resolution
from agents.models import Agent, AgentEvent, Verdict
from agents.risk import pauses
from agents.strategy import hiring, manual_trades
from tests.factories import NOW


@pytest.mark.parametrize(
    ("limit", "most"),
    [
        ({}, 975),
        ({"max_event_exposure": None, "max_trade": 1100}, 1100),
        ({"max_trade": 450}, 450),
        ({"max_portfolio_share": 9}, 900),
        ({"max_event_exposure": 475}, 450),
        ({"max_exposure": 925}, 900),
        ({"cash_reserve": 9525}, 450),
    ],
)
def test_a_basket_is_sized_to_the_tightest_limit_even_under_always(bench, limit, most):
    bench.rule(decision="always", **limit)
    bench.race(size=50_000)
    [trade] = bench.cycle()
    assert most - 1 < trade.basket.outlay <= trade.max_cost == most


@pytest.mark.parametrize(
    ("threshold", "reason"),
    [
        ({"min_profit": 11}, "Profit is $10.00; the rule asks for $11.00."),
        ({"min_return": 12}, "Return is 11.11%; the rule asks for 12.00%."),
        ({"min_annualised_return": 200}, "Annualised return is 135.19%; the rule asks for 200.00%."),
        ({"min_liquidity": 1}, "Liquidity is $0.00; the rule asks for $1.00."),
        ({"min_volume": 1}, "Volume is $0.00; the rule asks for $1.00."),
        ({"max_lock_up_days": 7}, "Cash is locked for 30 days; the rule allows 7."),
        ({"allowed_bases": "person"}, "It rests on: venue. The rule allows: person."),
    ],
)
def test_a_missed_threshold_is_the_stored_reason(bench, threshold, reason):
    bench.rule(**threshold)
    bench.race()
    assert (bench.cycle(), bench.verdict) == ([], reason)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"resolution": Resolution.DISPUTED}, "is disputed"),
        ({"resolution": Resolution.PROPOSED}, "is proposed"),
        ({"game_starts_at": NOW}, "is in play"),
        ({"ends_at": NOW + timedelta(minutes=14)}, "ends within 15 minutes"),
    ],
)
def test_an_unsafe_market_is_left_alone_even_under_always(bench, fields, reason):
    bench.rule(decision="always")
    bench.race(**fields)
    assert bench.cycle() == []
    assert reason in bench.verdict


def test_games_in_play_can_be_enabled(bench):
    bench.rule(trade_in_play=True)
    bench.race(game_starts_at=NOW, ends_at=NOW)
    assert len(bench.cycle()) == 1


def test_a_stale_book_is_not_traded(bench):
    bench.race()
    read = bench.feed.books(bench.feed.markets.values())
    bench.feed.books = lambda markets: read
    bench.time += timedelta(minutes=3)
    assert bench.cycle() == []
    assert "is stale" in bench.verdict


def test_a_forbidden_market_is_left_out_of_a_basket_that_works_without_it(bench):
    bench.race()
    bench.list("race-c", "0.10", "0.12", event="race", neg_risk_group="race")
    bench.rule("market", "race-c", decision="never")
    assert bench.cycle()[0].basket.markets == ("race-a", "race-b")


def test_a_cycle_proposes_the_three_best_net_edges(bench):
    Agent.objects.update(converts=False)
    for days in (40, 10, 30, 20):
        bench.race(f"in-{days}", ends_at=NOW + timedelta(days=days))
    assert [trade.title for trade in bench.cycle()] == ["Event in-10", "Event in-20", "Event in-30"]


def test_too_little_cash_skips_a_trade_and_the_cycle_goes_on(bench):
    bench.hire("small", capital=Decimal(118), mode="auto")
    bench.race("first", bid="0.56")
    bench.race("second")
    bench.race("third")
    [trade] = bench.cycle()[:1]
    assert (trade.title, trade.status) == ("Event first", "filled")
    assert bench.agent.verdicts.filter(reason__contains="the free cash").exists()
    assert bench.agent.last_run["errors"] == []


def test_reasons_do_not_grow_the_database(bench):
    bench.rule(min_profit=50)
    bench.race()
    bench.cycle()
    before = Verdict.objects.count(), AgentEvent.objects.count()
    for _ in range(11):
        bench.cycle()
    assert (Verdict.objects.count(), AgentEvent.objects.count()) == before


def lose_eleven_dollars(bench):
    position = bench.hold()
    bench.price("race-a", "0.30", "0.70")
    close = bench.approve(manual_trades.close(bench.admin, position))
    close.rules.all().delete()
    assert bench.cash["free"] == 9989


def test_markets_that_lost_money_wait_until_a_person_clears_them(bench):
    lose_eleven_dollars(bench)
    bench.race(bid="0.56")
    bench.wait(days=2)
    assert bench.cycle() == []
    assert "lost $11.00" in bench.verdict
    assert pauses.clear(bench.admin, bench.agent) == 2
    assert len(bench.cycle()) == 1


def test_the_daily_loss_limit_blocks_openings_until_midnight(bench):
    bench.rule(max_daily_loss=10)
    lose_eleven_dollars(bench)
    hiring.adjust(bench.admin, bench.agent, continuous=False)
    bench.race("other")
    assert bench.cycle() == []
    assert "daily loss limit" in bench.verdict
    bench.wait(hours=12)
    assert len(bench.cycle()) == 1
