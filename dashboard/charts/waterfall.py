"""A waterfall chart from expected profit to actual, with a step for each cause."""

from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from itertools import accumulate

from django.utils.translation import gettext as _

from agents.money import CENT, ZERO
from agents.portfolio.attribution import Attribution


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    amount: Decimal
    is_total: bool
    # In percent of the chart's width.
    start: str
    width: str


def draw(split: Attribution) -> list[Step]:
    causes = {
        # As on the card: a guarantee is never rounded up.
        _("Expected"): split.expected.quantize(CENT, ROUND_FLOOR),
        _("Slippage"): split.slippage,
        _("Fees"): split.fees,
        _("Repairs"): split.repairs,
        _("Size"): split.size,
    }
    if split.revaluation:
        causes[_("Revaluation")] = split.revaluation
    names, amounts = (*causes, _("Actual")), causes.values()
    edges = [ZERO, *accumulate(amounts)]
    least, scale = min(edges), max(edges) - min(edges) or 1
    starts = [*edges[:-1], ZERO]
    return [
        Step(
            name=name,
            amount=amount,
            is_total=index in (0, len(amounts)),
            start=f"{(min(start, start + amount) - least) / scale:.2%}",
            width=f"{abs(amount) / scale:.2%}",
        )
        for index, (name, amount, start) in enumerate(
            zip(names, (*amounts, split.actual), starts, strict=True)
        )
    ]
