"""A backtest's results as tables, charts and notes, for the terminal, the dashboard and a page of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from agents.backtest import comparison
from agents.backtest.results import GivenRelations, Result, Sample, Trial
from agents.messages.backtests import Note
from agents.money import CENT, total

WIDTH, HEIGHT = 1000, 100
# The stylesheet has this many kinds of line.
STYLES = 8
MOST_DIFFERENCES = 5
_STYLESHEETS = ("base.css", "components.css", "backtests.css")


@dataclass(frozen=True, slots=True)
class Chart:
    high: Decimal
    low: Decimal
    # An SVG path for each result, with the number of its style.
    lines: list[tuple[int, str]]
    # Where the held-out part begins, if there is one.
    holdout_x: str


@dataclass(frozen=True, slots=True)
class Row:
    """One result among those that it is compared with."""

    result: Result
    number: int
    style: int
    # Whether it alone made the most before the held-out part.
    is_best: bool
    # Against the first result: the whole difference, its largest causes, and what the others add up to.
    gain: Decimal
    differences: list[comparison.Difference]
    rest: Decimal


def rows(results: Sequence[Result]) -> list[Row]:
    tuned = [each.tuning_profit for each in results]
    best = max(tuned) if len(results) > 1 and tuned.count(max(tuned)) == 1 else None
    found = []
    for place, result in enumerate(results):
        gain, causes = result.profit - results[0].profit, comparison.differences(results[0], result)
        largest = [each for each in causes[:MOST_DIFFERENCES] if abs(each.amount) >= CENT]
        rest = (gain - total(each.amount for each in largest)).quantize(CENT)
        found.append(
            Row(result, place + 1, place % STYLES, result.tuning_profit == best, gain, largest, rest)
        )
    return found


def notes(trial: Trial, feed: str, results: Sequence[Result]) -> list[str]:
    first, prices = results[0], "simulated prices" if feed == "demo" else "recorded prices"
    start, end, split = (
        f"{at:%Y-%m-%d %H:%M}" for at in (first.started_at, first.ended_at, first.holdout_at)
    )
    said = [
        Note.FUNDS(bankroll=trial.bankroll, prices=prices, start=start, end=end),
        Note.SEEN(count=first.opportunities, latency=f"{trial.latency.total_seconds():g}"),
        Note.PROFIT(),
        *(Note.HALTED(name=each.label, reason=each.halted) for each in results if each.halted),
    ]
    if trial.holdout:
        said.append(Note.HOLDOUT(percent=trial.holdout, start=split))
    if (given := trial.relations) != GivenRelations():
        said.append(Note.RELATIONS(added=len(given.added), distrusted=len(given.distrusted)))
    return [*said, Note.NOBODY_REACTS()]


def context(trial: Trial, feed: str, results: Sequence[Result]) -> dict[str, Any]:
    """What `backtest/comparison.html` shows."""
    return {
        "notes": notes(trial, feed, results),
        "rows": rows(results),
        "first": results[0],
        "holdout": trial.holdout,
        "profit_chart": _chart(trial, results, lambda sample: sample.profit),
        "locked_chart": _chart(trial, results, lambda sample: sample.locked),
    }


def page(trial: Trial, feed: str, rules: str, results: Sequence[Result]) -> str:
    """Everything on one page that needs nothing but a browser."""
    folder = Path(settings.STATICFILES_DIRS[0], "dashboard")
    styles = "".join((folder / name).read_text(encoding="utf-8") for name in _STYLESHEETS)
    extra = {"styles": styles, "rules": rules}
    return render_to_string("backtest/report.html", context(trial, feed, results) | extra)


def _chart(trial: Trial, results: Sequence[Result], value: Callable[[Sample], Decimal]) -> Chart:
    values = [value(sample) for each in results for sample in each.samples]
    low, high = min(values), max(values)
    start = results[0].started_at
    seconds = (max(each.ended_at for each in results) - start).total_seconds() or 1

    def y(sample: Sample) -> str:
        return f"{HEIGHT * (1 - (value(sample) - low) / (high - low or 1)):.1f}"

    def steps(samples: Sequence[Sample]) -> str:
        # Of the samples that fall on one point of the axis, the last is drawn.
        heights = {f"{WIDTH * (each.at - start).total_seconds() / seconds:.0f}": y(each) for each in samples}
        return f"M0 {y(samples[0])}{''.join(f'H{x}V{height}' for x, height in heights.items())}"

    split = (
        f"{WIDTH * (results[0].holdout_at - start).total_seconds() / seconds:.0f}" if trial.holdout else ""
    )
    return Chart(high, low, [(n % STYLES, steps(each.samples)) for n, each in enumerate(results)], split)
