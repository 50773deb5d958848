"""A backtest's results as a table, and as a page that needs nothing but a browser."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.template.loader import render_to_string

from agents.backtest.results import Result, Sample, Trial
from agents.money import ZERO, dollars

COLUMNS = (
    *("Delay", "Profit", "Realised", "Fees", "Peak locked", "Average locked"),
    *("Proposed", "Filled", "Expired", "Failed legs"),
)
WIDTH, HEIGHT = 1000, 240


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    top: str
    bottom: str
    # An SVG path for each result.
    lines: list[str]


def rows(results: Sequence[Result]) -> list[list[object]]:
    return [
        [
            _delay(each),
            *map(
                dollars, (each.profit, each.realised_profit, each.fees, each.peak_locked, each.average_locked)
            ),
            *(each.proposed, each.filled, each.expired, each.failed_legs),
        ]
        for each in results
    ]


def notes(trial: Trial, feed: str, rules: str, results: Sequence[Result]) -> list[str]:
    first, prices = results[0], "simulated" if feed == "demo" else "recorded"
    return [
        f"Paper funds of {dollars(trial.bankroll)} on {prices} prices, under {rules}, "
        f"from {first.started_at:%Y-%m-%d %H:%M} to {first.ended_at:%Y-%m-%d %H:%M} UTC.",
        f"Opportunities seen: {first.opportunities}. Each order took {trial.latency.total_seconds():g} s.",
        "Profit is what was realised, plus what is still held: at its worst case, or unhedged at its bids.",
        *(f"At {_delay(each)} the agent was halted. {each.halted}" for each in results if each.halted),
        "Nobody in the recording reacts to these orders, so real results would be lower.",
    ]


def page(results: Sequence[Result], said: Sequence[str]) -> str:
    most = max(abs(each.profit) for each in results) or 1
    context = {
        "notes": said,
        "columns": COLUMNS,
        "rows": rows(results),
        "bars": [
            (_delay(each), dollars(each.profit), f"{max(each.profit, ZERO) / most:.1%}") for each in results
        ],
        "charts": [
            _chart("Profit over time", results, lambda sample: sample.profit),
            _chart("Cash locked", results, lambda sample: sample.locked),
        ],
        "first": results[0],
        "box": f"0 0 {WIDTH} {HEIGHT}",
    }
    return render_to_string("backtest/report.html", context)


def _delay(result: Result) -> str:
    return f"{result.delay_seconds:g} s"


def _chart(title: str, results: Sequence[Result], value: Callable[[Sample], Decimal]) -> Chart:
    values = [value(sample) for each in results for sample in each.samples]
    low, high = min(values), max(values)
    start = results[0].started_at
    seconds = (max(each.ended_at for each in results) - start).total_seconds() or 1

    def y(sample: Sample) -> str:
        return f"{HEIGHT * (1 - (value(sample) - low) / (high - low or 1)):.1f}"

    def steps(samples: Sequence[Sample]) -> str:
        moves = (f"H{WIDTH * (b.at - start).total_seconds() / seconds:.1f}V{y(b)}" for b in samples[1:])
        return f"M0 {y(samples[0])}{''.join(moves)}"

    return Chart(title, dollars(high), dollars(low), [steps(each.samples) for each in results])
