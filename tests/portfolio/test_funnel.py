from decimal import Decimal

from agents.portfolio import metrics
from agents.strategy import manual_trades


def counts(bench):
    figures = metrics.of(bench.agent)
    return figures.opportunities_found, figures.opportunities_executed, figures.trades_done


def test_an_opportunity_that_is_traded_twice_is_executed_once(bench):
    bench.rule(max_trade=Decimal(30))
    bench.race()
    for _ in range(2):
        bench.approve(*bench.cycle())
    assert counts(bench) == (1, 1, 2)


def test_a_persons_trade_counts_only_with_an_opportunity_which_is_then_found_too(bench):
    bench.hire("by-hand", mode="manual")
    bench.race()
    bench.race("other")
    bench.watch()
    bench.approve(manual_trades.open_markets(bench.admin, bench.agent, ["other-a", "other-b"]))
    assert counts(bench) == (0, 0, 1)
    race = bench.stored.opportunities.get(title="Event race")
    bench.approve(manual_trades.open_opportunity(bench.admin, bench.agent, race.pk))
    assert counts(bench) == (1, 1, 2)
