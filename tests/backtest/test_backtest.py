import io
import json
import subprocess
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.management import call_command

from agents.backtest import worker
from agents.backtest.results import Trial
from agents.backtest.simulation import simulate
from agents.management.commands.record import record_demo
from agents.markets.files import InputError
from agents.markets.market import Resolution
from agents.markets.tape import Frame, TapeWriter, last_scene
from agents.models import Trade
from tests.factories import NOW, book, market
from tests.running_desk import MANAGE, wait_for

RIVALS = tuple(market(name, neg_risk_group="race") for name in "ab")


def trial(folder, delay=0, latency=0):
    seconds = (timedelta(seconds=each) for each in (delay, latency, 60))
    return Trial(str(folder), *seconds, bankroll=Decimal(10_000), agent="demo")


def write_race(folder, *, lasts, settles=True):
    """A basket that costs $90 and pays $100 is there from second 10, and settles at second 200."""

    def prices(second, bid):
        return Frame(NOW + timedelta(seconds=second), books=tuple(book(name, bid, "0.57") for name in "ab"))

    settled = {"closed": True, "tradable": False, "resolution": Resolution.RESOLVED}
    results = tuple(
        replace(each, payouts=(won, 1 - won), **settled) for each, won in zip(RIVALS, (1, 0), strict=True)
    )
    writer = TapeWriter(folder, "demo")
    for frame in (
        Frame(NOW, markets=RIVALS),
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


def test_a_price_that_moves_between_two_orders_is_a_failed_leg(transactional_db, tmp_path):
    result = simulate(trial(write_race(tmp_path, lasts=3.5), latency=1))
    # The second leg is bought again at 51 cents, in place of 45.
    assert (result.failed_legs, result.realised_profit) == (1, 4)


def test_the_demo_gives_the_same_result_twice_and_the_future_changes_nothing(tmp_path):
    for name, minutes in (("short", 3), ("long", 6)):
        record_demo(TapeWriter(tmp_path / name, "demo"), 7, NOW, timedelta(minutes=minutes))
    long, short, again = (worker.run(trial(tmp_path / name, 5, 0.15)) for name in ("long", "short", "short"))
    assert short == again
    assert short.peak_locked > 0
    assert long.realised_profit > 0
    assert len(short.samples) > 2
    assert short.samples[:-1] == tuple(sample for sample in long.samples if sample.at <= short.ended_at)


def test_the_command_uses_the_desks_rules_and_leaves_its_data_alone(bench, tmp_path):
    bench.rule(max_trade=45)
    out, page = io.StringIO(), tmp_path / "report.html"
    folder = write_race(tmp_path / "race", lasts=20)
    call_command("backtest", folder, "--delay=5", "--json", f"--html={page}", stdout=out)
    [result] = json.loads(out.getvalue())["results"]
    assert (result["profit"], result["peak_locked"]) == ("5.00", "45.00")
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
