"""A whole review in one call: group the markets, review each group, and combine the verdicts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from agents.errors import DutchbookError
from agents.markets.market import Market
from agents.panel import host, tables
from agents.panel.findings import Report, combined, report
from agents.panel.graph import Panel
from agents.panel.state import Verdict
from agents.relations.discovery import discover


class NothingToCompare(DutchbookError):
    """A review needs a second market."""


def review(panel: Panel, markets: Sequence[Market], others: Iterable[Market] = ()) -> Report:
    """Review these markets. `others` are where a family of fewer than three finds its siblings."""
    readers = {relation.reader for relation in discover(markets)} - {""}
    seating = tables.seat(markets, others, readers.pop() if len(readers) == 1 else "")
    if not seating:
        raise NothingToCompare("These markets have no siblings to be compared with. Name at least one more.")
    reports: list[Report] = []
    for table in seating:
        # A market that its own family has voted out would only tie the vote across families.
        out = combined(reports).eliminated
        left = tuple(market for market in table.markets if market.id not in out)
        if not table.needs_a_vote:
            reports.append(Report(Verdict.NOT_COMPARED))
        elif len(left) > 1:
            reports.append(report(panel.run(host.seat_table(replace(table, markets=left), panel.settings))))
    return combined(reports)
