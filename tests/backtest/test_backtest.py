import io
import json
import subprocess
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.management import call_command

from agents.backtest import given_relations, variants, worker
from agents.backtest.results import GivenRelations, Trial
from agents.backtest.simulation import simulate
from agents.marketdata import trust
from agents.markets.files import InputError
from agents.markets.market import Outcome, Resolution, Side
from agents.markets.tape import Frame, TapeWriter, last_scene
from agents.messages.backtests import Missed
from agents.models import Trade
from agents.relations.relation import Kind, Relation
from agents.venues.recorder import record_demo
from tests.factories import NOW, book, market
from tests.running_desk import MANAGE, wait_for

RIVALS = tuple(market(name, neg_risk_group="race") for name in "ab")
LONERS = tuple(map(market, "ab"))
EXCLUSIVE = Relation(Kind.AT_MOST_ONE, tuple(Outcome(name, Side.YES) for name in "ab"))
SETTLED = {"closed": True, "tradable": False, "resolution": Resolution.RESOLVED}


def trial(folder, delay=0, latency=0):
    seconds = (timedelta(seconds=each) for each in (delay, latency, 60))
    return Trial(str(folder), *seconds, bankroll=Decimal(10_000), agent="demo")


def write_race(folder, *, lasts, settles=True, rivals=RIVALS):
    """A basket that costs $90 and pays $100 is there from second 10, and settles at second 200."""

    def prices(second, bid):
        return Frame(NOW + timedelta(seconds=second), books=tuple(book(name, bid, "0.57") for name in "ab"))

    results = tuple(
        replace(each, payouts=(won, 1 - won), **SETTLED) for each, won in zip(rivals, (1, 0), strict=False)
    )
    writer = TapeWriter(folder, "demo")
    for frame in (
        Frame(NOW, markets=rivals),
        *(prices(0, "0.49"), prices(10, "0.55"), prices(10 + lasts, "0.49"), prices(100, "0.49")),
        Frame(NOW + timedelta(seconds=200), markets=results if settles else ()),
    ):
        writer.write(frame)
    return folder


@pytest.mark.parametrize(("delay", "profit", "expired"), [(0, 10, 0), (19, 10, 0), (21, 0, 1)])
def test_a_trade_earns_only_if_it_is_approved_while_it_lasts(
    transactional_db, tmp_path, delay, profit, expired
):
    result = simulate(trial(write_race(tmp_path, lasts=20), delay))
    assert (result.realised_profit, result.expired, result.peak_locked) == (profit, expired, profit * 9)


def test_converting_brings_the_cash_back_though_nothing_resolves(transactional_db, tmp_path):
    result = simulate(trial(write_race(tmp_path, lasts=20, settles=False)))
    assert (result.realised_profit, result.open_positions) == (10, 0)
    assert max(sample.at for sample in result.samples if sample.locked) < NOW + timedelta(seconds=61)
    assert result.average_locked < 30


def test_a_trade_is_listed_with_its_legs_and_a_miss_with_its_reason(transactional_db, tmp_path):
    result = simulate(trial(write_race(tmp_path, lasts=20), delay=21))
    [trade], [miss] = result.trades, result.missed
    assert (trade.kind, trade.status, trade.expected_profit, trade.profit) == ("open", "expired", 10, 0)
    assert [(leg.market, leg.side, leg.shares, leg.filled) for leg in trade.legs] == [
        ("a", "no", 100, 0),
        ("b", "no", 100, 0),
    ]
    assert (miss.seconds, miss.worst_case_profit) == (20, 10)
    assert miss.reason == Missed.TRADE_ENDED(number=trade.number, status="expired", reason=trade.reason)


def test_a_miss_that_a_rule_caused_names_the_rule(transactional_db, tmp_path):
    _, strict = variants.sweep(trial(write_race(tmp_path, lasts=20)), "min profit", "1, 11")
    [miss] = simulate(strict).missed
    assert "$11.00" in miss.reason


@pytest.mark.parametrize(("in_play", "latency", "filled"), [(False, 1, 1), (False, 4, 0), (True, 1, 0)])
def test_an_order_meets_the_book_after_its_latency_and_the_delay_of_a_game(
    transactional_db, tmp_path, in_play, latency, filled
):
    game = [replace(each, game_starts_at=NOW if in_play else None, seconds_delay=3) for each in RIVALS]
    asked = trial(write_race(tmp_path, lasts=3.5, rivals=tuple(game)), latency=latency)
    result = simulate(replace(asked, rules=(b"scope,trade_in_play\nglobal,yes\n",)))
    assert (result.filled, bool(result.failed_legs)) == (filled, not filled)


def test_a_price_that_moves_under_one_order_is_a_failed_leg_and_its_repair_is_listed(
    transactional_db, tmp_path
):
    writer = TapeWriter(tmp_path, "demo")
    writer.write(Frame(NOW, markets=RIVALS, books=tuple(book(name, "0.55", "0.57") for name in "ab")))
    writer.write(Frame(NOW + timedelta(seconds=0.5), books=(book("b", "0.49", "0.57"),)))
    writer.write(Frame(NOW + timedelta(seconds=30)))
    result = simulate(trial(tmp_path, latency=1))
    # That leg is bought again at 51 cents, in place of 45.
    assert (result.failed_legs, result.profit) == (1, 4)
    assert [(leg.market, leg.amount) for leg in result.trades[0].legs if leg.is_repair] == [("b", 51)]


def test_skipping_idle_cycles_changes_nothing(transactional_db, tmp_path):
    """A basket is bought after a quiet spell, held through a second, sold, bought again and redeemed."""

    def prices(minute, bid, ask):
        at = NOW + timedelta(minutes=minute, seconds=7)
        return Frame(at, books=tuple(book(name, bid, ask) for name in "ab"))

    writer = TapeWriter(tmp_path, "demo")
    results = tuple(replace(each, payouts=(0, 1), **SETTLED) for each in LONERS)
    for frame in (
        Frame(NOW, markets=LONERS),
        *(prices(12, "0.55", "0.57"), prices(13, "0.49", "0.57"), prices(130, "0.40", "0.42")),
        *(prices(141, "0.56", "0.58"), prices(142, "0.49", "0.57")),
        Frame(NOW + timedelta(minutes=153), markets=results),
        Frame(NOW + timedelta(minutes=230)),
    ):
        writer.write(frame)
    given = GivenRelations(added=(EXCLUSIVE,))
    asked = replace(trial(tmp_path, 5, 0.15), interval=timedelta(minutes=5), relations=given)

    def replayed(**options):
        call_command("flush", interactive=False, verbosity=0)
        result = simulate(asked, **options)
        # PostgreSQL's ids, and the reasons that name them, need not start again.
        return replace(result, trades=tuple(replace(each, number=0) for each in result.trades))

    skipped = replayed()
    assert skipped == replayed(skip_idle=False)
    assert [trade.kind for trade in skipped.trades] == ["open", "close", "open", "redeem"]
    assert sum(trade.profit for trade in skipped.trades) == skipped.profit


def test_a_quiet_year_needs_no_cycle_for_each_minute(
    transactional_db, tmp_path, django_assert_max_num_queries
):
    writer = TapeWriter(tmp_path, "demo")
    writer.write(Frame(NOW, markets=RIVALS))
    writer.write(Frame(NOW + timedelta(days=365)))
    with django_assert_max_num_queries(400):
        assert simulate(trial(tmp_path)).ended_at == NOW + timedelta(days=365)


def test_a_replay_follows_what_the_desk_distrusts(bench, tmp_path):
    bench.race("held")
    bench.cycle()
    row = bench.stored.relations.get()
    trust.distrust(bench.admin, row)
    given = given_relations.of_desk(bench.stored)
    # On the tape, the event has one of those markets and another.
    rivals = (market(row.relation.markets[0], neg_risk_group="race"), *RIVALS)
    call_command("flush", interactive=False, verbosity=0)
    folder = write_race(tmp_path, lasts=20, settles=False, rivals=rivals)
    assert simulate(replace(trial(folder), relations=given)).opportunities == 0


def test_the_demo_gives_the_same_result_twice_and_the_future_changes_nothing(tmp_path):
    for name, minutes in (("short", 2), ("long", 4)):
        record_demo(TapeWriter(tmp_path / name, "demo"), 7, NOW, timedelta(minutes=minutes))
    long, short, again = (worker.run(trial(tmp_path / name, 5, 0.15)) for name in ("long", "short", "short"))
    assert short == again
    assert short.peak_locked > 0
    assert sum(trade.profit for trade in long.trades) == long.profit > 0
    assert len(short.samples) > 2
    assert short.samples[:-1] == tuple(sample for sample in long.samples if sample.at <= short.ended_at)


def test_the_command_uses_the_desks_rules_and_leaves_its_data_alone(bench, tmp_path):
    bench.rule(max_trade=45)
    out, page = io.StringIO(), tmp_path / "report.html"
    folder = write_race(tmp_path / "race", lasts=20)
    call_command("backtest", folder, "--delay=5", "--json", f"--html={page}", stdout=out)
    [result] = json.loads(out.getvalue())["results"]
    assert (result["profit"], result["peak_locked"]) == ("5.00", "45.00")
    assert sum(Decimal(trade["profit"]) for trade in result["trades"]) == 5
    assert {"title", "status", "profit", "legs"} <= result["trades"][0].keys()
    assert (result["tuning_profit"], result["holdout_profit"]) == ("5.00", "0.00")
    assert "<strong>$5.00</strong>" in page.read_text()
    assert not Trade.objects.exists()


def test_a_killed_recorder_leaves_a_readable_recording(tmp_path):
    def books():
        with suppress(InputError):
            return last_scene(tmp_path).books

    with subprocess.Popen([*MANAGE, "record", str(tmp_path)]) as recorder:
        try:
            wait_for(books, "the first books")
        finally:
            recorder.kill()
    assert len(books()) > 200
