"""A whole review in one call: seat the markets, hold each sitting, and add up the verdicts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from agents.errors import DutchbookError
from agents.markets.market import Market
from agents.panel import host, tables
from agents.panel.findings import Report, combined, report
from agents.panel.graph import Panel
from agents.relations.discovery import discover


class NothingToCompare(DutchbookError):
    """A review needs a second market."""


def review(panel: Panel, markets: Sequence[Market], others: Iterable[Market] = ()) -> Report:
    """`others` are where a family of fewer than three finds its siblings."""
    readers = {relation.reader for relation in discover(markets)} - {""}
    seating = tables.seat(markets, others, readers.pop() if len(readers) == 1 else "")
    if not seating:
        raise NothingToCompare("These markets have no siblings to be compared with. Name at least one more.")
    reports: list[Report] = []
    for table in seating:
        # A market that its own family has voted out would only tie the vote across families.
        out = combined(reports).eliminated
        left = tuple(market for market in table.markets if market.id not in out)
        if len(left) > 1:
            reports.append(report(panel.sit(host.seat_table(replace(table, markets=left), panel.settings))))
    return combined(reports)
