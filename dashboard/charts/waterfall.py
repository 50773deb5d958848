"""From expected profit to actual, a step for each cause."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate

from django.utils.translation import gettext as _

from agents.desk.accounting.attribution import Attribution
from agents.money import ZERO


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    amount: Decimal
    is_total: bool
    # In percent of the chart's width.
    start: str
    width: str


def draw(split: Attribution) -> list[Step]:
    names = (_("Expected"), _("Slippage"), _("Fees"), _("Repairs"), _("Size"), _("Actual"))
    amounts = (split.expected, split.slippage, split.fees, split.repairs, split.size)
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
