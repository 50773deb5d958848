"""How much discovery finds, whether settled markets bear it out, and how its cost grows."""

import gc
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from agents.markets.market import Market
from agents.markets.recording import read_recording
from agents.relations.checking import check
from agents.relations.discovery import Discovery, discover
from agents.relations.relation import Kind, Relation
from benchmarks.measuring import Report, cpu_seconds, recording_path

COPIES = 10
TARGET_SHARE = 0.98


def known_ladders(census: Path) -> list[list[str]]:
    return [
        entry["outcomes"] for entry in json.loads((census / "known-ladders.json").read_text())["relations"]
    ]


def ladders_entailed(known: Iterable[Sequence[str]], relations: Iterable[Relation]) -> int:
    """How many of these implications follow by chaining implications and equivalences alone."""
    implied: defaultdict[str, set[str]] = defaultdict(set)
    for relation in relations:
        first, second = map(str, relation.outcomes[:2])
        if relation.kind in (Kind.IMPLIES, Kind.EQUIVALENT):
            implied[first].add(second)
        if relation.kind is Kind.EQUIVALENT:
            implied[second].add(first)

    def follows(start: str, goal: str) -> bool:
        seen, frontier = {start}, {start}
        while frontier and goal not in seen:
            frontier = {after for outcome in frontier for after in implied[outcome]} - seen
            seen |= frontier
        return goal in seen

    return sum(follows(*pair) for pair in known)


def report_coverage(report: Report, census: Mapping[str, Market], known: list[list[str]]) -> None:
    found = discover(census.values())
    across = Counter(tie.reader for tie in found if len({census[id].event.id for id in tie.markets}) > 1)
    for reader, count in Counter(tie.reader for tie in found).most_common():
        report.note(f"Census: {reader or 'neg-risk'}", f"{count:,} ({across[reader]:,} across events)")
    entailed = ladders_entailed(known, found)
    met = entailed >= TARGET_SHARE * len(known)
    report.check("Known ladders", f"{entailed:,} of {len(known):,}", target=f"{TARGET_SHARE:.0%}", met=met)


def report_contradictions(report: Report, settled: Mapping[str, Market]) -> None:
    found = discover(settled.values())
    for reader in sorted({tie.reader for tie in found}):
        checked = check((tie for tie in found if tie.reader == reader), settled)
        result = f"{len(checked.contradicted)} of {checked.tested:,} contradicted"
        report.check(f"Settled: {reader or 'neg-risk'}", result, target="none", met=not checked.contradicted)


def copy_of(market: Market, number: int) -> Market:
    """The market in an event of its own, with a sentence added so that no two copies share their rules."""
    return replace(
        market,
        id=f"{number}-{market.id}",
        event=replace(market.event, id=f"{number}-{market.event.id}", slug=f"{number}-{market.event.slug}"),
        neg_risk_group=market.neg_risk_group and f"{number}-{market.neg_risk_group}",
        rules=f"{market.rules}\n\nSee https://copies.example/{chr(ord('a') + number)}",
    )


def report_cost(report: Report, census: Mapping[str, Market]) -> None:
    for copies in (1, COPIES):
        markets = [copy_of(market, number) for number in range(copies) for market in census.values()]
        find = partial(Discovery().relations, markets)
        first, again = cpu_seconds(find), cpu_seconds(find)
        report.note(f"CPU, {len(markets):,} markets", f"{first:.1f} s, then {again:.1f} s a pass")


def main() -> None:
    folder, settled = recording_path("census-2026-03-11"), recording_path("settled-2024")
    # As in the scan command: the collector would spend its time on objects that all stay alive.
    gc.disable()
    census = read_recording(folder).markets
    report = Report("Discovery")
    report_coverage(report, census, known_ladders(folder))
    report_contradictions(report, read_recording(settled).markets)
    report_cost(report, census)
    report.finish()


if __name__ == "__main__":
    main()
