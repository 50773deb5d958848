"""Made-up results, for tests of what is done with them."""

from datetime import timedelta
from decimal import Decimal

from agents.backtest.results import LegResult, Miss, Result, Sample, TradeResult, Trial, encode
from agents.markets.market import Side
from agents.messages.backtests import Missed, Subject
from agents.models import Backtest, JobStatus
from agents.money import ZERO, total
from tests.factories import NOW

TRIAL = Trial("tape", timedelta(0), timedelta(0), timedelta(minutes=1), Decimal(10_000), "demo")
LEG = LegResult("a", "Will A win?", Side.NO, "No", True, *map(Decimal, ("100", "0.45", "100", "45", "0")))


def trade(title, profit, kind="open", status="filled", reason=""):
    return TradeResult(1, NOW, kind, title, status, reason, Decimal(profit), Decimal(profit), (LEG,))


def result(*trades, label="0 s", later=0):
    profit, end = total(each.profit for each in trades), NOW + timedelta(hours=1)
    counts = (
        "opportunities",
        "proposed",
        "filled",
        "expired",
        "closed_early",
        "failed_legs",
        "open_positions",
    )
    return Result(
        *(label, 0, NOW, end, profit, profit - later, Decimal(later), NOW + timedelta(minutes=42)),
        **dict.fromkeys(("realised_profit", "fees", "peak_locked", "average_locked"), ZERO),
        **dict.fromkeys(counts, 0),
        halted="",
        samples=(Sample(NOW, ZERO, ZERO), Sample(end, profit, ZERO)),
        trades=trades,
        missed=(Miss(NOW, "A brief window", 2.0, Decimal(3), Missed.NOT_WEIGHED()),),
    )


def finished_backtest(bench):
    results = [result(trade("A race", 10), trade("A race", 4, "close")), result(label="30 s")]
    return Backtest.objects.create(
        agent=bench.agent,
        recording="friday",
        subject=Subject.DELAYS(),
        started_by=bench.admin,
        created_at=bench.time,
        seen_at=bench.time,
        status=JobStatus.DONE,
        trials=encode([TRIAL, TRIAL]).decode(),
        results=encode(results).decode(),
    )
