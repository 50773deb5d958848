"""The Speed page: the share of opportunities that were caught, and where the milliseconds go."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import accumulate

from django.urls import path
from django.utils.translation import gettext_lazy as _

from agents.portfolio import capture
from agents.portfolio.capture import Outcome, Record, Stage
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState

MOST_LISTED = 25
OUTCOMES = {
    Outcome.CAUGHT: (_("Caught"), "good"),
    Outcome.LOST: (_("Gone when sent"), "danger"),
    Outcome.TOO_BRIEF: (_("Gone before a decision"), "warning"),
    Outcome.UNAPPROVED: (_("Not approved in time"), "warning"),
    Outcome.PASSED: (_("Passed over"), "neutral"),
    Outcome.UNDECIDED: (_("Still open"), "neutral"),
}
STAGES = {
    Stage.PROPOSING: _("Seen to proposed"),
    Stage.APPROVING: _("Waiting for a person"),
    Stage.SENDING: _("Decided to sent"),
    Stage.FILLING: _("Sent to filled"),
}


def speed(view: ViewState) -> Context:
    records = capture.recent(view.agent)
    counts = capture.outcomes(records)
    return {
        "count": len(records),
        "share": capture.share_caught(records),
        "outcomes": [
            (label, tone, counts[outcome], f"{counts[outcome] / len(records):.2%}")
            for outcome, (label, tone) in OUTCOMES.items()
            if records
        ],
        "stages": _waterfall(records),
        "latest": [(each, *OUTCOMES[each.outcome], _steps(each)) for each in records[:MOST_LISTED]],
    }


def _waterfall(records: Sequence[Record]) -> list[Context]:
    """The desk's own stages end to end. A person's wait would dwarf them, so it has a figure and no bar."""
    medians, slow = capture.quantile(records, 0.5), capture.quantile(records, 0.95)
    drawn = [timedelta() if stage is Stage.APPROVING else span for stage, span in medians.items()]
    whole = sum(drawn, timedelta()) or timedelta(seconds=1)
    return [
        {
            "name": STAGES[stage],
            "median": _milliseconds(medians[stage]),
            "slow": _milliseconds(slow[stage]),
            "start": f"{start / whole:.2%}",
            "width": f"{span / whole:.2%}",
        }
        for stage, span, start in zip(medians, drawn, accumulate(drawn, initial=timedelta()), strict=False)
    ]


def _steps(record: Record) -> list[tuple[object, float]]:
    return [(STAGES[stage], _milliseconds(span)) for stage, span in record.stages.items()]


def _milliseconds(span: timedelta) -> float:
    return span / timedelta(milliseconds=1)


page = Page("speed/page.html", (Region("speed", "speed/speed.html", speed, ("trade", "opportunity")),))

urlpatterns = [path("speed/", page, name="speed")]
